//===- Main.cpp - How long the search for a shared layout takes -----------===//
//
// RepairBenchmark [FIRST-SEED]
//
//===----------------------------------------------------------------------===//

#include "Repair/RandomBuffers.h"

#include "tf/Repair/Changes.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

#include <ctime>

using namespace tf;

int main(int argc, char **argv) {
  constexpr unsigned kBuffers = 100, kRuns = 3;
  unsigned first = 0;
  if (argc > 2 ||
      (argc == 2 && llvm::StringRef(argv[1]).getAsInteger(10, first))) {
    llvm::errs() << "error: the only argument is the first seed\n";
    return 1;
  }
  for (auto [rows, columns, copies] : {std::tuple(64, 64, 2),
                                       {128, 256, 2},
                                       {128, 64, 4},
                                       {128, 256, 4},
                                       {128, 64, 8}}) {
    std::vector<double> times;
    double saving = 0;
    for (unsigned seed = first; seed - first < kBuffers; ++seed) {
      std::mt19937 dice(seed);
      CopyProgram program =
          test::randomBuffer(dice, {rows, columns}, columns + seed % 2 * 8,
                             8 << seed % 3, 256, copies);
      std::vector<Change> changes;
      double &fastest = times.emplace_back(HUGE_VAL);
      for (unsigned run = 0; run < kRuns; ++run) {
        std::clock_t start = std::clock();
        changes = changeSharedLayout(program, program.buffers.front());
        fastest = std::min(fastest,
                           1e3 * double(std::clock() - start) / CLOCKS_PER_SEC);
      }
      saving += changes.empty() ? 0 : changes.front().saving;
    }
    llvm::sort(times);
    llvm::outs() << llvm::formatv("{0}x{1}, {2} copies: median {3:f2} ms, most "
                                  "{4:f2} ms; {5:f1} wavefronts saved in all\n",
                                  rows, columns, copies, times[kBuffers / 2],
                                  times.back(), saving);
  }
}
