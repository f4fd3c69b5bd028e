//===- Main.cpp - How long the search for a shared layout takes -----------===//

#include "Repair/RandomBuffers.h"

#include "tf/Repair/Changes.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

#include <ctime>

using namespace tf;

int main() {
  constexpr unsigned kBuffers = 100;
  for (auto [rows, columns, copies] :
       {std::tuple(64, 64, 2), {128, 64, 2}, {128, 64, 4}, {128, 256, 2}}) {
    std::vector<double> times;
    for (unsigned seed = 0; seed < kBuffers; ++seed) {
      std::mt19937 dice(seed);
      CopyProgram program =
          test::randomBuffer(dice, {rows, columns}, columns + seed % 2 * 8,
                             8 << seed % 3, 256, copies);
      std::clock_t start = std::clock();
      changeSharedLayout(program, program.buffers.front());
      times.push_back(1e3 * double(std::clock() - start) / CLOCKS_PER_SEC);
    }
    llvm::sort(times);
    llvm::outs() << llvm::formatv(
        "{0}x{1}, {2} copies: median {3:f2} ms, most {4:f2} ms\n", rows,
        columns, copies, times[kBuffers / 2], times.back());
  }
}
