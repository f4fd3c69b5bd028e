//===- LoweredCopiesTest.cpp - Random copies, lowered and run -------------===//
//
// TF_FIRST_SEED and TF_SEEDS pick other kernels, and tf-random-kernels writes
// the kernel of a seed to a file.
//
//===----------------------------------------------------------------------===//

#include "RandomKernel.h"
#include "Run/Harness.h"

#include "tf/Support/OutputFile.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <set>

using namespace tf;
using namespace tf::test;

namespace {

/// Each target in turn.
const Target &targetFor(uint64_t seed, bool withTma = false) {
  llvm::ArrayRef<Target> targets = allTargets().drop_while(
      [&](const Target &target) { return withTma && !target.hasBulkCopy; });
  return targets[seed % targets.size()];
}

/// What the instructions of each copy did, by their lines.
std::vector<Figures> countByCopy(const ptx::Execution &execution,
                                 llvm::ArrayRef<TransferResult> transfers) {
  std::vector<Figures> sums(transfers.size());
  for (const ptx::InstructionCounts &instruction : execution.instructions) {
    const auto *copy = llvm::find_if(transfers, [&](const TransferResult &t) {
      return t.location.line == instruction.location.line;
    });
    if (copy == transfers.end()) {
      ADD_FAILURE() << instruction.opcode << " belongs to no copy";
      continue;
    }
    // LLVM folds a store's widening into the load before it, line and all.
    auto cannotLoad = [&](const TransferResult &t) {
      bool isShared = instruction.figures[Traffic::SharedLoad].has_value();
      return t.sourceBuffer.empty() &&
             !(isShared && t.exchange && t.exchange->scratchBytes);
    };
    while (instruction.opcode.starts_with("ld") && cannotLoad(*copy))
      --copy;
    for (auto [sum, side] : llvm::zip(sums[copy - transfers.begin()].sides,
                                      instruction.figures.sides))
      if (side)
        (sum ? *sum : sum.emplace(SideFigures())).total += side->total;
  }
  return sums;
}

Counts countsOf(const Figures &figures, Traffic traffic) {
  return figures[traffic].value_or(SideFigures()).total;
}

std::string describe(const Counts &counts) {
  return llvm::formatv("{0} requests, {1} sectors, {2} fetched, {3} B useful, "
                       "{4} wavefronts, {5} ideal",
                       counts.requests, counts.sectors, counts.fetchedSectors,
                       counts.usefulBytes, counts.wavefronts,
                       counts.idealWavefronts);
}

/// Sectors or wavefronts. A run-time check may pick cp.async or a store.
int64_t costOf(const Figures &figures, Traffic traffic) {
  Counts counts = countsOf(figures, traffic);
  if (traffic == Traffic::SharedStore)
    counts += countsOf(figures, Traffic::AsyncSharedStore);
  return counts.sectors + counts.wavefronts;
}

void expectCounts(const TransferResult &transfer, const Figures &counted) {
  SCOPED_TRACE("the copy at line " + std::to_string(transfer.location.line));
  if (kindOf(transfer.efficiency) == Kind::Uncosted) {
    EXPECT_THAT(transfer.instruction, testing::StartsWith("cp.async.bulk"));
    EXPECT_EQ(counted, Figures());
    return;
  }
  int64_t times = *transfer.executionsPerLaunch;
  if (const auto *exact = std::get_if<Exact>(&transfer.efficiency)) {
    for (Traffic traffic : kAllTraffic)
      EXPECT_EQ(describe(countsOf(counted, traffic)),
                describe(countsOf(exact->achieved, traffic) * times))
          << trafficName(traffic).str();
    return;
  }
  const auto *bound = std::get_if<Bound>(&transfer.efficiency);
  ASSERT_TRUE(bound && bound->worst && !bound->openSplit);
  // The best case is that of a whole tile, and a part may take less.
  bool isCut = llvm::StringRef(bound->runTimeValues).contains("valid extent");
  for (Traffic traffic : llvm::drop_end(kAllTraffic))
    EXPECT_THAT(
        costOf(counted, traffic),
        testing::AllOf(
            testing::Ge(isCut ? 0 : costOf(bound->best, traffic) * times),
            testing::Le(costOf(*bound->worst, traffic) * times)))
        << trafficName(traffic).str();
}

class LoweredCopies : public RunTest {
protected:
  /// Checks the result and the counts, and notes the instructions that ran.
  void check(const std::string &text, uint64_t seed, bool misalign) {
    mlir::gpu::GPUFuncOp kernel = parse(text);
    ASSERT_TRUE(kernel) << errors;
    RunOptions options{.misalign = misalign, .verify = true};
    options.arguments = {.values = {{"arg0", "1"}}, .seed = seed};
    mlir::FailureOr<RunOutcome> outcome = runKernel(kernel, options);
    ASSERT_TRUE(succeeded(outcome)) << errors;
    ASSERT_FALSE(outcome->fault) << "line " << outcome->fault->location.line
                                 << ": " << outcome->fault->message;
    ASSERT_TRUE(outcome->verified->againstLayouts);
    ASSERT_GT(outcome->verified->writtenElements, 0);

    const ptx::Execution &execution = *outcome->execution;
    llvm::ArrayRef<TransferResult> copies = outcome->kernel.report.transfers;
    for (auto [copy, counted] :
         llvm::zip(copies, countByCopy(execution, copies)))
      expectCounts(copy, counted);
    for (const ptx::InstructionCounts &instruction : execution.instructions)
      opcodes.insert(instruction.opcode);
    for (const TransferResult &copy : copies)
      if (copy.exchange)
        routes.insert(copy.exchange->route);
  }

