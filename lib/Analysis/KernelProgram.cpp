//===- KernelProgram.cpp - Which layouts of the IR are free to change -----===//

#include "tf/Analysis/KernelProgram.h"

#include "tf/Analysis/Surroundings.h"
#include "tf/Analysis/TransferOf.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tf;

namespace {

using CopyIndices = DenseMap<Operation *, size_t>;

bool isElementwise(Operation *op) {
  return op->hasTrait<OpTrait::Elementwise>() && !op->getNumRegions() &&
         isMemoryEffectFree(op);
}

/// Whether every thread of a block surely has the same value.
bool isUniform(Value start) {
  llvm::SetVector<Value> values;
  values.insert(start);
  for (size_t next = 0; next < values.size(); ++next) {
    Value value = values[next];
    if (scf::ForOp loop = scf::getForInductionVarOwner(value)) {
      values.insert_range(
          loop->getOperands().take_front(loop.getNumControlOperands()));
    } else if (Operation *op = value.getDefiningOp()) {
      if (!isElementwise(op) && !op->hasTrait<OpTrait::ConstantLike>() &&
          !isa<gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp>(op))
        return false;
      values.insert_range(op->getOperands());
    } else {
      auto kernel =
          dyn_cast<gpu::GPUFuncOp>(value.getParentBlock()->getParentOp());
      if (!kernel || !kernel.isKernel() ||
          !value.getParentBlock()->isEntryBlock())
        return false;
    }
  }
  return true;
}

bool isSplat(Value value) {
  if (auto broadcast = value.getDefiningOp<vector::BroadcastOp>())
    return !isa<VectorType>(broadcast.getSourceType()) &&
           isUniform(broadcast.getSource());
  DenseElementsAttr constant;
  return matchPattern(value, m_Constant(&constant)) && constant.isSplat();
}

/// Follows a register tile wherever its layout has to be the same.
class WebFinder {
public:
  explicit WebFinder(const CopyIndices &indices) : indices(indices) {}

  /// Whether nothing but copies and elementwise work sees the layout.
  bool grow(Value start) {
    auto type = cast<TileType>(start.getType());
    web.values.insert(start);
    for (size_t next = 0; next < web.values.size(); ++next) {
      Value value = web.values[next];
      if (auto tile = dyn_cast<TileType>(value.getType());
          tile && (tile.getShape() != type.getShape() ||
                   tile.getLayout() != type.getLayout()))
        return false;
      if (!followDefinition(value) ||
          !llvm::all_of(value.getUses(),
                        [&](OpOperand &use) { return followUse(use); }))
        return false;
    }
    return true;
  }

  RegisterWeb web;
  CopyProgram::Registers uses;

private:
  void addOperand(OpOperand &operand) {
    if (isSplat(operand.get()))
      web.splats.insert(&operand);
    else
      web.values.insert(operand.get());
  }

  bool addLocalOp(Operation *op) {
    if (!isElementwise(op) && !isa<ToVectorOp, FromVectorOp>(op))
      return false;
    web.values.insert_range(op->getResults());
    for (OpOperand &operand : op->getOpOperands()) {
      if (isa<VectorType, TileType>(operand.get().getType()))
        addOperand(operand);
      else if (!isUniform(operand.get()))
        return false;
    }
    return true;
  }

  /// Adds all that becomes result `index` of a loop or a branch.
  bool addCarried(Operation *op, unsigned index) {
    if (!isa<scf::ForOp, scf::IfOp>(op))
      return false;
    web.values.insert(op->getResult(index));
    for (Region &region : op->getRegions())
      addOperand(region.front().getTerminator()->getOpOperand(index));
    auto loop = dyn_cast<scf::ForOp>(op);
    if (!loop)
      return isUniform(op->getOperand(0));
    web.values.insert(loop.getRegionIterArg(index));
    addOperand(loop.getInitArgsMutable()[index]);
    return isUniform(loop.getInductionVar());
  }

  bool followDefinition(Value value) {
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      auto loop = dyn_cast<scf::ForOp>(argument.getOwner()->getParentOp());
      return loop && addCarried(loop, argument.getArgNumber() - 1);
    }
    Operation *op = value.getDefiningOp();
    if (isa<LoadOp, ConvertLayoutOp>(op)) {
      uses.push_back({indices.lookup(op), Role::Destination});
      return true;
    }
    return addLocalOp(op) ||
           addCarried(op, cast<OpResult>(value).getResultNumber());
  }

