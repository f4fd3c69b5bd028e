//===- Gate.cpp - Judging a result by thresholds and a baseline -----------===//

#include "Gate.h"

#include "Annotations.h"
#include "Comparison.h"
#include "Wording.h"

#include "tf/Model/Causes.h"
#include "tf/Model/Notes.h"
#include "tf/Support/Error.h"

#include <limits>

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

StringRef unitOf(Traffic traffic) {
  return isGlobal(traffic) ? "sector" : "wavefront";
}

Cause::Figure qualityFigure(Traffic traffic) {
  return isGlobal(traffic) ? Cause::Figure::Utilization
                           : Cause::Figure::Conflicts;
}

/// A side that the baseline lacks is held to the baseline's worst in the same
/// memory or, with none there, to no waste.
double referenceQuality(const Score &baseline, Traffic traffic) {
  if (const auto &side = baseline[traffic])
    return side->quality;
  double worst = 1;
  for (Traffic other : kAllTraffic)
    if (const auto &side = baseline[other];
        side && isGlobal(other) == isGlobal(traffic) &&
        isWorse(traffic, side->quality, worst))
      worst = side->quality;
  return worst;
}

int64_t totalOf(const Score &score, Traffic traffic, int64_t times = 1) {
  const auto &side = score[traffic];
  int64_t total = 0;
  if (side && llvm::MulOverflow(side->total, times, total))
    return std::numeric_limits<int64_t>::max();
  return total;
}

/// Null unless the model has no rule for the access.
const std::string *whyUncosted(const Efficiency &efficiency) {
  if (const auto *uncosted = std::get_if<Uncosted>(&efficiency))
    return &uncosted->reason;
  const auto *estimate = std::get_if<Estimate>(&efficiency);
  return estimate &&
                 llvm::StringRef(estimate->reason).starts_with(kLeftOutOfTotals)
             ? &estimate->reason
             : nullptr;
}

/// Adds the findings of one transfer. Where a check is given a `ruleChange`, a
/// figure that falls short is only noted, with that reason.
class GateCheck {
public:
  GateCheck(const Result &result, size_t index, const GateOptions &options,
            std::vector<Finding> &findings)
      : result(result), index(index), transfer(result.transfers[index]),
        options(options), findings(findings),
        score(entryOf(transfer, *result.target).score.value_or(Score())) {}

  void checkThresholds() {
    if (options.minWidthBytes)
      checkWidth(*options.minWidthBytes, "min-width asks for");
    for (Traffic traffic : kAllTraffic) {
      bool global = isGlobal(traffic);
      if (auto limit = global ? options.minUtilization : options.maxConflicts)
        checkAgainstIdeal(traffic, limit->toDouble(),
                          global ? "min-utilization asks for"
                                 : "max-conflicts allows");
    }
  }

  void checkBaseline(const Comparison &comparison) {
    if (comparison.regrouped)
      checkRegrouped(*comparison.regrouped);
    if (!comparison.stored || !comparison.stored->score)
      return checkNew(comparison);
    int earlier = regressions;
    const Score &stored = *comparison.stored->score;
    const RuleChanges &changes = comparison.changes;
    checkWidth(stored.widthBytes, "the baseline has", changes.width);
    for (Traffic traffic : kAllTraffic) {
      double limit = referenceQuality(stored, traffic);
      if (score[traffic] && isWorse(traffic, score[traffic]->quality, limit) &&
          isWorse(traffic, shareOfIdeal(traffic), 1))
        addQualityShortfall(traffic, "", limit, "the baseline has",
                            changes.of(traffic));
    }
    if (stored.contiguousAndConflictFree == true &&
        score.contiguousAndConflictFree == false)
      add(ExitCode::Regression,
          "the copy is contiguous and conflict-free in the baseline, and no "
          "longer is",
          changes.sharedSide);
    if (regressions == earlier)
      checkTraffic(comparison);
  }

  void checkProof(RuleChanges changes) {
    // A threshold speaks of every access, whatever the baseline says.
    if (options.hasThreshold())
      changes = {};
    const Waivers &waivers = options.waivers;
    const Efficiency &efficiency = transfer.efficiency;
    const auto *bound = std::get_if<Bound>(&efficiency);
    if (bound && bound->openSplit && !waivers.openSplit)
      addUnproven("the split among threads is open", "open-split");
    if (bound && !bound->runTimeValues.empty() && !bound->worst &&
        !waivers.estimate)
      addUnproven("no worst case is known for " + bound->runTimeValues,
                  "estimate", changes.exactness);
    if (const std::string *reason = whyUncosted(efficiency)) {
      if (!waivers.uncosted)
        addUnproven("the transfer is not costed: " + *reason, "uncosted",
                    changes.listing);
    } else if (const auto *estimate = std::get_if<Estimate>(&efficiency);
               estimate && !waivers.estimate) {
      addUnproven("the figures are an estimate: " + estimate->reason,
                  "estimate", changes.exactness);
    }
    if (transfer.choiceLeftToUs && !waivers.choice)
      addUnproven("the instruction or the width is not pinned, so your "
                  "compiler's figures may differ",
                  "choice");
  }

private:
  void add(ExitCode code, const std::string &message, StringRef ruleChange) {
    std::string text = transfer.name.empty() ? "" : transfer.name + ": ";
    if (!ruleChange.empty()) {
      code = ExitCode::Success;
      text += formatv("not compared, since {0}: ", ruleChange);
    }
    text += message;
    if (!transfer.callStack.empty())
      text += "; called from " + describeCallStack(transfer);
    regressions += code == ExitCode::Regression;
    findings.push_back({code, index, transfer.location, printable(text)});
  }

