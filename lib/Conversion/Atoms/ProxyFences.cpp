//===- ProxyFences.cpp - Ordering threads' accesses before those of TMA ---===//
//
// In the PTX memory model, threads and cp.async use the generic proxy, and TMA
// the async proxy. Where a generic access is followed by an async one to the
// same bytes, and either writes, a proxy fence must lie between them. The other
// order needs none, since a bulk copy's completion implies one.
//
// A fence that covers global memory waits for the whole GPU, so each copy gets
// the least that the accesses before it need. Any two buffers may be the same.
//
//===----------------------------------------------------------------------===//

#include "Tma.h"

#include "tf/Analysis/MemoryOps.h"
#include "tf/Dialect/Ops.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace tf;

namespace {

/// A set of these bits says what some ops may do through the generic proxy.
using Accesses = unsigned;
constexpr Accesses kReadsShared = 1, kWritesShared = 2, kReadsGlobal = 4,
                   kWritesGlobal = 8;
constexpr Accesses kReads = kReadsShared | kReadsGlobal,
                   kWrites = kWritesShared | kWritesGlobal,
                   kAnything = kReads | kWrites;

Accesses accessesTo(TileSpace space) {
  switch (space) {
  case TileSpace::Global:
    return kReadsGlobal | kWritesGlobal;
  case TileSpace::Shared:
    return kReadsShared | kWritesShared;
  case TileSpace::Register:
    return 0;
  }
  llvm_unreachable("every space is handled");
}

/// `address` is null for an effect on memory in general.
Accesses accessesTo(Value address) {
  switch (address ? memorySpaceOf(address) : MemorySpace::Unknown) {
  case MemorySpace::Shared:
    return accessesTo(TileSpace::Shared);
  case MemorySpace::Private:
  case MemorySpace::Constant:
    return 0;
  default:
    // A generic address may point into shared memory.
    return kAnything;
  }
}

class AccessFinder {
public:
  /// Those of `root`, of what it holds and of what they call.
  Accesses accessesUnder(Operation *root) {
    Accesses all = 0;
    root->walk([&](Operation *op) { all |= ownAccesses(op); });
    return all;
  }

private:
  Accesses ownAccesses(Operation *op) {
    if (auto transfer = dyn_cast<TransferOpInterface>(op)) {
      CopyDescription copy = transfer.describeTransfer();
      if (copy.via == viaName(Via::Tma))
        return 0;
      return (accessesTo(copy.source.space) & kReads) |
             (accessesTo(copy.destination.space) & kWrites);
    }
    if (auto call = dyn_cast<CallOpInterface>(op))
      return accessesOfCall(
          dyn_cast_if_present<CallableOpInterface>(call.resolveCallable()));
    // A fence or a wait may show this block the writes of another.
    if (isa<LLVM::FenceOp, NVVM::MembarOp, NVVM::ClusterWaitOp>(op))
      return kAnything;
    // A reduction's scratch is no tile's memory.
    if (!movesBytes(op) || isa<gpu::AllReduceOp>(op))
      return 0;
    auto interface = dyn_cast<MemoryEffectOpInterface>(op);
    if (!interface)
      return kAnything;
    SmallVector<MemoryEffects::EffectInstance, 4> effects;
    interface.getEffects(effects);
    Accesses all = 0;
    for (const MemoryEffects::EffectInstance &effect : effects) {
      if (isa<MemoryEffects::Read>(effect.getEffect()))
        all |= accessesTo(effect.getValue()) & kReads;
      else if (isa<MemoryEffects::Write>(effect.getEffect()))
        all |= accessesTo(effect.getValue()) & kWrites;
    }
    return all;
  }

  Accesses accessesOfCall(CallableOpInterface callee) {
    if (!callee || !callee.getCallableRegion())
      return kAnything;
    // A recursive call finds this first entry.
    if (byCallee.try_emplace(callee, kAnything).second) {
      Accesses accesses = accessesUnder(callee);
      byCallee[callee] = accesses;
    }
    return byCallee[callee];
  }

  DenseMap<Operation *, Accesses> byCallee;
};

Fence fenceBefore(const CopyDescription &copy, Accesses earlier) {
  Accesses conflicts = earlier & (accessesTo(copy.destination.space) |
                                  (accessesTo(copy.source.space) & kWrites));
  if (conflicts & accessesTo(TileSpace::Global))
    return Fence::All;
  return conflicts ? Fence::Shared : Fence::None;
}

} // namespace

DenseMap<Operation *, Fence> tf::findFences(Operation *kernel) {
  DenseMap<Operation *, Fence> fences;
  Region &body = kernel->getRegion(0);
  AccessFinder finder;
  // Branches may run the blocks in any order.
  Accesses earlier = body.hasOneBlock() ? 0 : finder.accessesUnder(kernel);
  for (Operation &outermost : body.getOps()) {
    // In a loop, a later access comes before the next trip's copy.
    earlier |= finder.accessesUnder(&outermost);
    outermost.walk([&](TransferOpInterface op) {
      fences[op] = fenceBefore(op.describeTransfer(), earlier);
    });
  }
  return fences;
}

void tf::emitFence(Emitter &emitter, Fence fence) {
  if (fence != Fence::None)
    emitPtx(emitter, fence == Fence::All ? "fence.proxy.async;"
                                         : "fence.proxy.async.shared::cta;");
}
