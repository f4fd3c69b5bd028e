//===- Registration.cpp - What every tool and the plugin load -------------===//

#include "tf/Pipelines/Registration.h"

#include "tf/Conversion/Passes.h"
#include "tf/Dialect/Dialect.h"
#include "tf/Pipelines/LowerToNVVM.h"
#include "tf/Transforms/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <mutex>

using namespace mlir;

void tf::registerTileFerry(DialectRegistry &registry) {
  registry.insert<TileFerryDialect, affine::AffineDialect, arith::ArithDialect,
                  cf::ControlFlowDialect, DLTIDialect, func::FuncDialect,
                  gpu::GPUDialect, index::IndexDialect, LLVM::LLVMDialect,
                  math::MathDialect, memref::MemRefDialect, nvgpu::NVGPUDialect,
                  NVVM::NVVMDialect, scf::SCFDialect, ub::UBDialect,
                  vector::VectorDialect>();
  registerKernelConversions(registry);

  static std::once_flag once;
  std::call_once(once, [] {
    registerTransformsPasses();
    registerTileConversionPasses();
    PassPipelineRegistration<LowerToNVVMOptions>(
        "tf-lower-to-nvvm", "Assign threads, analyze copies and lower kernels",
        buildLowerToNVVMPipeline);
  });
}
