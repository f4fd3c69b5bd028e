//===- RunTimeCases.h - The few run-time values that stand for all --------===//
//
// A request's cost depends on a base, an offset or a stride only modulo a small
// period, and on whether two rows are near enough to share a sector or a word.
// For example, a float pointer that may lie anywhere has eight cases: 0, 4, ...
// 28 B into a sector. So a bound over all run-time values takes three steps:
//
// 1. Sensitivity gives the periods, and from them each unknown gets its cases.
// 2. CaseProduct walks their combinations, and an Envelope gathers the figures.
// 3. If the combinations exceed the budget, the bound falls back to figures
//    that hold for any addresses: see withoutWaste and withEveryLaneApart.
//
//===----------------------------------------------------------------------===//

#ifndef TF_MODEL_RUNTIMECASES_H
#define TF_MODEL_RUNTIMECASES_H

#include "tf/Model/Result.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tf {

/// What a count is sensitive to in the addresses of a request, in bytes.
struct Sensitivity {
  /// Moving all addresses by a multiple of this changes nothing.
  int shiftPeriod;
  /// Changing a stride by a multiple of this changes nothing, as long as no
  /// two rows share a unit.
  int stridePeriod;
  /// The size of that unit.
  int unit;

  /// For the counts of one kind of traffic. Those of AsyncSharedStore are
  /// equally sensitive to the addresses of both sides.
  static Sensitivity of(const Target &target, Traffic traffic, bool bypassesL1);
};

/// The values that one unknown takes: `count` of them, from `first` up.
struct Cases {
  int64_t first = 0, step = 1, count = 1;

  /// Multiples of `step`, one for each residue that they have modulo `period`.
  static Cases residues(int64_t step, int64_t period);
};

/// Every combination of the cases of independent unknowns.
struct CaseProduct {
  llvm::SmallVector<Cases, 4> unknowns;

  /// The number of combinations, saturating.
  int64_t size() const;
  /// Whether there are at most `budget` combinations. One always fits.
  bool fits(int64_t budget) const {
    return size() <= std::max<int64_t>(budget, 1);
  }
  /// Visits each combination, with one value for each unknown. The first
  /// unknown changes fastest.
  void forEach(llvm::function_ref<void(llvm::ArrayRef<int64_t>)> visit) const;
};

/// Keeps the request that wastes more bytes, or the earlier one of two equals.
void keepCostlier(const Target &target, std::optional<SampleRequest> &kept,
                  const SampleRequest &other);

} // namespace tf

#endif // TF_MODEL_RUNTIMECASES_H