  void addUnproven(const std::string &reason, StringRef waiver,
                   StringRef ruleChange = "") {
    add(ExitCode::Unproven,
        ruleChange.empty()
            ? formatv("unproven: {0} (waive={1} accepts this)", reason, waiver)
            : reason,
        ruleChange);
  }

  std::string describeShortfall(const std::string &subject,
                                const std::string &value,
                                const std::string &limit) const {
    Kind kind = kindOf(transfer.efficiency);
    return formatv("{0} is {1}{2}, but {3}", subject,
                   worstFigures(transfer.efficiency) ? "at worst "
                   : kind == Kind::Bound             ? "at best "
                   : kind == Kind::Estimate          ? "an estimated "
                                                     : "",
                   value, limit);
  }

  const Cause *causeOf(Cause::Figure figure) const {
    auto cause = llvm::find_if(
        transfer.causes, [&](const Cause &c) { return c.figure == figure; });
    return cause == transfer.causes.end() ? nullptr : &*cause;
  }

  void addShortfall(Cause::Figure figure, std::string message,
                    StringRef ruleChange) {
    if (const Cause *cause = causeOf(figure))
      message += ": " + cause->text;
    add(ExitCode::Regression, message, ruleChange);
  }

  void addQualityShortfall(Traffic traffic, const std::string &aside,
                           double limit, StringRef authority,
                           StringRef ruleChange) {
    addShortfall(
        qualityFigure(traffic),
        describeShortfall(
            formatv("the {0}'s {1}", trafficWords(traffic),
                    isGlobal(traffic) ? "utilization" : "bank conflict factor"),
            formatQuality(traffic, score[traffic]->quality) + aside,
            formatv("{0} {1}", authority, formatQuality(traffic, limit))),
        ruleChange);
  }

  /// The side's quality, on a scale where 1 is the best that its bytes allow.
  /// Only the figures of a whole launch show what a walk through an array
  /// wastes.
  double shareOfIdeal(Traffic traffic) const {
    const Cause *cause = causeOf(Cause::Figure::Utilization);
    if (!isGlobal(traffic) || (cause && cause->text == kArrayWalkCause &&
                               result.scope != Result::Scope::WholeLaunch))
      return score[traffic]->quality;
    const Figures &figures = *judgedFigures(transfer.efficiency);
    return figures[traffic]->sectorEfficiency().toDouble();
  }

  void checkAgainstIdeal(Traffic traffic, double limit, StringRef authority,
                         StringRef ruleChange = "") {
    if (!score[traffic])
      return;
    double quality = score[traffic]->quality, share = shareOfIdeal(traffic);
    if (!isWorse(traffic, quality, limit) || !isWorse(traffic, share, limit))
      return;
    std::string aside;
    if (isWorse(traffic, quality, share))
      aside = formatv(" ({0} of what its bytes allow)", formatPercent(share));
    addQualityShortfall(traffic, aside, limit, authority, ruleChange);
  }

  void checkWidth(int64_t leastBytes, StringRef authority,
                  StringRef ruleChange = "") {
    if (!score.widthBytes || score.widthBytes >= leastBytes ||
        (movesOneScalar(transfer) && transfer.causes.empty()))
      return;
    addShortfall(Cause::Figure::Width,
                 describeShortfall("the width",
                                   formatv("{0} B", score.widthBytes),
                                   formatv("{0} {1} B", authority, leastBytes)),
                 ruleChange);
  }

  /// For a transfer that has no figures in the baseline.
  void checkNew(const Comparison &comparison) {
    StringRef listing = comparison.changes.listing;
    for (Traffic traffic : kAllTraffic)
      checkAgainstIdeal(traffic, 1,
                        "a transfer with no figures in the baseline must have",
                        listing);
    // One that is not costed has the note or the error of checkProof.
    bool isCovered = !comparison.current.score &&
                     (!listing.empty() || !options.waivers.uncosted);
    if (!comparison.stored && !isCovered && !options.waivers.newTransfer)
      addUnproven("the baseline has no such transfer of this kernel, name and "
                  "buffers",
                  "new", listing);
  }

