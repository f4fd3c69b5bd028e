//===- Passes.td - Passes that lower tiles and kernels --------------------===//

#ifndef TF_CONVERSION_PASSES_TD
#define TF_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertTilesToNVVMPass : Pass<"convert-tf-to-nvvm", "::mlir::ModuleOp"> {
  let summary = "Replace tiles and copies with gpu, nvvm and llvm ops";
  let description = [{
    Emits each copy's plan, and decides nothing itself: a copy with an open split
    is an error. Each `gpu.module` ends with one `#nvvm.target`, and each kernel
    with `tf.shared_bytes`, the dynamic shared memory that its launch must ask
    for. Upstream's `gpu-lower-to-nvvm-pipeline` accepts the result.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::NVVM::NVVMDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
  let options = [
    Option<"target", "target", "std::string", "",
           "The GPU, such as sm_90; by default the gpu.module's #nvvm.target">,
    Option<"scalar", "scalar", "bool", "false",
           "Move one element at a time with ld and st, as a reference">
  ];
}

def ConvertKernelsToLLVMPass
    : Pass<"tf-convert-kernels-to-llvm", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Lower what is left of each kernel with upstream's passes";
  let description = [{
    A `memref` argument becomes one pointer, and an `index` a 64-bit integer. A
    kernel keeps its launch shape as `tf.grid` and `tf.block`.
  }];
}

#endif // TF_CONVERSION_PASSES_TD
