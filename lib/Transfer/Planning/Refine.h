//===- Refine.h - Assuming more than the types promise --------------------===//

#ifndef TF_LIB_TRANSFER_PLANNING_REFINE_H
#define TF_LIB_TRANSFER_PLANNING_REFINE_H

#include "tf/Transfer/Plan.h"

namespace tf {

/// For each operand, the leaf whose run-time stride is taken to be 1, if any.
using UnitLeaves = ByRole<std::optional<int>>;

/// Every choice that the types allow, starting with none.
llvm::SmallVector<UnitLeaves, 1> unitLeafChoices(const Transfer &transfer);

struct Refinement {
  Transfer transfer;
  /// What must hold at run time for the types of `transfer` to be true.
  llvm::SmallVector<Condition, 2> conditions;
};

/// Takes `units` to be 1, and every other run-time term of an address to be a
/// multiple of `alignBytes`.
Refinement refine(const Transfer &transfer, const UnitLeaves &units,
                  const ByRole<int> &alignBytes);

} // namespace tf

#endif // TF_LIB_TRANSFER_PLANNING_REFINE_H
