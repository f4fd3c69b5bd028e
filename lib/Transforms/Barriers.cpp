//===- Barriers.cpp - The barriers that a new split needs -----------------===//

#include "Barriers.h"

#include "tf/Analysis/KernelProgram.h"
#include "tf/Analysis/Surroundings.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tf;

namespace {

/// Walks the paths from an op, forwards or backwards, each up to a barrier or
/// to an op at which `stopsAt` says that there will be one.
class Walker {
public:
  Walker(bool forwards, function_ref<bool(Operation *)> stopsAt)
      : forwards(forwards), stopsAt(stopsAt) {}

  void walkFrom(Operation *op) {
    for (Operation *kernel = kernelOf(op); op != kernel && passes(after(op));) {
      op = op->getParentOp();
      // Anything but a branch may run its regions again.
      if (op != kernel && !isa<scf::IfOp>(op))
        passesRegions(op);
    }
  }

private:
  Operation *after(Operation *op) const {
    return forwards ? op->getNextNode() : op->getPrevNode();
  }

  bool passesRegions(Operation *op) {
    bool passed = false;
    for (Region &region : op->getRegions())
      for (Block &block : region)
        passed |=
            block.empty() || passes(forwards ? &block.front() : &block.back());
    auto loop = dyn_cast<scf::ForOp>(op);
    std::optional<APInt> trips =
        loop ? loop.getStaticTripCount() : std::nullopt;
    return passed || !trips || trips->isZero();
  }

  /// Whether a path reaches the end of the block.
  bool passes(Operation *op) {
    for (; op; op = after(op))
      if (isa<gpu::BarrierOp>(op) || stopsAt(op) || !passesRegions(op))
        return false;
    return true;
  }

  bool forwards;
  function_ref<bool(Operation *)> stopsAt;
};

/// Whether two runs of the views that make `tile` give the same elements in
/// the same order, or none in common.
bool isSameOrApart(Value tile) {
  while (auto view = tile.getDefiningOp<TileViewOpInterface>()) {
    auto window = dyn_cast<WindowOp>(*view);
    if (!view.getViewIndices().empty() &&
        view->getParentOfType<LoopLikeOpInterface>() &&
        (!window ||
         llvm::any_of(llvm::zip(window.getSteps(), window.getExtents()),
                      [](auto range) {
                        auto [step, extent] = range;
                        return step && step < extent;
                      })))
      return false;
    tile = view.getViewedTile();
  }
  auto global = tile.getDefiningOp<GlobalOp>();
  if (!global || !global.getIndex() ||
      !global->getParentOfType<LoopLikeOpInterface>())
    return true;
  const ComposedLayout &layout = global.getType().getMemoryLayout();
  return layout.isStatic() &&
         layout.offsetRange().second - layout.offsetRange().first <
             int64_t(global.getStep());
}

/// One memory side of a copy that gets a new split.
class Hazards {
public:
  Hazards(const llvm::SetVector<Operation *> &changed, Operation *copy,
          Value tile, bool writes)
      : changed(changed), copy(copy), tile(tile), buffer(bufferOf(tile)),
        writes(writes) {}

  bool addBarriers(llvm::SetVector<Operation *> &barriers) {
    if (!findRivals())
      return false;
    if (rivals.empty())
      return true;
    // What an asynchronous copy writes arrives at a wait.
    bool awaited = llvm::any_of(rivals, llvm::IsaPred<AsyncCopyOp>);
    auto precedes = [&](Operation *op) {
      bool races = rivals.contains(op) || (awaited && isa<AsyncWaitOp>(op));
      if (races)
        barriers.insert(copy);
      return races || (op != copy && barriers.contains(op));
    };
    Walker(/*forwards=*/false, precedes).walkFrom(copy);
    auto follows = [&](Operation *op) {
      if (rivals.contains(op))
        barriers.insert(op);
      return barriers.contains(op);
    };
    Walker later(/*forwards=*/true, follows);
    later.walkFrom(copy);
    if (isa<AsyncCopyOp>(copy))
      kernelOf(copy)->walk([&](AsyncWaitOp wait) { later.walkFrom(wait); });
    return true;
  }

private:
  bool findRivals() {
    if (!buffer.getDefiningOp<AllocSharedOp>() &&
        (buffer.getDefiningOp() ||
         buffer.getParentBlock()->getParentOp() != kernelOf(copy)))
      return false;
    for (OpOperand *use : usesThroughViews(buffer)) {
      Operation *op = use->getOwner();
      if (!isMemoryCopy(op)) {
        if (!writes && hasSingleEffect<MemoryEffects::Read>(op))
          continue;
        return false;
      }
      // No correct program leans on which thread moves what in these.
      CopyDescription other = cast<TransferOpInterface>(op).describeTransfer();
      if (other.hasOpenSplit() || other.via == "tma")
        continue;
      bool inStep =
          changed.contains(op) && use->get() == tile && isSameOrApart(tile);
      if ((writes || use->getOperandNumber()) && !inStep)
        rivals.insert(op);
    }
    return true;
  }

  const llvm::SetVector<Operation *> &changed;
  Operation *copy;
  Value tile, buffer;
  bool writes;
  /// The copies that may touch an element that `copy` does, from another
  /// thread.
  DenseSet<Operation *> rivals;
};

} // namespace

std::optional<llvm::SetVector<Operation *>>
tf::barriersForNewSplit(const llvm::SetVector<Operation *> &copies) {
  llvm::SetVector<Operation *> barriers;
  WalkResult jumps = kernelOf(copies.front())->walk([](Block *block) {
    return block->isEntryBlock() ? WalkResult::advance()
                                 : WalkResult::interrupt();
  });
  if (jumps.wasInterrupted())
    return std::nullopt;
  for (Operation *op : copies) {
    CopyDescription copy = cast<TransferOpInterface>(op).describeTransfer();
    for (const CopySide *side : {&copy.source, &copy.destination})
      if (side->space != TileSpace::Register &&
          !Hazards(copies, op, side->value, side == &copy.destination)
               .addBarriers(barriers))
        return std::nullopt;
  }
  return barriers;
}
