//===- Wording.cpp - The phrases that all views share ---------------------===//

#include "Wording.h"

#include "tf/Report/Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using namespace tf::report;
using llvm::formatv;
using llvm::StringRef;

namespace {

/// Adds a part of a phrase, if it is known.
void append(std::string &text, StringRef separator, StringRef lead,
            StringRef part) {
  if (!part.empty())
    text += ((text.empty() ? "" : separator) + lead + part).str();
}

std::string formatAverage(Ratio ratio, StringRef noun) {
  std::string number = formatNumber(ratio.toDouble());
  return number + " " + noun.str() + (number == "1" ? "" : "s");
}

std::string formatWidth(const Figures &figures) {
  int bytes = figures.widthBytes();
  return bytes ? std::to_string(bytes) + " B" : "";
}

std::string describeFigures(const Figures &figures, const Target &target) {
  std::string text = describeWidth(figures);
  for (Traffic traffic : kAllTraffic)
    if (const auto &side = figures[traffic])
      text += ", " + trafficWords(traffic) + " " +
              describeRequest(traffic, *side, target);
  return text;
}

/// Why the figures are not exact.
void addKindRemarks(std::vector<Remark> &remarks,
                    const Efficiency &efficiency) {
  if (const auto *estimate = std::get_if<Estimate>(&efficiency))
    remarks.emplace_back(isUncounted(efficiency) ? "not counted"
                                                 : "an estimate",
                         estimate->reason);
  if (const auto *uncosted = std::get_if<Uncosted>(&efficiency))
    remarks.emplace_back("not costed", uncosted->reason);
  const auto *bound = std::get_if<Bound>(&efficiency);
  if (bound && bound->openSplit)
    remarks.emplace_back(
        "a bound", std::string("the split among threads is open") +
                       (bound->attainedByOneSplit
                            ? ", and no split does better"
                            : "; each figure is bounded on its own, and no one "
                              "split was found that attains them all"));
  if (bound && !bound->runTimeValues.empty())
    remarks.emplace_back("a bound",
                         "run-time values decide: " + bound->runTimeValues);
}

/// Why a low utilization may be no waste.
void addIdealRemarks(std::vector<Remark> &remarks, const Efficiency &efficiency,
                     const Target &target) {
  const Figures *figures = judgedFigures(efficiency);
  for (Traffic traffic : {Traffic::GlobalLoad, Traffic::GlobalStore})
    if (figures && (*figures)[traffic])
      if (std::optional<Ratio> best =
              limitedUtilization(*(*figures)[traffic], target))
        remarks.emplace_back(
            "best utilization",
            formatv(
                "{0} for the {1}, whose requests need only part of a sector",
                formatPercent(best->toDouble()), trafficWords(traffic)));
}

std::optional<bool> verdictOf(const Figures *figures) {
  return figures ? figures->contiguousAndConflictFree : std::nullopt;
}

std::string describeVerdict(const Efficiency &efficiency) {
  std::optional<bool> best = verdictOf(leadingFigures(efficiency));
  if (!best)
    return "";
  if (!*best)
    return "no";
  return verdictOf(judgedFigures(efficiency)) == best ? "yes" : "yes, at best";
}

std::string describeExchange(const ExchangeFigures &exchange) {
  if (exchange.scratchBytes)
    return formatv("through {0} of shared memory, with {1}",
                   formatBytes(exchange.scratchBytes),
                   formatCount(exchange.barriers, "barrier"));
  if (exchange.shuffles)
    return "within each warp, by " + formatCount(exchange.shuffles, "shuffle") +
           " in all";
  return "within each thread";
}

void addTotalsSections(std::vector<TotalsSection> &sections, StringRef scope,
                       const Totals &totals) {
  auto add = [&](StringRef kind, const TrafficSums &sums) {
    TotalsSection section{formatv("totals for {0}, {1}", scope, kind), {}};
    if (totals.uncostedTransfers)
      section.title += ", without " +
                       formatCount(totals.uncostedTransfers, "transfer") +
                       " not costed";
    for (Traffic traffic : kAllTraffic)
      if (const Counts &counts = sums[traffic]; counts.requests)
        section.lines.emplace_back(trafficWords(traffic),
                                   describeCounts(traffic, counts));
    if (!section.lines.empty())
      sections.push_back(std::move(section));
  };
  add(kindWords(totals.kind), totals.leading);
  if (totals.worst)
    add("at worst", *totals.worst);
}

/// A cell of the summary, which shows its kind wherever it is quoted. `sign`
/// is how the truth relates to a bound.
std::string markCell(const Efficiency &efficiency, StringRef sign,
                     const std::string &leading, const std::string &worst) {
  if (leading.empty())
    return "-";
  if (!worst.empty() && worst != leading)
    return sign == "<=" ? worst + " to " + leading : leading + " to " + worst;
  Kind kind = kindOf(efficiency);
  return (kind == Kind::Bound      ? sign.str()
          : kind == Kind::Estimate ? "~"
                                   : "") +
         leading;
}

} // namespace

