//===- OutlineKernels.cpp - Moving all GPU code into gpu.module ops -------===//

#include "tf/Conversion/Passes.h"

#include "tf/Analysis/Launches.h"

#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace tf {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "tf/Conversion/Passes.h.inc"
} // namespace tf

using namespace mlir;
using namespace tf;

namespace {

OpPassManager upstreamPipeline() {
  OpPassManager passes(ModuleOp::getOperationName());
  // A tensor map needs its constant strides to stay constants.
  passes.addPass(createGpuLaunchSinkIndexComputationsPass());
  passes.addPass(createGpuKernelOutliningPass());
  return passes;
}

LogicalResult checkHostCode(ModuleOp root) {
  auto check = [](Operation *op) -> WalkResult {
    if (isa<gpu::GPUModuleOp>(op))
      return WalkResult::skip();
    if (!isa<FunctionOpInterface>(op))
      return WalkResult::advance();
    if (Operation *stray = findThreadOp(op))
      return stray->emitOpError("runs on the GPU, so it can be lowered only "
                                "inside a gpu.module or a gpu.launch");
    return WalkResult::skip();
  };
  return failure(root.walk<WalkOrder::PreOrder>(check).wasInterrupted());
}

struct OutlineKernels : tf::impl::OutlineKernelsPassBase<OutlineKernels> {
  void getDependentDialects(DialectRegistry &registry) const override {
    upstreamPipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp root = getOperation();
    bool hasLaunch =
        root.walk([](gpu::LaunchOp) { return WalkResult::interrupt(); })
            .wasInterrupted();
    OpPassManager passes = upstreamPipeline();
    if ((hasLaunch && failed(runPipeline(passes, root))) ||
        failed(inheritAlignments(root)) || failed(checkHostCode(root)))
      signalPassFailure();
  }
};

} // namespace
