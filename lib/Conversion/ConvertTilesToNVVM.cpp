//===- ConvertTilesToNVVM.cpp - The pass that removes the dialect ---------===//

#include "tf/Conversion/Passes.h"

#include "Atoms/Tma.h"
#include "Elements.h"
#include "Patterns.h"
#include "Preconditions.h"
#include "Upstream/HostLaunches.h"
#include "tf/Analysis/Launches.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Dialect/Dialect.h"
#include "tf/Translate/PtxVersion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/ControlFlow/Transforms/StructuralTypeConversions.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"

namespace tf {
#define GEN_PASS_DEF_CONVERTTILESTONVVMPASS
#include "tf/Conversion/Passes.h.inc"
} // namespace tf

using namespace mlir;
using namespace tf;

namespace {

void nameTarget(gpu::GPUModuleOp module, const Target &target) {
  module.setTargetsAttr(ArrayAttr::get(
      module.getContext(),
      NVVM::NVVMTargetAttr::get(
          module.getContext(), /*optLevel=*/3, "nvptx64-nvidia-cuda",
          target.name,
          "+ptx" + std::to_string(oldestPtxVersion(module, target)))));
}

OpPassManager kernelPipeline() {
  OpPassManager passes(gpu::GPUModuleOp::getOperationName());
  passes.addPass(createConvertKernelsToLLVMPass());
  return passes;
}

struct ConvertTilesToNVVM
    : tf::impl::ConvertTilesToNVVMPassBase<ConvertTilesToNVVM> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    kernelPipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp root = getOperation();
    // Each module comes to name the one target that its copies are planned for.
    SmallVector<std::pair<gpu::GPUModuleOp, const Target *>> retargeted;
    WalkResult walk = root.walk([&](gpu::GPUModuleOp module) -> WalkResult {
      llvm::Expected<const Target &> chosen = targetOf(module, target);
      if (!chosen)
        return diagnose(module, chosen.takeError());
      if (declaredChipsOf(module) != SmallVector<StringRef, 1>{chosen->name}) {
        retargeted.emplace_back(module, &*chosen);
        nameTarget(module, *chosen);
      }
      return success();
    });
    if (walk.wasInterrupted() || failed(inheritAlignments(root)) ||
        failed(checkLoweringPreconditions(root)) || failed(convertTiles(root)))
      return signalPassFailure();
    // The instructions that were emitted may need a newer version of PTX.
    for (auto [module, chosen] : retargeted)
      nameTarget(module, *chosen);

    // Only an llvm.func can take a tensor map by value.
    OpPassManager passes = kernelPipeline();
    for (gpu::GPUModuleOp module : modulesLaunchedWithTensorMaps(root))
      if (failed(runPipeline(passes, module)))
        return signalPassFailure();
    if (failed(updateLaunches(root)))
      signalPassFailure();
  }

  LogicalResult convertTiles(ModuleOp root) {
    TmaLowering tma;
    if (!scalar && failed(tma.prepare(root)))
      return failure();

    TypeConverter converter;
    converter.addConversion([](Type type) { return type; });
    populateTileTypeConversions(converter);
    ConversionTarget legal(getContext());
    legal.addIllegalDialect<TileFerryDialect>();
    legal.markUnknownOpDynamicallyLegal([&](Operation *op) {
      auto function = dyn_cast<func::FuncOp>(op);
      return converter.isLegal(op) &&
             (!function ||
              converter.isSignatureLegal(function.getFunctionType()));
    });
    RewritePatternSet patterns(&getContext());
    populateTilePatterns(converter, patterns);
    populateCopyPatterns(converter, patterns, scalar, &tma);
    scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                         legal);
    cf::populateCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       legal);
    populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns,
                                                                   converter);
    populateCallOpTypeConversionPattern(patterns, converter);
    populateReturnOpTypeConversionPattern(patterns, converter);
    if (failed(applyPartialConversion(root, legal, std::move(patterns))))
      return failure();
    return checkDynamicSharedMemory(root);
  }
};

} // namespace

void tf::populateTileTypeConversions(TypeConverter &converter) {
  converter.addConversion([](TileType tile, SmallVectorImpl<Type> &types) {
    MLIRContext *context = tile.getContext();
    if (!tile.inMemory()) {
      int64_t bits =
          tile.getThreadVectorType().getNumElements() * tile.getElementBits();
      types.push_back(VectorType::get(llvm::divideCeil(bits, kWordBits),
                                      IntegerType::get(context, kWordBits)));
      return success();
    }
    types.push_back(LLVM::LLVMPointerType::get(
        context, unsigned(tile.getSpace() == TileSpace::Global
                              ? NVVM::NVVMMemorySpace::Global
                              : NVVM::NVVMMemorySpace::Shared)));
    types.append(1 + runTimeEntries(tile.getMemoryLayout().layout).size(),
                 IntegerType::get(context, 64));
    return success();
  });
}

void tf::populateTileToNVVMPatterns(const TypeConverter &converter,
                                    RewritePatternSet &patterns, bool scalar) {
  populateTilePatterns(converter, patterns);
  populateCopyPatterns(converter, patterns, scalar, /*tma=*/nullptr);
}