bool report::isUncounted(const Efficiency &efficiency) {
  return kindOf(efficiency) == Kind::Estimate &&
         *leadingFigures(efficiency) == Figures();
}

std::string report::trafficWords(Traffic traffic) {
  std::string words = trafficName(traffic).str();
  llvm::replace(words, '_', ' ');
  return words;
}

std::optional<Ratio> report::limitedUtilization(const SideFigures &side,
                                                const Target &target) {
  SideFigures ideal = side;
  ideal.total.fetchedSectors = side.total.idealSectors;
  Ratio best = ideal.utilization(target);
  if (!best.denominator || best >= Ratio{1, 1})
    return std::nullopt;
  return best;
}

StringRef report::figureName(Cause::Figure figure) {
  constexpr StringRef kNames[] = {"width", "utilization", "conflicts"};
  return kNames[size_t(figure)];
}

StringRef report::basisName(Basis basis) {
  return basis == Basis::Measured ? "measured" : "assumed";
}

StringRef report::scopeName(Result::Scope scope) {
  return scope == Result::Scope::WholeLaunch ? "launch" : "block";
}

StringRef report::kindWords(Kind kind) {
  constexpr StringRef kWords[] = {"exact", "at best", "estimate", "not costed"};
  return kWords[size_t(kind)];
}

std::string report::describeRequest(Traffic traffic, const SideFigures &side,
                                    const Target &target) {
  if (!side.total.requests)
    return "no request";
  if (!isGlobal(traffic))
    return formatAverage(side.perRequest(&Counts::wavefronts), "wavefront") +
           " a request (ideal " +
           formatNumber(side.perRequest(&Counts::idealWavefronts).toDouble()) +
           ")";
  std::string text =
      formatAverage(side.perRequest(&Counts::sectors), "sector") + " a request";
  if (side.total.fetchedSectors != side.total.sectors)
    text += " (" +
            formatNumber(side.perRequest(&Counts::fetchedSectors).toDouble()) +
            " from L2)";
  return text + ", " + formatPercent(side.utilization(target).toDouble()) +
         " utilization";
}

std::string report::describeCounts(Traffic traffic, const Counts &counts) {
  std::string text = formatCount(counts.requests, "request") + ", ";
  if (!isGlobal(traffic))
    return text + formatCount(counts.wavefronts, "wavefront");
  text += formatCount(counts.sectors, "sector");
  if (counts.fetchedSectors != counts.sectors)
    text += " (" + formatCount(counts.fetchedSectors) + " fetched)";
  return text;
}

llvm::SmallVector<std::pair<StringRef, const Figures *>, 2>
report::casesOf(const Efficiency &efficiency) {
  llvm::SmallVector<std::pair<StringRef, const Figures *>, 2> cases;
  if (isUncounted(efficiency))
    return cases;
  if (const Figures *leading = leadingFigures(efficiency))
    cases.emplace_back(kindWords(kindOf(efficiency)), leading);
  if (const Figures *worst = worstFigures(efficiency))
    cases.emplace_back("at worst", worst);
  return cases;
}

