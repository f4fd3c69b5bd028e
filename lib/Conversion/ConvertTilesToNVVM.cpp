//===- ConvertTilesToNVVM.cpp - The pass that removes the dialect ---------===//

#include "tf/Conversion/Passes.h"

#include "Elements.h"
#include "Patterns.h"
#include "Preconditions.h"
#include "Tma.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Dialect/Dialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/Transforms/StructuralTypeConversions.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tf {
#define GEN_PASS_DEF_CONVERTTILESTONVVMPASS
#include "tf/Conversion/Passes.h.inc"
} // namespace tf

using namespace mlir;
using namespace tf;

namespace {

/// Makes the module name the one target that its copies are planned for.
LogicalResult settleTarget(gpu::GPUModuleOp module, StringRef spelling) {
  llvm::Expected<const Target &> target = targetOf(module, spelling);
  if (!target)
    return diagnose(module, target.takeError());
  if (declaredChipsOf(module) != SmallVector<StringRef, 1>{target->name})
    module.setTargetsAttr(ArrayAttr::get(
        module.getContext(),
        NVVM::NVVMTargetAttr::get(
            module.getContext(), /*optLevel=*/3, "nvptx64-nvidia-cuda",
            target->name, "+ptx" + std::to_string(target->ptxVersion))));
  return success();
}

struct ConvertTilesToNVVM
    : tf::impl::ConvertTilesToNVVMPassBase<ConvertTilesToNVVM> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp root = getOperation();
    if (root.walk([&](gpu::GPUModuleOp module) {
              return WalkResult(settleTarget(module, target));
            })
            .wasInterrupted() ||
        failed(checkLoweringPreconditions(root)))
      return signalPassFailure();

    TmaLowering tma;
    if (!scalar && failed(tma.prepare(root)))
      return signalPassFailure();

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
    populateTileToNVVMPatterns(converter, patterns, scalar);
    populateTmaPatterns(converter, patterns, tma);
    scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                         legal);
    cf::populateCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       legal);
    populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns,
                                                                   converter);
    populateCallOpTypeConversionPattern(patterns, converter);
    populateReturnOpTypeConversionPattern(patterns, converter);
    if (failed(applyPartialConversion(root, legal, std::move(patterns))) ||
        failed(checkDynamicSharedMemory(root)))
      signalPassFailure();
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
  populateCopyPatterns(converter, patterns, scalar);
  populateExchangePatterns(converter, patterns);
}
