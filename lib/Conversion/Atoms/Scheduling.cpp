//===- Scheduling.cpp - The order of a thread's loads and stores ----------===//

#include "Scheduling.h"

#include "tf/Dialect/Ops.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace tf;

namespace {

bool readsGlobalMemory(Operation *root) {
  return root
      ->walk([](Operation *op) {
        bool reads =
            hasEffect<MemoryEffects::Read>(op) || isa<CallOpInterface>(op);
        if (auto copy = dyn_cast<TransferOpInterface>(op))
          reads = copy.describeTransfer().source.space == TileSpace::Global;
        else if (isa<AsyncCommitOp, AsyncWaitOp>(op))
          reads = false;
        return reads ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether `op` writes shared memory, or loads a tile that is stored there.
bool fillsSharedMemory(Operation *op) {
  auto copy = dyn_cast<TransferOpInterface>(op);
  return (copy &&
          copy.describeTransfer().destination.space == TileSpace::Shared) ||
         (isa<LoadOp>(op) && llvm::any_of(op->getUsers(), fillsSharedMemory));
}

/// Whether `op` is the last to read global memory before a barrier, or before
/// the kernel ends.
bool endsGlobalLoads(Operation *op) {
  if (!readsGlobalMemory(op))
    return false;
  while ((op = op->getNextNode()) && !readsGlobalMemory(op))
    if (isa<gpu::BarrierOp, gpu::ReturnOp>(op))
      return true;
  return false;
}

} // namespace

bool tf::endsLoadsIntoSharedMemory(Operation *op) {
  return fillsSharedMemory(op) && endsGlobalLoads(op);
}
