//===- Main.cpp - The time to analyze, beside the time to parse -----------===//
//
// Prints the least processor time of several runs on one thread, beside the
// time to parse and verify the same file: for 10,000 different copies in a grid
// of one block and in a huge one, and for files of upstream ops in two sizes.
//
//===----------------------------------------------------------------------===//

#include "UpstreamKernels.h"
#include "tf/Pipelines/Registration.h"
#include "tf/Transforms/Passes.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FormatVariadic.h"

#include <ctime>
#include <random>

using namespace mlir;
using llvm::formatv;

constexpr int kCopies = 10000;
constexpr int kThreads = 128;
constexpr int kRuns = 3;

/// A kernel with one copy. Each number gives another global pitch, and one in
/// eight is odd.
static std::string makeKernel(int number, int64_t blocks,
                              std::mt19937 &random) {
  const char *element = std::array{"f32", "bf16", "i8"}[random() % 3];
  int rows = 32 << random() % 3, columns = 32 << random() % 3;
  auto tile = [&](StringRef rest) -> std::string {
    return formatv("!tf.tile<{0}x{1}x{2}, {3}>", rows, columns, element, rest);
  };
  auto memory = [&](StringRef space, StringRef swizzle, int pitch) {
    return tile(formatv("{0}, #tf.layout<{1}({2},{3}):({4},1)>, align = 128",
                        space, swizzle, rows, columns, pitch)
                    .str());
  };
  std::string global =
      memory("global", "", columns + 16 * number + (random() % 8 == 0));
  std::string shared = random() % 2
                           ? memory("shared", "Sw<3,3,3> o ", columns)
                           : memory("shared", "", columns + 8 * (random() % 2));
  int values = 1 << random() % 4, lanesInRow = 32 / values;
  int tilerRows = kThreads / lanesInRow;
  std::string shard =
      formatv("#tf.shard<(({0},{1}),{2}):(({3},1),{1}) tiler ({1},32)>",
              lanesInRow, tilerRows, values, values * tilerRows);
  std::string registers = tile("register, " + shard);

  std::array<std::string, 4> copies = {
      formatv("tf.async_copy %g to %s : {0}, {1}", global, shared),
      formatv("tf.copy %s to %g split({2}) : {1}, {0}", global, shared, shard),
      formatv("%0 = tf.load %g : {0} -> {1}", global, registers),
      formatv("tf.store %r to %g : {1}, {0}", global, registers)};
  return formatv("gpu.func @k{0}(%g: {1}, %s: {2}, %r: {3}) kernel attributes "
                 "{{known_block_size = array<i32: {4}, 1, 1>, known_grid_size "
                 "= array<i32: {5}, 1, 1>} {{\n{6}\ngpu.return\n}\n",
                 number, global, shared, registers, kThreads, blocks,
                 copies[number % copies.size()]);
}

static std::string makeModule(int64_t blocks) {
  std::mt19937 random(1);
  std::string text = "gpu.module @kernels {\n";
  for (int number = 0; number < kCopies; ++number)
    text += makeKernel(number, blocks, random);
  return text + "}\n";
}

/// Lowers `leastSeconds` to the time that `work` takes.
static bool timed(double &leastSeconds, function_ref<bool()> work) {
  std::clock_t start = std::clock();
  bool succeeded = work();
  leastSeconds =
      std::min(leastSeconds, double(std::clock() - start) / CLOCKS_PER_SEC);
  return succeeded;
}

static bool measure(const DialectRegistry &registry, StringRef title,
                    const std::string &text) {
  double parseSeconds = INFINITY, analyzeSeconds = INFINITY;
  for (int run = 0; run < kRuns; ++run) {
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    OwningOpRef<ModuleOp> module;
    PassManager passes(&context);
    passes.enableVerifier(false);
    passes.addPass(tf::createAnalyzeTransferEfficiencyPass());
    auto parse = [&] {
      module = parseSourceString<ModuleOp>(text, &context);
      return bool(module);
    };
    if (!timed(parseSeconds, parse) ||
        !timed(analyzeSeconds, [&] { return succeeded(passes.run(*module)); }))
      return false;
  }
  llvm::outs() << formatv(
      "{0,-52} parse {1:f3} s, analyze {2:f3} s, ratio {3:f2}\n", title,
      parseSeconds, analyzeSeconds, analyzeSeconds / parseSeconds);
  return true;
}

int main() {
  DialectRegistry registry;
  tf::registerTileFerry(registry);
  bool succeeded = true;
  for (int64_t blocks : {1, 1 << 30})
    succeeded &= measure(
        registry, formatv("{0} copies, grid of {1}", kCopies, blocks).str(),
        makeModule(blocks));
  for (int ops : {10000, 100000}) {
    auto time = [&](StringRef kind, int steps, int pitches) {
      succeeded &=
          measure(registry, formatv("{0} upstream ops, {1}", ops, kind).str(),
                  tf::makeUpstreamModule(ops, steps, pitches));
    };
    time("one kernel", ops / 10 - 1, 1);
    time("kernels with 16 pitches", 4, 16);
    time("a pitch for each kernel", 4, ops);
  }
  return succeeded ? 0 : 1;
}
