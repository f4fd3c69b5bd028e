//===- UpstreamKernels.h - Kernels of upstream ops to time ----------------===//

#ifndef TF_TEST_BENCHMARKS_ANALYSIS_UPSTREAMKERNELS_H
#define TF_TEST_BENCHMARKS_ANALYSIS_UPSTREAMKERNELS_H

#include "llvm/Support/FormatVariadic.h"

namespace tf {

/// About `ops` ops, in kernels of `steps` steps. A step loads from a row of a
/// matrix, stores to a swizzled tile, loads from that and stores a column.
/// `pitches` kernels go by before one has the same matrix again.
inline std::string makeUpstreamModule(int ops, int steps, int pitches) {
  constexpr int kOpsInKernel = 8, kOpsInStep = 10;
  std::string text = R"(
    !tile = memref<32x32xf32, #gpu.address_space<workgroup>>
    gpu.module @kernels {)";
  for (int kernel = 0; kernel < ops / (kOpsInKernel + steps * kOpsInStep);
       ++kernel) {
    std::string matrix =
        llvm::formatv("memref<?x{0}xf32>", 1024 + kernel % pitches);
    text += llvm::formatv(R"(
      gpu.func @k{0}(%buffer: {1}) workgroup(%tile: !tile) kernel
          attributes {{known_block_size = array<i32: 32, 8, 1>} {{
        %matrix = memref.assume_alignment %buffer, 256 : {1}
        %x = gpu.thread_id x
        %y = gpu.thread_id y
        %block = gpu.block_id x
        %c32 = arith.constant 32 : index
        %first = arith.muli %block, %c32 : index)",
                          kernel, matrix);
    for (int step = 0; step < steps; ++step)
      text += llvm::formatv(R"(
        %c{0}_ = arith.constant {0} : index
        %down{0} = arith.addi %y, %c{0}_ : index
        %row{0} = arith.addi %first, %down{0} : index
        %in{0} = memref.load %matrix[%row{0}, %x] : {1}
        %r{0} = arith.remui %down{0}, %c32 : index
        %s{0} = arith.xori %x, %r{0} : index
        memref.store %in{0}, %tile[%r{0}, %s{0}] : !tile
        %out{0} = memref.load %tile[%x, %s{0}] : !tile
        %twice{0} = arith.addf %out{0}, %out{0} : f32
        memref.store %twice{0}, %matrix[%x, %row{0}] : {1})",
                            step, matrix);
    text += "\ngpu.return\n}";
  }
  return text + "}\n";
}

} // namespace tf

#endif // TF_TEST_BENCHMARKS_ANALYSIS_UPSTREAMKERNELS_H
