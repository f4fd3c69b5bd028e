//===- ConvertKernelsToLLVM.cpp - Upstream's lowering, with our ABI -------===//

#include "tf/Conversion/Passes.h"

#include "Expansions.h"
#include "tf/Dialect/Dialect.h"
#include "tf/Target/TmaRules.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/NVGPUToNVVM/NVGPUToNVVM.h"
#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Pass/PassManager.h"

namespace tf {
#define GEN_PASS_DEF_CONVERTKERNELSTOLLVMPASS
#include "tf/Conversion/Passes.h.inc"
} // namespace tf

using namespace mlir;
using namespace tf;

namespace {

/// Upstream passes only static memrefs as bare pointers. An outermost extent
/// that nothing reads can be any number.
LogicalResult dropOutermostExtent(BlockArgument argument) {
  auto type = dyn_cast<MemRefType>(argument.getType());
  if (!type || type.hasStaticShape())
    return success();
  auto readsExtent = [](Operation *user) {
    return !isa<memref::ExtractAlignedPointerAsIndexOp, memref::LoadOp,
                memref::StoreOp, memref::AtomicRMWOp,
                memref::GenericAtomicRMWOp>(user);
  };
  if (type.getNumDynamicDims() > 1 || !type.isDynamicDim(0) ||
      llvm::any_of(argument.getUsers(), readsExtent))
    return emitError(argument.getLoc())
           << "a buffer is passed as one pointer, so " << type
           << " may have a '?' only as its first extent, and only tf.global, "
              "memref.load, memref.store and atomics may use it";
  SmallVector<int64_t> shape(type.getShape());
  shape[0] = INT32_MAX;
  argument.setType(type.clone(shape));
  return success();
}

LogicalResult prepareKernel(gpu::GPUFuncOp kernel) {
  for (BlockArgument argument :
       kernel.getArguments().take_front(kernel.getNumArguments())) {
    if (failed(dropOutermostExtent(argument)))
      return failure();
    // Alignment stays out of the arguments, or later stages would join
    // accesses.
    for (StringRef name :
         {TileFerryDialect::kAlignAttrName, TileFerryDialect::kNameAttrName})
      kernel.removeArgAttr(argument.getArgNumber(), name);
  }
  kernel.setFunctionType(FunctionType::get(
      kernel.getContext(),
      ValueRange(kernel.getArguments().take_front(kernel.getNumArguments())),
      {}));
  if (auto grid = kernel.getKnownGridSizeAttr())
    kernel->setAttr(TileFerryDialect::kGridAttrName, grid);
  if (auto block = kernel.getKnownBlockSizeAttr())
    kernel->setAttr(TileFerryDialect::kBlockAttrName, block);
  return success();
}

/// A split is right for one block shape only, so the driver must refuse others.
void requireBlockShape(LLVM::LLVMFuncOp kernel) {
  if (Attribute block = kernel->getAttr(TileFerryDialect::kBlockAttrName)) {
    kernel->removeAttr(NVVM::NVVMDialect::getMaxntidAttrName());
    kernel->setAttr(NVVM::NVVMDialect::getReqntidAttrName(), block);
  }
}

/// Passes each map by value, to be read where the launch put it. Only an
/// llvm.func keeps these marks.
void pinTensorMaps(LLVM::LLVMFuncOp kernel) {
  auto maps =
      kernel->getAttrOfType<ArrayAttr>(TileFerryDialect::kTensorMapsAttrName);
  Builder builder(kernel.getContext());
  for (unsigned back = 1; maps && back <= maps.size(); ++back)
    kernel.setArgAttrs(kernel.getNumArguments() - back,
                       {{LLVM::LLVMDialect::getByValAttrName(),
                         TypeAttr::get(LLVM::LLVMArrayType::get(
                             builder.getI8Type(), tma::kMapBytes))},
                        {LLVM::LLVMDialect::getAlignAttrName(),
                         builder.getI64IntegerAttr(tma::kMapAlignBytes)},
                        {NVVM::NVVMDialect::getGridConstantAttrName(),
                         builder.getUnitAttr()}});
}

/// The upstream passes that a kernel with ops of these dialects needs.
OpPassManager upstreamPipeline(function_ref<bool(StringRef)> uses) {
  OpPassManager passes(gpu::GPUModuleOp::getOperationName());
  if (uses("nvgpu"))
    passes.addPass(createConvertNVGPUToNVVMPass());
  if (uses("vector"))
    passes.addPass(createConvertVectorToSCFPass(
        VectorTransferToSCFOptions().enableFullUnroll()));
  if (uses("memref"))
    passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(createSCFToControlFlowPass());
  if (uses("vector"))
    passes.addPass(createConvertVectorToLLVMPass());
  ConvertGpuOpsToNVVMOpsOptions options;
  options.useBarePtrCallConv = true;
  passes.addPass(createConvertGpuOpsToNVVMOps(options));
  // These are the math ops that libdevice has no function for.
  if (uses("math"))
    passes.addPass(createConvertMathToLLVMPass());
  passes.addPass(createConvertNVVMToLLVMPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
  return passes;
}

LogicalResult checkAllLowered(gpu::GPUModuleOp module) {
  Operation *left = nullptr;
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa_and_present<LLVM::LLVMDialect, NVVM::NVVMDialect>(op->getDialect()))
      return WalkResult::advance();
    // A cast is most often left only because its user is.
    if (isa<UnrealizedConversionCastOp>(op)) {
      left = left ? left : op;
      return WalkResult::advance();
    }
    left = op;
    return WalkResult::interrupt();
  });
  if (!left)
    return success();
  return emitError(left->getLoc())
         << "'" << left->getName() << "' of type "
         << FunctionType::get(module.getContext(), left->getOperandTypes(),
                              left->getResultTypes())
         << " has no lowering to PTX; rewrite it with other ops first";
}