  void checkTraffic(const Comparison &comparison) {
    const BaselineEntry &current = comparison.current;
    const BaselineEntry &stored = *comparison.stored;
    bool hasLaunch = current.executionsPerLaunch && stored.executionsPerLaunch;
    int64_t times = 1, storedTimes = 1;
    if (hasLaunch) {
      times = *current.executionsPerLaunch;
      storedTimes = *stored.executionsPerLaunch;
    } else if (current.staticTrips && stored.staticTrips) {
      times = *current.staticTrips;
      storedTimes = *stored.staticTrips;
    }
    // A larger tile may be copied less often.
    bool isDecisive = hasLaunch || current.description == stored.description ||
                      result.scope == Result::Scope::WholeLaunch;
    for (Traffic traffic : kAllTraffic) {
      int64_t now = totalOf(score, traffic, times);
      int64_t then = totalOf(*stored.score, traffic, storedTimes);
      const std::optional<PooledTraffic> &pool = comparison.sameKey;
      if (!(*stored.score)[traffic] || now <= then ||
          (pool &&
           totalOf(pool->current, traffic) <= totalOf(pool->stored, traffic)))
        continue;
      std::string message =
          describeShortfall(formatv("the {0}'s total{1}", trafficWords(traffic),
                                    times == 1 && storedTimes == 1 ? ""
                                    : hasLaunch ? " for the launch"
                                                : " over its trips"),
                            formatCount(now, unitOf(traffic)),
                            "the baseline has " + formatCount(then));
      StringRef ruleChange = comparison.changes.of(traffic);
      if (isDecisive)
        add(ExitCode::Regression, message, ruleChange);
      else if (!options.waivers.newTransfer)
        addUnproven(formatv("{0} for another tile ({1}), and how often each "
                            "is copied is not known",
                            message, stored.description),
                    "new", ruleChange);
    }
  }

  void checkRegrouped(const PooledTraffic &pool) {
    for (Traffic traffic : kAllTraffic) {
      const auto &now = pool.current[traffic], &then = pool.stored[traffic];
      if (!now || !then || traffic == Traffic::AsyncSharedStore ||
          (now->total <= then->total && now->requests <= then->requests))
        continue;
      auto describe = [&](const Score::SideScore &side) {
        return formatCount(side.total, unitOf(traffic)) + " in " +
               formatCount(side.requests, "request");
      };
      add(ExitCode::Regression,
          describeShortfall("the total of every " + transfer.instruction,
                            describe(*now),
                            "the baseline has " + describe(*then)),
          "");
    }
  }

  const Result &result;
  size_t index;
  const TransferResult &transfer;
  const GateOptions &options;
  std::vector<Finding> &findings;
  /// Empty if the transfer is not costed.
  Score score;
  int regressions = 0;
};

/// Whether the gate would otherwise pass for want of anything to judge. A
/// waiver may accept a kernel that only has TMA or atomics, but not IR that is
/// already lowered, since that hides every access.
bool sawNothing(const Result &result) {
  return !analyzedAnyAccess(result) &&
         llvm::none_of(result.transfers, [](const TransferResult &transfer) {
           StringRef op = transfer.description;
           return kindOf(transfer.efficiency) == Kind::Uncosted &&
                  !op.starts_with("llvm.") && !op.starts_with("nvvm.");
         });
}

} // namespace

llvm::Expected<std::vector<Finding>>
report::runGate(const Result &result, llvm::ArrayRef<std::string> excuses,
                const GateOptions &options) {
  std::vector<Finding> findings;
  if (!options.isEnabled())
    return findings;

  Baseline baseline;
  std::vector<Comparison> comparisons;
  if (!options.baselineFile.empty()) {
    if (llvm::Error error =
            readBaseline(options.baselineFile, result).moveInto(baseline))
      return makeError("cannot use the baseline '{0}': {1}",
                       options.baselineFile, llvm::toString(std::move(error)));
    comparisons = compareWithBaseline(result, excuses, options, baseline);
  }

  for (auto [index, excuse] : llvm::enumerate(excuses)) {
    if (!excuse.empty())
      continue;
    GateCheck judge(result, index, options, findings);
    judge.checkThresholds();
    if (!comparisons.empty())
      judge.checkBaseline(comparisons[index]);
    judge.checkProof(comparisons.empty() ? RuleChanges()
                                         : comparisons[index].changes);
  }
  if (sawNothing(result))
    findings.push_back(
        {.code = ExitCode::Unproven,
         .message = "unproven: no access was analyzed; the input has none "
                    "that TileFerry knows, or none of them runs"});
  return findings;
}
