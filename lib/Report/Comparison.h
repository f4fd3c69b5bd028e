//===- Comparison.h - What each transfer is held to in a baseline ---------===//

#ifndef TF_LIB_REPORT_COMPARISON_H
#define TF_LIB_REPORT_COMPARISON_H

#include "Baseline.h"

#include "tf/Report/Options.h"

namespace tf::report {

/// Which of a transfer's figures the baseline's model counted in another way.
/// Each is a clause that says how, or is empty if the figure can be compared.
struct RuleChanges {
  llvm::StringRef width, globalSide, sharedSide;
  /// Why the baseline may lack the transfer, or its figures.
  llvm::StringRef listing;
  /// Why the baseline may call exact what is now an estimate.
  llvm::StringRef exactness;

  static RuleChanges everything(llvm::StringRef how) {
    return {how, how, how, how};
  }
  llvm::StringRef of(Traffic traffic) const {
    return isGlobal(traffic) ? globalSide : sharedSide;
  }
};

/// The traffic of several rows, now and in the baseline.
struct PooledTraffic {
  Score current, stored;
};

struct Comparison {
  BaselineEntry current;
  /// Null if the baseline lacks the transfer.
  const BaselineEntry *stored = nullptr;
  RuleChanges changes;
  /// For a launch: of all rows with this one's key. A compiler that widens two
  /// accesses into one moves traffic between them, and adds none.
  std::optional<PooledTraffic> sameKey;
  /// On one row of each instruction whose rows the baseline grouped otherwise:
  /// of all rows of that instruction, which no grouping changes.
  std::optional<PooledTraffic> regrouped;
};

/// One for each transfer of `result`. Those with an excuse count in no pool.
std::vector<Comparison> compareWithBaseline(const Result &result,
                                            llvm::ArrayRef<std::string> excuses,
                                            const GateOptions &options,
                                            const Baseline &baseline);

} // namespace tf::report

#endif // TF_LIB_REPORT_COMPARISON_H
