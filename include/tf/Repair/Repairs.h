//===- Repairs.h - The repairs that a report lists ------------------------===//

#ifndef TF_REPAIR_REPAIRS_H
#define TF_REPAIR_REPAIRS_H

#include "tf/Model/Result.h"
#include "tf/Repair/CopyProgram.h"

namespace tf {

/// A report has repairs for this many copies at most, the most wasteful.
inline constexpr size_t kMaxRepairedCopies = 256;

/// Fills the repairs of `result`, in which copy i is transfer `transfers[i]`.
/// Those indices rise.
void addRepairs(const CopyProgram &program, llvm::ArrayRef<size_t> transfers,
                Result &result);

} // namespace tf

#endif // TF_REPAIR_REPAIRS_H