  bool followUse(OpOperand &use) {
    Operation *op = use.getOwner();
    unsigned number = use.getOperandNumber();
    if (isa<StoreOp, ConvertLayoutOp>(op) && number == 0) {
      uses.push_back({indices.lookup(op), Role::Source});
      return true;
    }
    if (auto loop = dyn_cast<scf::ForOp>(op))
      return addCarried(loop, number - loop.getNumControlOperands());
    return isa<scf::YieldOp>(op) ? addCarried(op->getParentOp(), number)
                                 : addLocalOp(op);
  }

  const CopyIndices &indices;
};

/// The views that lead from an allocation to `tile`, as one function; nothing
/// if one goes by addresses and not by coordinates.
std::optional<decltype(SharedUse::view)> viewTo(Value tile) {
  SmallVector<TileViewOpInterface, 2> views;
  while (auto view = tile.getDefiningOp<TileViewOpInterface>()) {
    if (!isa<WindowOp, PermuteOp, ReshapeOp, tf::BroadcastOp>(*view))
      return std::nullopt;
    views.push_back(view);
    tile = view.getViewedTile();
  }
  if (!tile.getDefiningOp<AllocSharedOp>())
    return std::nullopt;
  return [views](MemoryTile seen) -> llvm::Expected<MemoryTile> {
    for (TileViewOpInterface view : llvm::reverse(views)) {
      llvm::Expected<View> next = view.applyTo(seen);
      if (!next)
        return next.takeError();
      seen = std::move(next->tile);
    }
    return seen;
  };
}

/// Nothing if the buffer escapes.
std::optional<CopyProgram::Buffer> describeBuffer(AllocSharedOp allocation,
                                                  const CopyIndices &indices,
                                                  BufferNames &names) {
  CopyProgram::Buffer buffer{names.nameOf(allocation),
                             allocation.getType().getMemoryTile()};
  for (OpOperand *use : usesThroughViews(allocation)) {
    Operation *op = use->getOwner();
    auto view = viewTo(use->get());
    if (!isMemoryCopy(op) || !view)
      return std::nullopt;
    buffer.uses.push_back(
        {indices.lookup(op),
         use->getOperandNumber() ? Role::Destination : Role::Source, *view});
  }
  std::ranges::sort(buffer.uses, {}, [](const CopyProgram::Use &use) {
    return std::pair(use.copy, use.role);
  });
  return buffer;
}

} // namespace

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

llvm::Expected<KernelProgram> KernelProgram::of(Operation *root,
                                                const Target &target) {
  KernelProgram found{{&target}};
  root->walk<WalkOrder::PreOrder>(
      [&](TransferOpInterface op) { found.ops.push_back(op); });
  CopyIndices indices;
  for (TransferOpInterface op : found.ops) {
    llvm::Expected<Transfer> transfer = transferOf(op);
    if (!transfer)
      return transfer.takeError();
    indices[op] = found.program.copies.size();
    found.program.copies.push_back(
        {std::move(*transfer), tripCountOf(op).staticTrips});
  }

  BufferNames names;
  root->walk([&](AllocSharedOp allocation) {
    if (auto buffer = describeBuffer(allocation, indices, names)) {
      found.program.buffers.push_back(std::move(*buffer));
      found.allocations.push_back(allocation);
    }
  });

  DenseSet<Value> seen;
  for (Operation *op : found.ops) {
    if (!isa<LoadOp, StoreOp>(op))
      continue;
    Value tile = isa<LoadOp>(op) ? op->getResult(0) : op->getOperand(0);
    if (seen.contains(tile))
      continue;
    WebFinder finder(indices);
    bool isFree = finder.grow(tile);
    seen.insert_range(finder.web.values);
    if (!isFree)
      continue;
    std::ranges::sort(finder.uses, {}, [](const CopyProgram::Use &use) {
      return std::pair(use.copy, use.role);
    });
    found.program.registers.push_back(std::move(finder.uses));
    found.webs.push_back(std::move(finder.web));
  }
  return found;
}
