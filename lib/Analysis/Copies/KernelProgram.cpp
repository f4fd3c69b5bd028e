//===- KernelProgram.cpp - Which layouts of the IR are free to change -----===//

#include "tf/Analysis/KernelProgram.h"

#include "tf/Analysis/Aliasing.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Analysis/TransferOf.h"
#include "tf/Analysis/ValueAnalysis.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tf;

namespace {

using CopyIndices = DenseMap<Operation *, size_t>;

bool isElementwise(Operation *op) {
  return op->hasTrait<OpTrait::Elementwise>() && !op->getNumRegions() &&
         isMemoryEffectFree(op);
}

/// Follows a register tile wherever its layout has to be the same.
class WebFinder {
public:
  WebFinder(const CopyIndices &indices, const ValueAnalysis &analysis,
            Value start)
      : indices(indices), analysis(analysis) {
    auto type = cast<TileType>(start.getType());
    web.values.insert(start);
    for (size_t next = 0; next < web.values.size(); ++next) {
      Value value = web.values[next];
      if (auto tile = dyn_cast<TileType>(value.getType()))
        isFree &= tile.getShape() == type.getShape() &&
                  tile.getLayout() == type.getLayout();
      isFree &= followDefinition(value);
      for (OpOperand &use : value.getUses())
        isFree &= followUse(use);
    }
    std::ranges::sort(uses, {}, [](const CopyProgram::Use &use) {
      return std::pair(use.copy, use.role);
    });
  }

  RegisterWeb web;
  CopyProgram::Registers uses;
  /// Whether nothing but copies and elementwise work sees the layout.
  bool isFree = true;

private:
  bool isUniform(Value value) const { return analysis.isUniform(value); }

  bool isSplat(Value value) const {
    if (auto broadcast = value.getDefiningOp<vector::BroadcastOp>())
      return !isa<VectorType>(broadcast.getSourceType()) &&
             isUniform(broadcast.getSource());
    auto constant = value.getDefiningOp<arith::ConstantOp>();
    return constant && isa<SplatElementsAttr>(constant.getValue());
  }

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
    bool scalarsAreUniform = true;
    for (OpOperand &operand : op->getOpOperands()) {
      if (isa<VectorType, TileType>(operand.get().getType()))
        addOperand(operand);
      else
        scalarsAreUniform &= isUniform(operand.get());
    }
    return scalarsAreUniform;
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
    return op->getNumRegions()
               ? addCarried(op, cast<OpResult>(value).getResultNumber())
               : addLocalOp(op);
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
  const ValueAnalysis &analysis;
};

/// Marks the copies whose source may have different values in the threads that
/// hold one element. What a thread gets from such an exchange depends on both
/// layouts, so the web of its result is not free either.
void markDifferingHolders(KernelProgram &found,
                          MutableArrayRef<WebFinder> finders,
                          const DenseMap<Value, size_t> &webOf) {
  SmallVector<WebFinder *> pending;
  for (WebFinder &finder : finders)
    if (!finder.isFree)
      pending.push_back(&finder);
  while (!pending.empty()) {
    for (const CopyProgram::Use &use : pending.pop_back_val()->uses) {
      Operation *op = found.ops[use.copy];
      CopyProgram::WeightedCopy &copy = found.program.copies[use.copy];
      if (use.role != Role::Source ||
          op->getOperand(0).getDefiningOp<LoadOp>() ||
          holdsElementsOnce(copy.transfer.source.shard))
        continue;
      copy.holdersMayDiffer = true;
      if (!isa<ConvertLayoutOp>(op))
        continue;
      WebFinder &result = finders[webOf.lookup(op->getResult(0))];
      if (std::exchange(result.isFree, false))
        pending.push_back(&result);
    }
  }
}

void addFreeWebs(KernelProgram &found, const CopyIndices &indices,
                 const ValueAnalysis &analysis) {
  std::vector<WebFinder> finders;
  DenseMap<Value, size_t> webOf;
  auto findWeb = [&](Value tile) {
    if (webOf.contains(tile))
      return;
    for (Value value : finders.emplace_back(indices, analysis, tile).web.values)
      webOf[value] = finders.size() - 1;
  };
  for (Operation *op : found.ops) {
    if (isa<StoreOp, ConvertLayoutOp>(op))
      findWeb(op->getOperand(0));
    if (isa<LoadOp, ConvertLayoutOp>(op))
      findWeb(op->getResult(0));
  }
  markDifferingHolders(found, finders, webOf);
  for (WebFinder &finder : finders) {
    if (!finder.isFree ||
        llvm::none_of(finder.uses, [&](const CopyProgram::Use &use) {
          return isMemoryCopy(found.ops[use.copy]);
        }))
      continue;
    found.program.registers.push_back(std::move(finder.uses));
    found.webs.push_back(std::move(finder.web));
  }
}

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

/// Returns nothing if anything but a copy uses the buffer.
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

llvm::Expected<KernelProgram> KernelProgram::of(Operation *root,
                                                const Target &target) {
  KernelProgram found{{&target}};
  root->walk<WalkOrder::PreOrder>(
      [&](TransferOpInterface op) { found.ops.push_back(op); });
  ValueAnalysis analysis(root);
  CopyIndices indices;
  for (TransferOpInterface op : found.ops) {
    llvm::Expected<Transfer> transfer = transferOf(op);
    if (!transfer)
      return transfer.takeError();
    indices[op] = found.program.copies.size();
    found.program.copies.push_back(
        {std::move(*transfer), analysis.tripCountOf(op).staticTrips});
  }

  BufferNames names;
  root->walk([&](AllocSharedOp allocation) {
    if (auto buffer = describeBuffer(allocation, indices, names)) {
      found.program.buffers.push_back(std::move(*buffer));
      found.allocations.push_back(allocation);
    }
  });

  addFreeWebs(found, indices, analysis);
  return found;
}
