//===- Barriers.cpp - The barriers that a change to copies needs ----------===//

#include "Barriers.h"

#include "tf/Analysis/Calls.h"
#include "tf/Analysis/KernelProgram.h"
#include "tf/Analysis/Surroundings.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tf;

namespace {

/// A search that has passed this many accesses without meeting a barrier takes
/// the next to conflict. That costs one barrier, and keeps the pass linear.
constexpr int kMaxSearchedSteps = 256;

/// Whether asynchronous copies may complete at `op`.
bool mayWait(Operation *op) {
  return isa<AsyncWaitOp, CallOpInterface, NVVM::CpAsyncWaitGroupOp,
             nvgpu::DeviceAsyncWaitOp, NVVM::InlinePtxOp, LLVM::InlineAsmOp>(
      op);
}

/// Whether a thread may use `op` to hand its own data to another block.
bool maySynchronizeBlocks(Operation *op) {
  return isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp, LLVM::AtomicRMWOp,
             LLVM::AtomicCmpXchgOp, LLVM::FenceOp, LLVM::InlineAsmOp,
             NVVM::InlinePtxOp, NVVM::MembarOp, NVVM::FenceScClusterOp>(op);
}

/// Whether two runs of the views that make `tile` give the same elements in
/// the same order, or none in common.
bool isSameOrApart(Value tile) {
  auto movesInLoop = [](Operation *op, ValueRange indices) {
    return !indices.empty() && op->getParentOfType<LoopLikeOpInterface>();
  };
  while (auto view = tile.getDefiningOp<TileViewOpInterface>()) {
    tile = view.getViewedTile();
    if (!movesInLoop(view, view.getViewIndices()))
      continue;
    auto window = dyn_cast<WindowOp>(*view);
    const ComposedLayout &whole =
        cast<TileType>(tile.getType()).getMemoryLayout();
    if (!window ||
        llvm::any_of(llvm::zip(window.getSteps(), window.getExtents()),
                     [](auto range) {
                       auto [step, extent] = range;
                       return step && step < extent;
                     }) ||
        (whole.isStatic() && llvm::errorToBool(verifyInjective(whole))))
      return false;
  }
  auto global = tile.getDefiningOp<GlobalOp>();
  if (!global)
    return bool(tile.getDefiningOp<AllocSharedOp>());
  if (!movesInLoop(global, global->getOperands().drop_front()))
    return true;
  const ComposedLayout &layout = global.getType().getMemoryLayout();
  return layout.isStatic() &&
         layout.offsetRange().second - layout.offsetRange().first <
             int64_t(global.getStep());
}

bool picksRows(Operation *copy) {
  return cast<TransferOpInterface>(copy).describeTransfer().picksRows;
}

} // namespace

/// Walks the paths from an op, forwards or backwards, each up to a barrier or
/// to a step at which `stopsAt` returns true.
class BarrierPlacer::Walker {
public:
  using Visitor = function_ref<bool(Operation *, ArrayRef<MemoryAccess>)>;

  /// `planned` are barriers that are not in the IR yet.
  Walker(const BarrierPlacer &placer, const Copies &planned, bool forwards)
      : placer(placer), planned(planned), forwards(forwards) {}

  void walkFrom(Operation *op, Visitor visitor) {
    stopsAt = visitor;
    if (!forwards && hasBarrierBefore(op))
      return;
    while (op != placer.kernel && passes(after(op))) {
      op = op->getParentOp();
      // Anything but a branch may run its regions again.
      if (op != placer.kernel && !isa<scf::IfOp, scf::IndexSwitchOp>(op))
        passesRegions(op);
    }
  }

  bool hasGoneFar() const { return visited > kMaxSearchedSteps; }
  /// Whether the search has found what it was for, and needs no other path.
  bool isDone = false;

private:
  const Step &stepOf(Operation *op) const { return placer.steps.at(op); }
  Operation *after(Operation *op) const {
    return forwards ? stepOf(op).next : stepOf(op).previous;
  }
  bool hasBarrierBefore(Operation *op) const {
    return planned.contains(op) || placer.inserted.contains(op);
  }

  bool passesRegions(Operation *op) {
    bool passed = false;
    for (Region &region : op->getRegions()) {
      for (Block &block : region) {
        auto [first, last] = placer.ends.lookup(&block);
        passed |= passes(forwards ? first : last);
      }
    }
    auto loop = dyn_cast<scf::ForOp>(op);
    std::optional<APInt> trips =
        loop ? loop.getStaticTripCount() : std::nullopt;
    return passed || !trips || trips->isZero();
  }

