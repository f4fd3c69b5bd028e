//===- Gate.cpp - Judging a result by thresholds and a baseline -----------===//

#include "Gate.h"

#include "Baseline.h"
#include "Wording.h"

#include "tf/Support/Error.h"

using namespace tf;
using namespace tf::report;
using llvm::formatv;
using llvm::StringRef;

namespace {

/// Equal ratios may differ by this much once they have been doubles.
constexpr double kRounding = 1e-12;

bool isWorse(Traffic traffic, double quality, double than) {
  return isGlobal(traffic) ? quality < than * (1 - kRounding)
                           : quality > than * (1 + kRounding);
}

std::string formatQuality(Traffic traffic, double quality) {
  return isGlobal(traffic) ? formatPercent(quality)
                           : formatNumber(quality) + "x";
}

/// A side that the baseline lacks is held to the baseline's worst in the same
/// memory or, with none there, to no waste.
double referenceQuality(const Score &baseline, Traffic traffic) {
  if (const auto &side = baseline.sides[size_t(traffic)])
    return side->quality;
  double worst = 1;
  for (Traffic other : kAllTraffic)
    if (const auto &side = baseline.sides[size_t(other)];
        side && isGlobal(other) == isGlobal(traffic) &&
        isWorse(traffic, side->quality, worst))
      worst = side->quality;
  return worst;
}

/// Adds the findings of one transfer.
class Judge {
public:
  Judge(const Result &result, size_t index, std::vector<Finding> &findings)
      : result(result), index(index), transfer(result.transfers[index]),
        findings(findings) {
    if (const Figures *figures = judgedFigures(transfer.efficiency))
      score = scoreOf(*figures, *result.target);
  }

  void checkThresholds(const GateOptions &options) {
    if (options.minWidthBytes)
      checkWidth(*options.minWidthBytes, "min-width asks for");
    for (Traffic traffic : kAllTraffic) {
      bool global = isGlobal(traffic);
      if (auto limit = global ? options.minUtilization : options.maxConflicts)
        checkQuality(traffic, limit->toDouble(),
                     global ? "min-utilization asks for"
                            : "max-conflicts allows");
    }
  }

  void checkBaseline(const BaselineEntry *entry) {
    size_t earlier = findings.size();
    if (!entry || !entry->score) {
      for (Traffic traffic : kAllTraffic)
        checkQuality(traffic, 1,
                     "a transfer with no figures in the baseline must have");
      return;
    }
    const Score &stored = *entry->score;
    checkWidth(stored.widthBytes, "the baseline has");
    for (Traffic traffic : kAllTraffic)
      checkQuality(traffic, referenceQuality(stored, traffic),
                   "the baseline has");
    if (stored.contiguousAndConflictFree == true &&
        score.contiguousAndConflictFree == false)
      add(ExitCode::Regression, "the copy is contiguous and conflict-free in "
                                "the baseline, and no longer is");
    // A launch's totals follow its arguments, and a new tile's its size.
    if (findings.size() == earlier &&
        result.scope == Result::Scope::OneExecutionByOneBlock &&
        entry->description == transfer.description)
      checkTotals(stored);
  }

  void checkProof(const Waivers &waivers) {
    const Efficiency &efficiency = transfer.efficiency;
    const auto *bound = std::get_if<Bound>(&efficiency);
    if (bound && bound->openSplit && !waivers.openSplit)
      addUnproven("the split among threads is open", "open-split");
    if (bound && !bound->runTimeValues.empty() && !bound->worst &&
        !waivers.estimate)
      addUnproven("no worst case is known for " + bound->runTimeValues,
                  "estimate");
    if (const auto *estimate = std::get_if<Estimate>(&efficiency);
        estimate && !waivers.estimate)
      addUnproven("the figures are an estimate: " + estimate->reason,
                  "estimate");
    if (const auto *uncosted = std::get_if<Uncosted>(&efficiency);
        uncosted && !waivers.uncosted)
      addUnproven("the transfer is not costed: " + uncosted->reason,
                  "uncosted");
    if (transfer.choiceLeftToUs && !waivers.choice)
      addUnproven("the instruction or the width is not pinned, so your "
                  "compiler's figures may differ",
                  "choice");
  }

private:
  void add(ExitCode code, const std::string &message) {
    std::string name = transfer.name.empty() ? "" : transfer.name + ": ";
    findings.push_back(
        {code, index, transfer.location, printable(name + message)});
  }

