//===- LowerToNVVM.cpp - From kernels with tiles to the LLVM dialect ------===//

#include "tf/Pipelines/LowerToNVVM.h"

#include "tf/Conversion/Passes.h"
#include "tf/Transforms/Passes.h"

void tf::buildLowerToNVVMPipeline(mlir::OpPassManager &passes,
                                  const LowerToNVVMOptions &options) {
  passes.addPass(createPlanCopiesPass({.target = options.target}));
  passes.addPass(createAssignThreadsPass({.target = options.target}));
  if (!options.scalar)
    passes.addPass(
        createAnalyzeTransferEfficiencyPass({.target = options.target,
                                             .report = options.report,
                                             .reportFile = options.reportFile,
                                             .remarks = options.remarks}));
  passes.addPass(createOutlineKernelsPass());
  passes.addPass(
      createConvertTilesToNVVMPass({options.target, options.scalar}));
  passes.addNestedPass<mlir::gpu::GPUModuleOp>(
      createConvertKernelsToLLVMPass());
  passes.addPass(createUpdateLaunchesPass());
}
