//===- Baseline.h - What the gate keeps of a report -----------------------===//

#ifndef TF_LIB_REPORT_BASELINE_H
#define TF_LIB_REPORT_BASELINE_H

#include "tf/Model/Result.h"

namespace tf::report {

/// The figures that the gate judges, in the precision that JSON keeps.
struct Score {
  struct Side {
    /// Utilization for global traffic, and the conflict factor for shared.
    double quality = 1;
    /// Sectors or wavefronts.
    int64_t total = 0;
    auto operator<=>(const Side &) const = default;
  };

  int64_t widthBytes = 0;
  /// Only those that make a request.
  std::array<std::optional<Side>, kAllTraffic.size()> sides;
  std::optional<bool> contiguousAndConflictFree;
  auto operator<=>(const Score &) const = default;
};

Score scoreOf(const Figures &figures, const Target &target);

/// Kernel, name, source buffer and destination buffer.
using TransferKey = std::array<std::string, 4>;

struct BaselineEntry {
  TransferKey key;
  std::string description;
  /// Unset if the transfer was not costed.
  std::optional<Score> score;
};

/// Reads a JSON report, which must be for the target and scope of `result`.
llvm::Expected<std::vector<BaselineEntry>> readBaseline(llvm::StringRef path,
                                                        const Result &result);

/// For each transfer of `result`, its entry, or null if it is new.
std::vector<const BaselineEntry *>
matchBaseline(const Result &result, llvm::ArrayRef<BaselineEntry> baseline);

} // namespace tf::report

#endif // TF_LIB_REPORT_BASELINE_H
