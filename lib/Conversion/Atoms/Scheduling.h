//===- Scheduling.h - The order of a thread's loads and stores ------------===//
//
// The plan says which accesses there are, and this says when they are issued.
// A store may alias any later load, so only the loads that stand before it can
// be in flight with it. None of this changes a counted figure.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_CONVERSION_ATOMS_SCHEDULING_H
#define TF_LIB_CONVERSION_ATOMS_SCHEDULING_H

#include "mlir/IR/Operation.h"

namespace tf {

/// Between two memories, a thread loads this much before it stores any.
inline constexpr int kBatchBytes = 128;
/// Each load takes a register however narrow it is, so no more than this many
/// registers wait for their loads at once.
inline constexpr size_t kMaxLoadsInFlight = 48;

/// Whether `op` brings global memory into shared memory, directly or through a
/// register tile, and is the last to read global memory before a barrier.
bool endsLoadsIntoSharedMemory(mlir::Operation *op);

} // namespace tf

#endif // TF_LIB_CONVERSION_ATOMS_SCHEDULING_H