struct ConvertKernelsToLLVM
    : tf::impl::ConvertKernelsToLLVMPassBase<ConvertKernelsToLLVM> {
  void getDependentDialects(DialectRegistry &registry) const override {
    upstreamPipeline([](StringRef) {
      return true;
    }).getDependentDialects(registry);
    registry
        .insert<arith::ArithDialect, math::MathDialect, memref::MemRefDialect,
                scf::SCFDialect, ub::UBDialect, vector::VectorDialect>();
  }

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    for (auto function : module.getOps<gpu::GPUFuncOp>())
      if (function.isKernel() && failed(prepareKernel(function)))
        return signalPassFailure();

    if (failed(expandOps(module)))
      return signalPassFailure();

    llvm::SmallDenseSet<StringRef> dialects;
    module.walk([&](Operation *op) {
      if (!isa<memref::ExtractAlignedPointerAsIndexOp>(op))
        dialects.insert(op->getName().getDialectNamespace());
    });
    OpPassManager passes = upstreamPipeline(
        [&](StringRef name) { return dialects.contains(name); });
    if (failed(runPipeline(passes, module)) || failed(checkAllLowered(module)))
      return signalPassFailure();
    llvm::for_each(module.getOps<LLVM::LLVMFuncOp>(), requireBlockShape);
    llvm::for_each(module.getOps<LLVM::LLVMFuncOp>(), pinTensorMaps);
  }
};

} // namespace

void tf::registerKernelConversions(DialectRegistry &registry) {
  arith::registerConvertArithToLLVMInterface(registry);
  cf::registerConvertControlFlowToLLVMInterface(registry);
  index::registerConvertIndexToLLVMInterface(registry);
  ub::registerConvertUBToLLVMInterface(registry);
  vector::registerConvertVectorToLLVMInterface(registry);
  registerConvertFuncToLLVMInterface(registry);
  registerConvertMathToLLVMInterface(registry);
  registerConvertMemRefToLLVMInterface(registry);
  registerConvertNVVMToLLVMInterface(registry);
}