  /// Whether a path reaches the end of the block.
  bool passes(Operation *op) {
    for (; op; op = after(op)) {
      ++visited;
      if (isDone || isa<gpu::BarrierOp>(op) ||
          (forwards && hasBarrierBefore(op)) ||
          stopsAt(op, stepOf(op).accesses) || hasBarrierBefore(op) ||
          !passesRegions(op))
        return false;
    }
    return true;
  }

  const BarrierPlacer &placer;
  const Copies &planned;
  bool forwards;
  Visitor stopsAt;
  int visited = 0;
};

BarrierPlacer::BarrierPlacer(Operation *kernel)
    : kernel(kernel), aliasing(kernel) {
  kernel->walk([&](Block *block) {
    hasJumps |= !block->isEntryBlock();
    addSteps(*block);
  });
  Block &entry = kernel->getRegion(0).front();
  for (Value argument : entry.getArguments())
    addUsesOf(argument);
  for (AllocSharedOp allocation : entry.getOps<AllocSharedOp>())
    addUsesOf(allocation);
  SymbolTableCollection symbols;
  forEachOpRunBy(kernel, symbols, [&](Operation *op) {
    synchronizesBlocks |= maySynchronizeBlocks(op);
  });
}

void BarrierPlacer::addSteps(Block &block) {
  for (Operation &op : block) {
    SmallVector<MemoryAccess, 1> accesses = accessesOf(&op);
    if (accesses.empty() && !op.getNumRegions() &&
        !isa<gpu::BarrierOp, TransferOpInterface>(op))
      continue;
    if (mayWait(&op))
      waits.push_back(&op);
    auto &[first, last] = ends[&block];
    steps[&op] = {last, nullptr, std::move(accesses)};
    (last ? steps[last].next : first) = &op;
    last = &op;
  }
}

SmallVector<BarrierPlacer::MemoryAccess, 1>
BarrierPlacer::accessesOf(Operation *op) const {
  SmallVector<MemoryAccess, 1> accesses;
  if (isMemoryCopy(op) || isa<ConvertLayoutOp>(op)) {
    CopyDescription copy = cast<TransferOpInterface>(op).describeTransfer();
    for (const CopySide *side : {&copy.source, &copy.destination})
      if (side->space != TileSpace::Register)
        accesses.push_back({op, side->value, aliasing.rangeOf(copy, *side),
                            side == &copy.destination});
    return accesses;
  }
  auto described = dyn_cast<MemoryEffectOpInterface>(op);
  if (isa<gpu::BarrierOp, AsyncCommitOp, gpu::ShuffleOp>(op) ||
      (!described && op->hasTrait<OpTrait::HasRecursiveMemoryEffects>()))
    return {};
  if (!described || mayWait(op) || maySynchronizeBlocks(op))
    return {{op, nullptr, {}, /*writes=*/true}};
  SmallVector<MemoryEffects::EffectInstance> effects;
  described.getEffects(effects);
  for (const MemoryEffects::EffectInstance &effect : effects)
    if (!isa<MemoryEffects::Allocate>(effect.getEffect()))
      accesses.push_back({op, nullptr,
                          effect.getValue()
                              ? aliasing.wholeBufferOf(effect.getValue())
                              : MemoryRange(),
                          !isa<MemoryEffects::Read>(effect.getEffect())});
  return accesses;
}

void BarrierPlacer::addUsesOf(Value buffer) {
  BufferUses &found = uses[aliasing.wholeBufferOf(buffer).buffer];
  for (OpOperand *use : usesThroughViews(buffer)) {
    Operation *op = use->getOwner();
    if (isMemoryCopy(op))
      ++(use->getOperandNumber() ? found.writingCopies : found.readingCopies);
    else if (hasSingleEffect<MemoryEffects::Read>(op))
      found.isReadByOthers = true;
    else if (!isa<memref::DimOp>(op))
      found.escapes = true;
    found.hasAsyncCopy |= isa<AsyncCopyOp>(op);
  }
}

SmallVector<Operation *> BarrierPlacer::waitsFor(Operation *copy) const {
  SmallVector<Operation *> found;
  bool isCommitted = false;
  for (Operation *op = copy; op && !op->getNumRegions();
       op = op->getNextNode()) {
    isCommitted |= isa<AsyncCommitOp>(op);
    if (mayWait(op))
      found.push_back(op);
    if (auto wait = dyn_cast<AsyncWaitOp>(op);
        wait && isCommitted && !wait.getPending())
      return found;
  }
  return waits;
}

