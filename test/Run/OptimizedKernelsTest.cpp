//===- OptimizedKernelsTest.cpp - Random kernels, before and after repairs ===//
//
// TF_FIRST_SEED and TF_SEEDS pick other kernels.
//
//===----------------------------------------------------------------------===//

#include "RandomProgram.h"
#include "Run/Harness.h"

#include "tf/Dialect/Ops.h"
#include "tf/Transforms/Passes.h"

#include "mlir/Pass/PassManager.h"

using namespace tf;
using namespace tf::test;

namespace {

using Buffers = std::vector<std::vector<uint8_t>>;

class OptimizedKernels : public RunTest {
protected:
  /// What the kernel leaves in its buffers, or the fault that it has.
  std::variant<Buffers, std::string> run(mlir::gpu::GPUFuncOp kernel) {
    RunOptions options;
    options.arguments.values["arg0"] = "1";
    mlir::FailureOr<RunOutcome> outcome = runKernel(kernel, options);
    if (failed(outcome)) {
      ADD_FAILURE() << errors;
      return errors;
    }
    if (outcome->fault)
      return outcome->fault->message;
    Buffers buffers;
    for (HostArgument &argument : outcome->arguments)
      buffers.push_back(std::move(argument.bytes));
    return buffers;
  }

  /// Empty if the kernel has no race, and leaves `expected`.
  std::string compare(mlir::gpu::GPUFuncOp kernel, const Buffers &expected) {
    auto result = run(kernel);
    if (const auto *fault = std::get_if<std::string>(&result))
      return *fault;
    return std::get<Buffers>(result) == expected ? "" : "the results differ";
  }

  std::string printed() {
    std::string text;
    llvm::raw_string_ostream(text) << *module;
    return text;
  }

  /// Returns whether the pass changed anything.
  bool optimize() {
    std::string before = printed();
    mlir::PassManager passes(&context);
    passes.addPass(createOptimizeTransfersPass());
    EXPECT_TRUE(succeeded(passes.run(*module))) << errors;
    return printed() != before;
  }

  /// Calls `check` on each optimized kernel whose original has no race, with
  /// the original's results, until it returns false.
  void forEachOptimized(
      uint64_t count,
      llvm::function_ref<bool(const RandomProgram &, mlir::gpu::GPUFuncOp,
                              const Buffers &)>
          check) {
    for (uint64_t seed : seeds(count)) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      RandomProgram program = randomProgram(seed);
      mlir::gpu::GPUFuncOp kernel = parse(program.text);
      ASSERT_TRUE(kernel) << errors << program.text;
      auto before = run(kernel);
      if (std::holds_alternative<Buffers>(before) && optimize() &&
          !check(program, kernel, std::get<Buffers>(before)))
        return;
    }
  }
};

TEST_F(OptimizedKernels, KeepTheirResultsAndGainNoRace) {
  constexpr uint64_t kSeeds = 30;
  std::set<std::string> features;
  size_t checked = 0;
  forEachOptimized(kSeeds, [&](const RandomProgram &program, auto kernel,
                               const Buffers &expected) {
    EXPECT_EQ(compare(kernel, expected), "") << program.text;
    features.insert(program.features.begin(), program.features.end());
    ++checked;
    return true;
  });
  if (seeds(kSeeds).size() < kSeeds)
    return;
  EXPECT_GT(checked, seeds(kSeeds).size() * 2 / 3);
  EXPECT_THAT(features,
              testing::ElementsAre("async", "call", "differing holders",
                                   "exchange as barrier", "in place", "loop",
                                   "own elements", "tma"));
}

TEST_F(OptimizedKernels, ALostBarrierWouldShow) {
  std::string fault;
  forEachOptimized(
      10, [&](auto &, mlir::gpu::GPUFuncOp kernel, const Buffers &expected) {
        kernel.walk([](mlir::gpu::BarrierOp barrier) { barrier.erase(); });
        fault = compare(kernel, expected);
        return fault.empty();
      });
  EXPECT_THAT(fault, testing::HasSubstr("race"));
}

TEST_F(OptimizedKernels, ALostStoreWouldShow) {
  std::string fault;
  forEachOptimized(
      10, [&](auto &, mlir::gpu::GPUFuncOp kernel, const Buffers &expected) {
        // The last copy is the only one that writes its part of the output.
        llvm::to_vector(kernel.front().getOps<CopyOp>()).back().erase();
        fault = compare(kernel, expected);
        return false;
      });
  EXPECT_EQ(fault, "the results differ");
}

} // namespace
