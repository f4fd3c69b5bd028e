//===- ProxyFences.cpp - Showing threads' writes to TMA -------------------===//
//
// A fence that covers global memory waits for the whole GPU, so each copy gets
// the least that the writes before it need.
//
//===----------------------------------------------------------------------===//

#include "Tma.h"

#include "tf/Dialect/Ops.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace tf;

namespace {

class WriteFinder {
public:
  /// For `root`, what it holds and what they call.
  Fence fenceAfter(Operation *root) {
    Fence widest = Fence::None;
    root->walk([&](Operation *op) { widest = std::max(widest, ownFence(op)); });
    return widest;
  }

private:
  Fence ownFence(Operation *op) {
    if (auto transfer = dyn_cast<TransferOpInterface>(op)) {
      CopyDescription copy = transfer.describeTransfer();
      TileSpace space = copy.destination.space;
      if (copy.via == viaName(Via::Tma) || space == TileSpace::Register)
        return Fence::None;
      return space == TileSpace::Shared ? Fence::Shared : Fence::All;
    }
    if (auto call = dyn_cast<CallOpInterface>(op))
      return fenceAfterCall(
          dyn_cast_if_present<CallableOpInterface>(call.resolveCallable()));
    if (isa<gpu::BarrierOp, AsyncCommitOp, AsyncWaitOp, CallableOpInterface>(
            op) ||
        op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
      return Fence::None;
    return !isa<MemoryEffectOpInterface>(op) ||
                   hasEffect<MemoryEffects::Write>(op)
               ? Fence::All
               : Fence::None;
  }

  Fence fenceAfterCall(CallableOpInterface callee) {
    if (!callee || !callee.getCallableRegion())
      return Fence::All;
    // A recursive call finds this first entry.
    if (byCallee.try_emplace(callee, Fence::All).second) {
      Fence fence = fenceAfter(callee);
      byCallee[callee] = fence;
    }
    return byCallee[callee];
  }

  DenseMap<Operation *, Fence> byCallee;
};

} // namespace

DenseMap<Operation *, Fence> tf::findFences(Operation *kernel) {
  DenseMap<Operation *, Fence> fences;
  Region &body = kernel->getRegion(0);
  WriteFinder finder;
  Fence needed = body.hasOneBlock() ? Fence::None : Fence::All;
  for (Operation &outermost : body.getOps()) {
    // In a loop, a later write comes before the next trip's copy.
    needed = std::max(needed, finder.fenceAfter(&outermost));
    outermost.walk([&](TransferOpInterface op) { fences[op] = needed; });
  }
  return fences;
}

void tf::emitFence(Emitter &emitter, Fence fence) {
  if (fence != Fence::None)
    emitPtx(emitter, fence == Fence::All ? "fence.proxy.async;"
                                         : "fence.proxy.async.shared::cta;");
}