std::string report::describeEfficiency(const Efficiency &efficiency,
                                       const Target &target) {
  if (const auto *uncosted = std::get_if<Uncosted>(&efficiency))
    return "not costed: " + uncosted->reason;
  if (isUncounted(efficiency))
    return "not counted: " + std::get<Estimate>(efficiency).reason;
  std::string text;
  for (auto [kind, figures] : casesOf(efficiency))
    append(text, "; ", kind.str() + ": ", describeFigures(*figures, target));
  return text;
}

std::string report::describeWidth(const Figures &figures) {
  return figures.widthBytes() ? formatWidth(figures) + " a lane"
                              : "no memory traffic";
}

std::string report::describeTransfer(const TransferResult &transfer) {
  std::string text = formatLocation(transfer.location);
  append(text, ": ", "", transfer.name);
  append(text, ": ", "", transfer.description);
  if (!transfer.callStack.empty())
    append(text, ", ", "under ", formatLocation(transfer.callStack.back()));
  return printable(text);
}

std::string report::describeCallStack(const TransferResult &transfer) {
  std::string text;
  for (const SourceLocation &caller : transfer.callStack)
    append(text, ", from ", "", formatLocation(caller));
  return text;
}

std::string report::describeExecution(const TransferResult &transfer) {
  std::string text = transfer.instruction;
  append(text, " ", "from ", transfer.sourceBuffer);
  append(text, " ", "to ", transfer.destinationBuffer);
  append(text, " ", "in ", transfer.kernel);
  if (transfer.executionsPerLaunch)
    append(text, ", ", "",
           formatCount(*transfer.executionsPerLaunch, "time") + " a launch");
  else if (transfer.staticTrips > 1)
    append(text, ", ", "in loops of ",
           formatCount(transfer.staticTrips, "static trip"));
  return printable(text);
}

std::string report::describeResult(const Result &result,
                                   const Ranking &ranking) {
  std::string text = result.target->name + ": " +
                     formatCount(std::ssize(result.transfers), "transfer");
  if (ranking.fallingShort)
    text += ", " + formatCount(ranking.fallingShort) + " falling short";
  if (int64_t uncosted = sumTotals(result).uncostedTransfers)
    text += ", " + formatCount(uncosted) + " not costed";
  return text;
}

std::string report::describeTile(const TransferResult &transfer, int64_t rows,
                                 int64_t columns) {
  const TilePicture &tile = *transfer.picture;
  std::string text =
      formatv("the {0}x{1} tile by lane", tile.rows, tile.columns);
  if (rows < tile.rows || columns < tile.columns)
    text += formatv(", its first {0}x{1}", rows, columns);
  const auto *bound = std::get_if<Bound>(&transfer.efficiency);
  return text + (bound && bound->openSplit ? ", under one possible split" : "");
}

std::string report::describeSample(const TransferResult &transfer,
                                   const SampleRequest &sample,
                                   const Target &target) {
  bool exact = kindOf(transfer.efficiency) == Kind::Exact;
  SideFigures side{sample.access.widthBytes, sample.counts};
  return formatv("{0}, {1}: {2} B a lane, {3}", trafficWords(sample.traffic),
                 exact ? "its costliest request" : "one possible request",
                 side.widthBytes,
                 describeRequest(sample.traffic, side, target));
}