  void addUnproven(const std::string &reason, StringRef waiver) {
    add(ExitCode::Unproven,
        formatv("unproven: {0} (waive={1} accepts this)", reason, waiver));
  }

  void addShortfall(Cause::Figure figure, const std::string &subject,
                    const std::string &value, const std::string &limit) {
    Kind kind = kindOf(transfer.efficiency);
    std::string message =
        formatv("{0} is {1}{2}, but {3}", subject,
                worstFigures(transfer.efficiency) ? "at worst "
                : kind == Kind::Bound             ? "at best "
                : kind == Kind::Estimate          ? "an estimated "
                                                  : "",
                value, limit);
    auto cause = llvm::find_if(
        transfer.causes, [&](const Cause &c) { return c.figure == figure; });
    if (cause != transfer.causes.end())
      message += ": " + cause->text;
    add(ExitCode::Regression, message);
  }

  static Cause::Figure qualityFigure(Traffic traffic) {
    return isGlobal(traffic) ? Cause::Figure::Utilization
                             : Cause::Figure::Conflicts;
  }

  void checkWidth(int64_t leastBytes, StringRef authority) {
    if (score.widthBytes && score.widthBytes < leastBytes)
      addShortfall(Cause::Figure::Width, "the width",
                   formatv("{0} B", score.widthBytes),
                   formatv("{0} {1} B", authority, leastBytes));
  }

  void checkQuality(Traffic traffic, double limit, StringRef authority) {
    const auto &side = score.sides[size_t(traffic)];
    if (side && isWorse(traffic, side->quality, limit))
      addShortfall(
          qualityFigure(traffic),
          formatv("the {0}'s {1}", trafficWords(traffic),
                  isGlobal(traffic) ? "utilization" : "bank conflict factor"),
          formatQuality(traffic, side->quality),
          formatv("{0} {1}", authority, formatQuality(traffic, limit)));
  }

  void checkTotals(const Score &stored) {
    for (auto [traffic, now, then] :
         llvm::zip_equal(kAllTraffic, score.sides, stored.sides))
      if (now && then && now->total > then->total)
        addShortfall(
            qualityFigure(traffic),
            formatv("the {0}'s total", trafficWords(traffic)),
            formatCount(now->total, isGlobal(traffic) ? "sector" : "wavefront"),
            "the baseline has " + formatCount(then->total));
  }

  const Result &result;
  size_t index;
  const TransferResult &transfer;
  /// Empty if the transfer is not costed.
  Score score;
  std::vector<Finding> &findings;
};

} // namespace

llvm::Expected<std::vector<Finding>>
report::runGate(const Result &result, const GateOptions &options) {
  std::vector<Finding> findings;
  if (!options.isEnabled())
    return findings;

  std::vector<BaselineEntry> baseline;
  std::vector<const BaselineEntry *> matches;
  if (!options.baselineFile.empty()) {
    if (llvm::Error error =
            readBaseline(options.baselineFile, result).moveInto(baseline))
      return makeError("cannot use the baseline '{0}': {1}",
                       options.baselineFile, llvm::toString(std::move(error)));
    matches = matchBaseline(result, baseline);
  }

  for (size_t index = 0; index < result.transfers.size(); ++index) {
    Judge judge(result, index, findings);
    judge.checkThresholds(options);
    if (!matches.empty())
      judge.checkBaseline(matches[index]);
    judge.checkProof(options.waivers);
  }
  return findings;
}
