//===- Expansions.cpp - Ops that upstream's passes do not take to NVVM ----===//

#include "Expansions.h"

#include "tf/Analysis/MemoryOps.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Dialect/Diagnostics.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace tf;

/// Upstream would lower these to code that is wrong, or that no GPU links.
static LogicalResult checkExpanded(Operation *op) {
  if (isa<gpu::AllReduceOp>(op))
    return op->emitOpError(
        "can be lowered only if it is 'uniform', or all threads of a kernel's "
        "block reach it, and if its region has one block");
  if (isa<memref::AllocOp, memref::AllocaOp>(op) &&
      memorySpaceOf(op->getResult(0)) == MemorySpace::Shared)
    return op->emitOpError("needs a static shape and no layout in shared "
                           "memory; use gpu.dynamic_shared_memory");
  return success();
}

LogicalResult tf::expandOps(gpu::GPUModuleOp module) {
  // Most ops of a lowered copy are llvm ops, which need not be visited.
  SmallVector<Operation *> ops;
  module.getBody()->walk([&](Operation *op) {
    if (isa<LLVM::AtomicRMWOp>(op) ||
        (isa_and_present<arith::ArithDialect, gpu::GPUDialect,
                         math::MathDialect, memref::MemRefDialect,
                         vector::VectorDialect>(op->getDialect()) &&
         !isa<SymbolOpInterface>(op)))
      ops.push_back(op);
  });
  if (ops.empty())
    return success();
  llvm::Expected<const Target &> target = targetOf(module);
  if (!target)
    return diagnose(module, target.takeError());

  markUniformWarpOps(module);
  RewritePatternSet patterns(module.getContext());
  populateWarpExpansions(patterns);
  populateArithmeticExpansions(patterns, *target);
  populateMemoryExpansions(patterns);
  arith::populateExpandF8E8M0Patterns(patterns);
  arith::populateExpandScalingExtTruncPatterns(patterns);
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  vector::populateVectorMultiReductionLoweringPatterns(
      patterns, vector::VectorMultiReductionLowering::InnerReduction);
  vector::populateVectorScanLoweringPatterns(patterns);
  // What is not expanded is reported, here or after upstream's passes.
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().enableConstantCSE(false).setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
  return failure(
      module.walk([](Operation *op) { return WalkResult(checkExpanded(op)); })
          .wasInterrupted());
}