std::vector<Remark> report::remarksOf(const TransferResult &transfer,
                                      StringRef excuse, const Target &target) {
  std::vector<Remark> remarks;
  if (!transfer.callStack.empty())
    remarks.emplace_back("called from", describeCallStack(transfer));
  if (!excuse.empty())
    remarks.emplace_back("excused", excuse);
  addIdealRemarks(remarks, transfer.efficiency, target);
  if (std::string verdict = describeVerdict(transfer.efficiency);
      !verdict.empty())
    remarks.emplace_back("contiguous and conflict-free", verdict);
  for (const Cause &cause : transfer.causes)
    remarks.emplace_back(
        (figureName(cause.figure) + (cause.figure == Cause::Figure::Conflicts
                                         ? " caused by"
                                         : " limited by"))
            .str(),
        cause.text);
  addKindRemarks(remarks, transfer.efficiency);
  if (transfer.exchange)
    remarks.emplace_back("route", describeExchange(*transfer.exchange));
  if (const auto &tma = transfer.tma)
    remarks.emplace_back(tma->eligible ? "eligible for TMA"
                                       : "not eligible for TMA",
                         tma->reason);
  if (transfer.choiceLeftToUs)
    remarks.emplace_back("not pinned",
                         "the figures are for TileFerry's choice of "
                         "instruction and width; your compiler's may differ");
  for (const Alternative &other : transfer.alternatives) {
    std::string text = describeEfficiency(other.efficiency, target);
    if (std::string verdict = describeVerdict(other.efficiency);
        verdict != describeVerdict(transfer.efficiency))
      append(text, "; ", "contiguous and conflict-free: ", verdict);
    remarks.emplace_back(
        formatv("with {0} at {1} B", other.via, other.widthBytes), text);
  }
  addRepairRemarks(remarks, transfer.repairs, target);
  for (const std::string &note : transfer.notes)
    remarks.emplace_back("note", note);
  return remarks;
}

std::vector<TotalsSection> report::totalsSectionsOf(const Result &result) {
  std::vector<TotalsSection> sections;
  addTotalsSections(sections,
                    result.scope == Result::Scope::WholeLaunch
                        ? "the launch"
                        : "one execution by one block",
                    sumTotals(result));
  if (std::optional<Totals> launch = sumLaunchTotals(result))
    addTotalsSections(sections, "the launch", *launch);
  return sections;
}

SummaryRow report::summaryHeader(const Ranking &ranking) {
  return {"#",           ranking.perLaunch ? "waste a launch" : "waste a block",
          "kind",        "width",
          "utilization", "conflicts",
          "transfer"};
}

SummaryRow report::summaryRow(const Result &result,
                              const RankedTransfer &ranked, bool isExcused) {
  const TransferResult &transfer = result.transfers[ranked.index];
  const Efficiency &efficiency = transfer.efficiency;
  const Figures *leading =
      isUncounted(efficiency) ? nullptr : leadingFigures(efficiency);
  const Figures *worst = worstFigures(efficiency);
  auto cell = [&](StringRef sign, auto format) {
    return markCell(efficiency, sign, leading ? format(*leading) : "",
                    worst ? format(*worst) : "");
  };
  auto utilization = [&](const Figures &figures) {
    std::optional<Ratio> ratio = figures.utilization(*result.target);
    return ratio && ratio->denominator ? formatPercent(ratio->toDouble()) : "";
  };
  auto conflicts = [](const Figures &figures) {
    std::optional<Ratio> ratio = figures.conflictFactor();
    return ratio && ratio->denominator ? formatNumber(ratio->toDouble()) + "x"
                                       : "";
  };

  return {std::to_string(ranked.index + 1),
          markCell(efficiency,
                   ">=", leading ? formatBytes(ranked.wastedBytes) : "",
                   worst ? formatBytes(*ranked.worstWastedBytes) : ""),
          (worst ? "bound" : kindWords(kindOf(efficiency))).str(),
          cell("<=", formatWidth),
          cell("<=", utilization),
          cell(">=", conflicts),
          describeTransfer(transfer) + (isExcused ? " (excused)" : "")};
}

std::string tf::summarizeTransfer(const TransferResult &transfer,
                                  const Target &target) {
  std::string text = describeEfficiency(transfer.efficiency, target);
  if (std::string verdict = describeVerdict(transfer.efficiency);
      !verdict.empty())
    text += "; contiguous and conflict-free: " + verdict;
  if (transfer.exchange)
    text += "; route: " + describeExchange(*transfer.exchange);
  if (!transfer.causes.empty())
    text += "; limited by: " + transfer.causes.front().text;
  if (!transfer.repairs.empty())
    text += "; repair: " + transfer.repairs.front().summary;
  return printable(text);
}
