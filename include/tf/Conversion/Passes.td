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
    for. Each `gpu.launch_func` is updated as by `tf-update-launches`; a module
    that is launched with tensor maps is lowered to the `llvm` dialect for that.
    Upstream's `gpu-lower-to-nvvm-pipeline` accepts the result.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::gpu::GPUDialect",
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
    kernel keeps its launch shape as `tf.grid` and `tf.block`. An op that is left
    outside the `llvm` and `nvvm` dialects is an error.
  }];
}

def OutlineKernelsPass : Pass<"tf-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Move all GPU code into gpu.module ops";
  let description = [{
    Outlines each `gpu.launch` with upstream's pass, and gives each kernel
    argument the `tf.align` that all its launches promise. GPU code that is still
    outside a `gpu.module` is an error.
  }];
}

def UpdateLaunchesPass : Pass<"tf-update-launches", "::mlir::ModuleOp"> {
  let summary = "Give each gpu.launch_func what its lowered kernel needs";
  let description = [{
    A launch asks for the kernel's `tf.shared_bytes`. If the kernel is an
    `llvm.func`, the launch passes each buffer as one pointer, and builds the
    kernel's `tf.tensor_maps` through upstream's CUDA runtime library.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect"
  ];
}

#endif // TF_CONVERSION_PASSES_TD