  std::set<std::string> opcodes, routes;
};

TEST_F(LoweredCopies, RandomOnesMoveAndCostWhatWasSaid) {
  constexpr uint64_t kSeeds = 300;
  for (uint64_t seed : seeds(kSeeds)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    check(randomKernel(seed, "kernel"), seed, /*misalign=*/seed % 2);
  }
  // The generator must keep reaching every instruction.
  for (const char *wanted :
       {"^ld.global.*(v8.b32|v4.b64)", "^st.global.*v4", "^st.global.b8",
        "^ld.shared.*v4", "^st.shared.b16", "^cp.async.ca", "^cp.async.cg",
        "^ldmatrix.*trans", "^stmatrix"})
    if (seeds(kSeeds).size() >= kSeeds)
      EXPECT_THAT(opcodes, testing::Contains(testing::ContainsRegex(wanted)));
}

TEST_F(LoweredCopies, SoDoExchangesBetweenRegisters) {
  for (uint64_t seed : seeds(100)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    check(randomExchangeKernel(seed, "kernel", targetFor(seed)), seed, false);
  }
  EXPECT_THAT(routes, testing::ElementsAre("registers", "shared", "shuffles"));
}

TEST_F(LoweredCopies, SoDoEdgesAndPickedRows) {
  for (uint64_t seed : seeds(80)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    check(randomEdgeKernel(seed, "kernel", targetFor(seed)), seed, seed % 2);
  }
}

TEST_F(LoweredCopies, SoDoCopiesByTma) {
  for (uint64_t seed : seeds(80)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    check(randomTmaKernel(seed, "kernel", targetFor(seed, /*withTma=*/true)),
          seed, seed % 2);
  }
  for (const char *wanted : {"bulk.shared", "bulk.global",
                             "bulk.tensor.*d.shared", "bulk.tensor.*d.global"})
    EXPECT_THAT(opcodes, testing::Contains(testing::ContainsRegex(wanted)));
}

TEST_F(LoweredCopies, SoDoRunsOfEveryLength) {
  for (int run = 1; run <= 33; ++run) {
    SCOPED_TRACE("runs of " + std::to_string(run));
    check(kernelOfRuns(run, 256, "kernel", defaultTarget()), run, false);
    check(kernelOfRuns(run, 4, "kernel", defaultTarget()), run, run % 2);
  }
}

TEST_F(LoweredCopies, ThePlainestLoweringHasOnlySingleElements) {
  for (uint64_t seed : seeds(30)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    mlir::FailureOr<CompiledKernel> compiled = compileKernel(
        parse(randomKernel(seed, "kernel")), {}, Lowering::Plainest);
    ASSERT_TRUE(succeeded(compiled)) << errors;
    // A 64-bit element moves as v2.b32.
    for (const char *wider : {".v4.", ".v8.", ".v2.b64", "cp.async.ca",
                              "cp.async.cg", "ldmatrix", "stmatrix"})
      EXPECT_FALSE(llvm::StringRef(compiled->ptx).contains(wider)) << wider;
  }
}

TEST_F(LoweredCopies, PtxasAssemblesThem) {
  llvm::ErrorOr<std::string> ptxas = llvm::sys::findProgramByName("ptxas");
  if (!ptxas)
    GTEST_SKIP() << "ptxas is not installed";
  llvm::SmallString<64> path;
  ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("kernel", "ptx", path));
  llvm::FileRemover remover(path);
  auto assemble = [&](const std::string &text, const Target &target) {
    mlir::FailureOr<CompiledKernel> compiled =
        compileKernel(parse(text), {}, Lowering::Planned);
    ASSERT_TRUE(succeeded(compiled)) << errors;
    llvm::cantFail(writeOutputFile(
        path, [&](llvm::raw_ostream &os) { os << compiled->ptx; }));
    EXPECT_EQ(llvm::sys::ExecuteAndWait(*ptxas, {*ptxas, "-arch", target.name,
                                                 "-o", "/dev/null", path}),
              0);
  };
  for (uint64_t seed : seeds(60)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Target &target = targetFor(seed);
    assemble(randomKernel(seed, "kernel", &target), target);
    if (seed >= 2 * allTargets().size())
      continue;
    assemble(randomEdgeKernel(seed, "kernel", target), target);
    assemble(randomExchangeKernel(seed, "kernel", target), target);
    if (target.hasBulkCopy)
      assemble(randomTmaKernel(seed, "kernel", target), target);
  }
}

} // namespace
