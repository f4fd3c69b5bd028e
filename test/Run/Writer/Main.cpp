//===- Main.cpp - Writes the property tests' kernels to a folder ----------===//

#include "RandomKernel.h"

#include "tf/Support/OutputFile.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;
namespace cl = llvm::cl;

namespace {

cl::opt<std::string> folder(cl::Positional, cl::Required, cl::desc("FOLDER"));
cl::opt<unsigned> count("count", cl::init(200), cl::desc("Random kernels"));
cl::opt<unsigned> first("first", cl::desc("The seed of the first"));
cl::opt<std::string> targetName("target",
                                cl::desc("For all; by default, each its own"));
cl::opt<unsigned>
    exchanges("exchanges",
              cl::desc("Also N kernels that convert register layouts"));
cl::opt<unsigned>
    edges("edges",
          cl::desc("Also N kernels with run-time extents or picked rows"));
cl::opt<unsigned> tma("tma", cl::desc("Also N kernels that copy by TMA"));
cl::opt<unsigned> runs("runs", cl::desc("Also runs of 1 to N floats a thread, "
                                        "from bases aligned to 256 B and 4 B"));

} // namespace

int main(int argc, char **argv) {
  cl::ParseCommandLineOptions(argc, argv,
                              "Writes kernels for tf-run --arg=arg0=1\n");
  llvm::ExitOnError check("tf-random-kernels: error: ");
  const Target *target =
      targetName.empty() ? nullptr : &check(lookupTarget(targetName));
  check(llvm::errorCodeToError(llvm::sys::fs::create_directories(folder)));
  auto write = [&](const std::string &name, const std::string &text) {
    check(writeOutputFile(folder + "/" + name + ".mlir",
                          [&](llvm::raw_ostream &os) { os << text; }));
  };

  for (uint64_t seed = first; seed < uint64_t(first) + count; ++seed) {
    std::string name = "random_" + std::to_string(seed);
    write(name, test::randomKernel(seed, name, target));
  }
  const Target &fixed = target ? *target : defaultTarget();
  if (tma && !fixed.hasBulkCopy)
    check(llvm::createStringError(fixed.name + " has no TMA"));
  auto writeAll = [&](const char *kind, uint64_t kernels, auto generate) {
    for (uint64_t seed = first; seed < first + kernels; ++seed) {
      std::string name = kind + std::to_string(seed);
      write(name, generate(seed, name, fixed));
    }
  };
  writeAll("edge_", edges, test::randomEdgeKernel);
  writeAll("exchange_", exchanges, test::randomExchangeKernel);
  writeAll("tma_", tma, test::randomTmaKernel);
  for (unsigned run = 1; run <= runs; ++run) {
    for (int alignBytes : {256, 4}) {
      std::string name = llvm::formatv("run_{0}_align_{1}", run, alignBytes);
      write(name, test::kernelOfRuns(run, alignBytes, name, fixed));
    }
  }
}