LogicalResult BarrierPlacer::addForAccess(const MemoryAccess &access,
                                          const Copies &inStep,
                                          Copies &barriers) const {
  BufferUses buffer = uses.lookup(access.range.buffer);
  if (!access.range.buffer || buffer.escapes ||
      (access.writes && buffer.isReadByOthers))
    return failure();
  if (!buffer.writingCopies)
    return success();
  bool isOnlyUse = buffer.readingCopies + buffer.writingCopies == 1;
  bool isGlobal =
      cast<TileType>(access.tile.getType()).getSpace() == TileSpace::Global;
  // A thread may signal another block that its own elements are ready.
  if (hasJumps || (isGlobal && synchronizesBlocks && buffer.readingCopies))
    return failure();

  // Each element of such a tile stays with one thread in all of `inStep`.
  bool keepsThreads = !picksRows(access.op) && isSameOrApart(access.tile);
  if (isOnlyUse && keepsThreads)
    return success();
  // Every access to the buffer is a copy's, so a null range is other memory.
  auto races = [&](ArrayRef<MemoryAccess> others) {
    return llvm::any_of(others, [&](const MemoryAccess &other) {
      return other.range.buffer == access.range.buffer &&
             access.conflictsWith(other) &&
             !(keepsThreads && other.tile == access.tile &&
               inStep.contains(other.op));
    });
  };

  Walker earlier(*this, barriers, /*forwards=*/false);
  earlier.walkFrom(access.op, [&](Operation *op, auto others) {
    // What an asynchronous copy writes arrives at a wait.
    return earlier.isDone = races(others) || earlier.hasGoneFar() ||
                            (buffer.hasAsyncCopy && mayWait(op));
  });
  if (earlier.isDone)
    barriers.insert(access.op);

  SmallVector<Operation *> starts{access.op};
  if (isa<AsyncCopyOp>(access.op))
    llvm::append_range(starts, waitsFor(access.op));
  for (Operation *start : starts) {
    Walker later(*this, barriers, /*forwards=*/true);
    later.walkFrom(start, [&](Operation *op, auto others) {
      bool needsBarrier =
          races(others) || (later.hasGoneFar() && isMemoryCopy(op));
      if (needsBarrier)
        barriers.insert(op);
      return needsBarrier;
    });
  }
  return success();
}

LogicalResult BarrierPlacer::addForNewSplit(const Copies &copies,
                                            Copies &barriers) const {
  for (Operation *op : copies) {
    // No gpu.barrier can stand between the reads and the writes of one copy.
    if (aliasing.mayBeInPlace(cast<TransferOpInterface>(op).describeTransfer()))
      return failure();
    for (const MemoryAccess &access : steps.at(op).accesses)
      if (failed(addForAccess(access, copies, barriers)))
        return failure();
  }
  return success();
}

void BarrierPlacer::addForLostBarriers(Operation *exchange,
                                       Copies &barriers) const {
  bool isNeeded = hasJumps;
  SmallVector<const MemoryAccess *> before;
  Walker earlier(*this, barriers, /*forwards=*/false);
  earlier.walkFrom(exchange, [&](Operation *, ArrayRef<MemoryAccess> accesses) {
    llvm::append_range(before, llvm::make_pointer_range(accesses));
    return earlier.isDone = earlier.hasGoneFar();
  });
  auto races = [&](const MemoryAccess &access) {
    return llvm::any_of(before, [&](const MemoryAccess *other) {
      // One copy gives an element to the same thread in each trip of a loop.
      return access.conflictsWith(*other) &&
             !(other == &access && access.tile && !picksRows(access.op) &&
               isSameOrApart(access.tile));
    });
  };
  Walker later(*this, barriers, /*forwards=*/true);
  later.isDone = isNeeded || earlier.isDone;
  later.walkFrom(exchange, [&](Operation *, ArrayRef<MemoryAccess> accesses) {
    return later.isDone = llvm::any_of(accesses, races) || later.hasGoneFar();
  });
  if (later.isDone)
    barriers.insert(exchange);
}

void BarrierPlacer::insert(const Copies &barriers) {
  for (Operation *op : barriers) {
    OpBuilder builder(op);
    if (inserted.insert(op).second)
      gpu::BarrierOp::create(builder, op->getLoc());
  }
}
