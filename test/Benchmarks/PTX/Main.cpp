//===- Main.cpp - How fast PTX is walked ----------------------------------===//
//
// Run it from test/. Times are processor time, summed over all threads, and the
// least of several runs.
//
//===----------------------------------------------------------------------===//

#include "tf/PTX/Explain.h"

#include "llvm/Support/FormatVariadic.h"

#include <ctime>

using namespace tf::ptx;

constexpr int kRuns = 3;

static void measure(llvm::StringRef title, llvm::StringRef file,
                    const ExplainOptions &options) {
  llvm::ExitOnError check("error: ");
  double seconds = INFINITY;
  int64_t instructions = 0;
  for (int run = 0; run < kRuns; ++run) {
    std::clock_t start = std::clock();
    instructions = check(explainPath("Inputs/ptx/" + file.str(), options))
                       .warpInstructions;
    seconds = std::min(seconds, double(std::clock() - start) / CLOCKS_PER_SEC);
  }
  llvm::outs() << llvm::formatv(
      "{0,-42} {1,6:f3} s {2,10} warp instructions {3,6:f1} million/s\n", title,
      seconds, instructions, instructions / seconds / 1e6);
}

int main() {
  ExplainOptions gemm{.grid = Dim3{8192 / 128, 17408 / 128},
                      .arguments = "ptr,ptr,ptr,17408,5120,ptr,ptr"};
  measure("Triton GEMM 8192x17408x5120, sampled", "triton_matmul_wgmma.ptx",
          gemm);
  gemm.grid = Dim3{16, 32};
  gemm.wholeGrid = true;
  measure("the same, 512 whole blocks", "triton_matmul_wgmma.ptx", gemm);
  measure("tiled SGEMM, 1024 cubed", "sgemm_tiled.ptx",
          {.grid = Dim3{32, 32},
           .block = Dim3{32, 32},
           .arguments = "ptr,ptr,ptr,1024",
           .wholeGrid = true});
  measure("divergent reduction", "reduce_interleaved.ptx",
          {.grid = Dim3{16384},
           .block = Dim3{256},
           .arguments = "ptr,ptr,4194304",
           .wholeGrid = true});
  measure("Triton add, masked", "triton_add_odd.ptx",
          {.grid = Dim3{32768},
           .arguments = "ptr,ptr,ptr,33554431,ptr,ptr",
           .wholeGrid = true});
}
