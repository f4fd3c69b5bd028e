//===- Efficiency.h - Figures, and how far to trust them ------------------===//
//
// Figures say how a transfer moves its bytes. They come as one of four distinct
// types, so that no view can print a bound or an estimate as achieved.
//
//===----------------------------------------------------------------------===//

#ifndef TF_MODEL_EFFICIENCY_H
#define TF_MODEL_EFFICIENCY_H

#include "tf/Model/Request.h"

#include <optional>
#include <string>
#include <variant>

namespace tf {

/// A quotient that stays a pair of integers until it is printed. It is 0 where
/// nothing was counted.
struct Ratio {
  int64_t numerator = 0;
  int64_t denominator = 0;

  double toDouble() const {
    return denominator ? double(numerator) / double(denominator) : 0;
  }
  std::strong_ordering operator<=>(const Ratio &other) const;
  bool operator==(const Ratio &other) const { return (*this <=> other) == 0; }
};

enum class Traffic : uint8_t {
  GlobalLoad,
  GlobalStore,
  SharedLoad,
  SharedStore,
  /// The destination of cp.async.
  AsyncSharedStore
};
inline constexpr std::array kAllTraffic = {
    Traffic::GlobalLoad, Traffic::GlobalStore, Traffic::SharedLoad,
    Traffic::SharedStore, Traffic::AsyncSharedStore};

/// The name in reports: "global_load".
llvm::StringRef trafficName(Traffic traffic);
bool isGlobal(Traffic traffic);
/// Whether the rule that counts this traffic was checked on the target.
Basis basisOf(const Target &target, Traffic traffic);

/// Bytes of sectors and wavefronts spent beyond what the data needs.
int64_t wastedBytes(const Target &target, const Counts &counts);

/// One memory side of a transfer.
struct SideFigures {
  int widthBytes = 0;
  Counts total;
  /// cp.async.cg, whose fetched sectors stand beside the profiler's count.
  bool bypassesL1 = false;

  Ratio perRequest(int64_t Counts::*count) const {
    return {total.*count, total.requests};
  }
  Ratio utilization(const Target &target) const;
  /// Ideal sectors over fetched ones. Unlike utilization, it is 1 for a request
  /// that could not be better, such as one scalar that a whole warp reads.
  Ratio sectorEfficiency() const {
    return {total.idealSectors, total.fetchedSectors};
  }
  /// Wavefronts over their ideal: 1 with no bank conflict.
  Ratio conflictFactor() const {
    return {total.wavefronts, total.idealWavefronts};
  }
  bool operator==(const SideFigures &) const = default;
};

struct Figures {
  std::array<std::optional<SideFigures>, kAllTraffic.size()> sides;
  /// Set for a copy between global and shared memory, if the model can tell.
  std::optional<bool> contiguousAndConflictFree;

  std::optional<SideFigures> &operator[](Traffic traffic) {
    return sides[size_t(traffic)];
  }
  const std::optional<SideFigures> &operator[](Traffic traffic) const {
    return sides[size_t(traffic)];
  }
  /// The narrowest side's width; 0 with no memory side.
  int widthBytes() const;
  /// The lower of the global sides; nothing with none.
  std::optional<Ratio> utilization(const Target &target) const;
  /// The greatest of the shared sides; nothing with none.
  std::optional<Ratio> conflictFactor() const;
  int64_t wastedBytes(const Target &target) const;
  bool operator==(const Figures &) const = default;
};

/// The split is known, and no run-time value changes a figure.
struct Exact {
  Figures achieved;
};

/// The best achievable, each figure on its own. At least one cause is set.
struct Bound {
  Figures best;
  /// Set where a run-time value is a cause, and then a guarantee. With an open
  /// split too, it is the guarantee of the split that TileFerry would assign.
  std::optional<Figures> worst;
  /// The first cause: no split is in the IR yet.
  bool openSplit = false;
  /// With an open split: whether TileFerry's own split has the best width,
  /// sectors and wavefronts all at once.
  bool attainedByOneSplit = true;
  /// The second cause: the run-time values that decide, in words; or empty.
  std::string runTimeValues;
};

/// Neither exact nor a guarantee: sampled, or resting on an unsure step.
struct Estimate {
  Figures likely;
  std::string reason;
};

/// Seen, but beyond the model.
struct Uncosted {
  std::string reason;
};

using Efficiency = std::variant<Exact, Bound, Estimate, Uncosted>;

/// Efficiency's alternatives, strongest first.
enum class Kind : uint8_t { Exact, Bound, Estimate, Uncosted };
inline Kind kindOf(const Efficiency &efficiency) {
  return Kind(efficiency.index());
}
llvm::StringRef kindName(Kind kind);

/// The achieved, best or likely figures; null if uncosted. Whoever prints them
/// must print the kind too.
const Figures *leadingFigures(const Efficiency &efficiency);

/// The worst case of a bound on run-time values; otherwise null.
const Figures *worstFigures(const Efficiency &efficiency);

/// What a transfer is ranked and gated by: its worst case if it has one, and
/// otherwise its leading figures.
const Figures *judgedFigures(const Efficiency &efficiency);

} // namespace tf

#endif // TF_MODEL_EFFICIENCY_H
