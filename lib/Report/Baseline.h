//===- Baseline.h - What the gate keeps of a report -----------------------===//

#ifndef TF_LIB_REPORT_BASELINE_H
#define TF_LIB_REPORT_BASELINE_H

#include "tf/Model/Result.h"

namespace tf::report {

/// The `model_version` of a report that states none, as release 0.1.0 wrote.
inline constexpr int64_t kFirstModelVersion = 1;

/// The figures that the gate judges, in the precision that JSON keeps.
struct Score {
  struct SideScore {
    /// Utilization for global traffic, and the conflict factor for shared.
    double quality = 1;
    /// Sectors or wavefronts.
    int64_t total = 0;
    int64_t requests = 0;
    auto operator<=>(const SideScore &) const = default;
  };

  int64_t widthBytes = 0;
  /// Only those that make a request.
  std::array<std::optional<SideScore>, kAllTraffic.size()> sides;
  std::optional<bool> contiguousAndConflictFree;
  auto operator<=>(const Score &) const = default;

  const std::optional<SideScore> &operator[](Traffic traffic) const {
    return sides[size_t(traffic)];
  }
  /// Adds the other's totals and requests to these, saturating.
  void addTraffic(const Score &other);
};

/// Kernel, name, source buffer and destination buffer.
using TransferKey = std::array<std::string, 4>;

/// A transfer as a JSON report stores it.
struct BaselineEntry {
  TransferKey key;
  std::string description, instruction;
  /// Of the figures that it is judged by. Unset if it has none.
  std::optional<Score> score;
  std::optional<int64_t> executionsPerLaunch;
  /// Unset in a report of the first model, which does not state them.
  std::optional<int64_t> staticTrips;
  bool hasOpenSplit = false;
  bool hasWorstCase = false;
  /// Only read from a report.
  bool isEstimate = false;
  /// Not read from a report, since only today's pins matter.
  bool choiceLeftToUs = false;
  std::vector<std::string> notes;
};

/// What reading the transfer's JSON would give.
BaselineEntry entryOf(const TransferResult &transfer, const Target &target);

struct Baseline {
  int64_t modelVersion = kFirstModelVersion;
  std::vector<BaselineEntry> entries;
};

/// Reads a JSON report, which must be for the target and scope of `result`.
llvm::Expected<Baseline> readBaseline(llvm::StringRef path,
                                      const Result &result);

/// For each of `current`, its entry in the baseline, or null if it is new.
std::vector<const BaselineEntry *>
matchBaseline(llvm::ArrayRef<BaselineEntry> current, const Baseline &baseline);

} // namespace tf::report

#endif // TF_LIB_REPORT_BASELINE_H
