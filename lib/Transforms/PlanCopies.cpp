//===- PlanCopies.cpp - Expanding a copy between whole tensors ------------===//

#include "tf/Analysis/Surroundings.h"
#include "tf/Analysis/TransferOf.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Dialect/Kernel.h"
#include "tf/Kernel/KernelBuilder.h"
#include "tf/Planner/PlanCopy.h"
#include "tf/Support/Error.h"
#include "tf/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tf {
#define GEN_PASS_DEF_PLANCOPIESPASS
#include "tf/Transforms/Passes.h.inc"
} // namespace tf

using namespace mlir;
using namespace tf;

namespace {

/// The first and the last element of its buffer that a static tile covers;
/// nothing if a run-time index decides.
std::optional<std::pair<int64_t, int64_t>> footprintOf(Value tile) {
  auto [first, last] =
      cast<TileType>(tile.getType()).getMemoryLayout().offsetRange();
  int64_t base = 0;
  while (auto op = tile.getDefiningOp<TileViewOpInterface>()) {
    std::optional<View> view = llvm::expectedToOptional(op.getView());
    if (!view || !view->terms.empty())
      return std::nullopt;
    base += view->baseElements;
    tile = op.getViewedTile();
  }
  auto global = tile.getDefiningOp<GlobalOp>();
  if (!global || global.getIndex())
    return std::nullopt;
  base += int64_t(global.getOffset());
  return std::pair(base + first, base + last);
}

/// Blocks run in any order, so none may read what another writes.
llvm::Error checkApart(CopyOp copy) {
  if (bufferOf(copy.getSource()) != bufferOf(copy.getDestination()))
    return llvm::Error::success();
  auto from = footprintOf(copy.getSource()),
       to = footprintOf(copy.getDestination());
  if (!from || !to)
    return makeError("the source and the destination may overlap: they lie in "
                     "one buffer, at a run-time distance");
  if (from->second < to->first || to->second < from->first)
    return llvm::Error::success();
  return makeError("the source and the destination overlap: they span elements "
                   "{0} to {1}, and {2} to {3}, of one buffer",
                   from->first, from->second, to->first, to->second);
}

/// The copy that a kernel leaves to the planner, or null.
CopyOp wholeCopyOf(gpu::GPUFuncOp kernel) {
  if (!kernel.isKernel() || blockSizeOf(kernel) || gridSizeOf(kernel))
    return nullptr;
  CopyOp found;
  // Any other effect would be repeated by each block, or depend on the launch.
  for (Operation &op : kernel.front().without_terminator()) {
    if (!found && isa<CopyOp>(op))
      found = cast<CopyOp>(op);
    else if (!isMemoryEffectFree(&op) || op.getNumRegions() ||
             isa<gpu::GPUDialect>(op.getDialect()))
      return nullptr;
  }
  return kernel.getBody().hasOneBlock() ? found : nullptr;
}

LogicalResult planKernel(gpu::GPUFuncOp kernel, StringRef targetName) {
  CopyOp copy = wholeCopyOf(kernel);
  if (!copy)
    return success();
  llvm::Expected<Transfer> transfer = transferOf(copy, /*unstatedThreads=*/1);
  if (!transfer)
    return diagnose(copy, transfer.takeError());
  if (!leavesAllOpen(*transfer))
    return success();
  llvm::Expected<const Target &> target = targetOf(copy, targetName);
  if (!target)
    return diagnose(copy, target.takeError());
  llvm::Expected<PlannedCopy> plan = planCopy(*transfer, *target);
  if (!plan)
    return diagnose(copy, plan.takeError());
  if (failed(diagnose(copy, checkApart(copy))))
    return failure();
  replaceWithPlan(copy, *plan);
  return success();
}

struct PlanCopies : tf::impl::PlanCopiesPassBase<PlanCopies> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](gpu::GPUFuncOp kernel) {
      if (failed(planKernel(kernel, target)))
        signalPassFailure();
    });
  }
};

} // namespace
