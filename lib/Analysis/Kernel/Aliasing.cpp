//===- Aliasing.cpp - Whether two tiles may have memory in common ---------===//

#include "tf/Analysis/Aliasing.h"

#include "tf/Analysis/Surroundings.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace tf;

/// Follows the views that lie at a static distance from their source. Returns
/// the last value reached, and the elements from its base to that of `tile`.
static std::pair<Value, int64_t> staticOriginOf(Value tile) {
  int64_t elements = 0;
  while (auto op = tile.getDefiningOp<TileViewOpInterface>()) {
    std::optional<View> view = llvm::expectedToOptional(op.getView());
    if (!view || !view->terms.empty() || !op.getViewIndices().empty())
      return {tile, elements};
    elements += view->baseElements;
    tile = op.getViewedTile();
  }
  auto global = tile.getDefiningOp<GlobalOp>();
  if (!global || global.getIndex())
    return {tile, elements};
  return {global.getBuffer(), elements + int64_t(global.getOffset())};
}

/// Whether `value` is defined at most once in a call of its function.
static bool isDefinedOnce(Value value) {
  for (Block *block = value.getParentBlock(); block->isEntryBlock();
       block = block->getParentOp()->getBlock()) {
    if (isa<FunctionOpInterface>(block->getParentOp()))
      return true;
    if (isa<LoopLikeOpInterface>(block->getParentOp()) ||
        !block->getParentOp()->getBlock())
      break;
  }
  return false;
}

SmallVector<OpOperand *> tf::usesThroughViews(Value buffer) {
  SmallVector<OpOperand *> uses;
  llvm::SetVector<Value> views;
  views.insert(buffer);
  for (size_t next = 0; next < views.size(); ++next) {
    for (OpOperand &use : views[next].getUses()) {
      if (isa<ViewLikeOpInterface>(use.getOwner()))
        views.insert_range(use.getOwner()->getResults());
      else
        uses.push_back(&use);
    }
  }
  return uses;
}

bool tf::holdsElementsOnce(const ShardLayout &shard) {
  return !llvm::errorToBool(verifyInjective(shard.threadValue));
}

bool MemoryRange::mayOverlap(const MemoryRange &other, bool inOneTrip) const {
  if (buffer && other.buffer && buffer != other.buffer)
    return false;
  return !origin || origin != other.origin ||
         (first <= other.last && other.first <= last) ||
         !(inOneTrip || isDefinedOnce(origin));
}

Aliasing::Aliasing(Operation *function) : function(function) {
  auto kernel = dyn_cast_if_present<gpu::GPUFuncOp>(function);
  Operation *host = kernel ? kernel->getParentOp()->getParentOp() : nullptr;
  if (!host || !host->hasAttr(gpu::GPUDialect::getContainerModuleAttrName()))
    return;
  host->walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
    if (launch && launch.getKernelName() == kernel.getName()) {
      DenseMap<Value, unsigned> firstWith;
      for (auto [number, passed] : llvm::enumerate(launch.getKernelOperands()))
        sameBuffer.unionSets(
            firstWith.try_emplace(bufferOf(passed), number).first->second,
            number);
    }
    return isa<gpu::GPUModuleOp>(op) ? WalkResult::skip()
                                     : WalkResult::advance();
  });
}

MemoryRange Aliasing::wholeBufferOf(Value value) const {
  Value buffer = bufferOf(value);
  if (isa_and_present<AllocSharedOp, memref::AllocaOp>(buffer.getDefiningOp()))
    return {buffer};
  // The caller of any other function may pass one buffer twice.
  auto kernel = dyn_cast_if_present<gpu::GPUFuncOp>(function);
  auto argument = dyn_cast<BlockArgument>(buffer);
  if (!kernel || !kernel.isKernel() || !argument ||
      argument.getOwner() != &kernel.front())
    return {};
  unsigned number = argument.getArgNumber();
  if (sameBuffer.contains(number))
    number = sameBuffer.getLeaderValue(number);
  return {kernel.getArgument(number)};
}

MemoryRange Aliasing::rangeOf(const CopyDescription &copy,
                              const CopySide &side) const {
  if (!side.value)
    return {};
  MemoryRange range = wholeBufferOf(side.value);
  auto type = dyn_cast<TileType>(side.value.getType());
  // Picked rows may lie anywhere in the buffer.
  if (!type || !type.getMemoryLayout().isStatic() || copy.picksRows)
    return range;
  auto [origin, elements] = staticOriginOf(side.value);
  auto [first, last] = type.getMemoryLayout().offsetRange();
  return {range.buffer, origin, elements + first, elements + last};
}

bool Aliasing::mayBeInPlace(const CopyDescription &copy) const {
  if (copy.source.space != copy.destination.space ||
      copy.source.space == TileSpace::Register ||
      (copy.source.value == copy.destination.value && !copy.picksRows))
    return false;
  MemoryRange read = rangeOf(copy, copy.source),
              written = rangeOf(copy, copy.destination);
  if (!read.mayOverlap(written, /*inOneTrip=*/true))
    return false;
  if (!read.origin || read.origin != written.origin ||
      sizeOf(copy.shape) > kMaxEnumerated)
    return true;
  // The ranges of two columns of a matrix overlap, but their elements do not.
  auto forEachElement = [](Value tile, function_ref<void(int64_t)> visit) {
    int64_t base = staticOriginOf(tile).second;
    forEachOffset(cast<TileType>(tile.getType()).getMemoryLayout(),
                  [&](int64_t offset) { visit(base + offset); });
  };
  DenseSet<int64_t> offsets;
  bool meet = false;
  forEachElement(copy.source.value,
                 [&](int64_t offset) { offsets.insert(offset); });
  forEachElement(copy.destination.value,
                 [&](int64_t offset) { meet |= offsets.contains(offset); });
  return meet;
}
