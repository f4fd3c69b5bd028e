//===- PlannedKernelsTest.cpp - Random tensor copies, planned and run -----===//
//
// The reference is the host's copy of the two tensors as first written, so it
// knows nothing of the plan. TF_FIRST_SEED and TF_SEEDS pick other copies.
//
//===----------------------------------------------------------------------===//

#include "Run/Harness.h"

#include "tf/Layout/Notation.h"
#include "tf/Model/Totals.h"
#include "tf/Planner/PlanCopy.h"

#include "llvm/Support/FormatVariadic.h"

#include <numeric>
#include <random>

using namespace tf;
using namespace tf::test;

namespace {

struct Tensor {
  llvm::StringRef type;
  Operand operand;
};

std::string kernelFor(ByRole<Tensor> tensors) {
  std::string text;
  ByRole<std::string> buffers;
  for (Role role : kRoles) {
    const auto &[type, operand] = tensors[role];
    text += llvm::formatv(
        "!{0} = {1}\n", roleName(role),
        tileTypeText(operand.layout.layout.shape(), operand, type));
    // No byte to spare, so that the executor sees any stray access.
    buffers[role] = llvm::formatv(
        "memref<{0}x{1}>", operand.layout.offsetRange().second + 1, type);
  }
  return text + llvm::formatv(R"(gpu.module @m {{
  gpu.func @copy(%a: {0} {{tf.align = {2}}, %b: {1} {{tf.align = {3}}) kernel {{
    %from = tf.global %a : {0} -> !source
    %to = tf.global %b : {1} -> !destination
    tf.copy %from to %to : !source, !destination
    gpu.return
  }
})",
                              buffers.source, buffers.destination,
                              tensors.source.operand.alignBytes,
                              tensors.destination.operand.alignBytes)
                    .str();
}

class TensorDrawer {
public:
  explicit TensorDrawer(uint64_t seed) : random(seed) {
    int64_t room = 1 << (10 + below(9));
    for (int64_t axes = 1 + below(5); axes; --axes) {
      auto most = int64_t(2 * std::pow(room, 1.0 / double(axes)));
      int64_t extent = 1 + below(most);
      shape.push_back(below(2) ? llvm::alignTo(extent, 8) : extent);
      room = std::max<int64_t>(1, room / shape.back());
    }
  }

  ByRole<Tensor> draw() {
    constexpr std::pair<llvm::StringRef, int> kTypes[] = {
        {"ui8", 8},  {"f8E4M3FN", 8}, {"bf16", 16},
        {"f16", 16}, {"f32", 32},     {"i64", 64}};
    auto from = kTypes[below(std::size(kTypes))];
    auto to = below(4) ? from : kTypes[below(std::size(kTypes))];
    return {{from.first, operand(from.second, /*mayRepeat=*/true)},
            {to.first, operand(to.second, false)}};
  }

private:
  int64_t below(int64_t limit) { return int64_t(random() % limit); }

  /// A permuted window, at times with steps, reversed axes and a poor base.
  Operand operand(int bits, bool mayRepeat) {
    llvm::SmallVector<size_t> order;
    for (size_t axis = 0; axis < shape.size(); ++axis)
      order.insert(order.begin() + below(int64_t(axis) + 1), axis);
    bool isPlain = below(2);
    auto atTimes = [&](int64_t odds) { return !isPlain && !below(odds); };
    Leaves leaves(shape.size());
    int64_t stride = 1;
    for (size_t axis : order) {
      stride *= atTimes(10) ? 2 : 1;
      leaves[axis] = {shape[axis], mayRepeat && atTimes(8) ? 0
                                   : atTimes(5)            ? -stride
                                                           : stride};
      stride *= shape[axis] + (atTimes(3) ? below(9) : 0);
    }
    Operand result{Space::Global, bits, {Layout::flat(leaves)}};
    result.layout.offset =
        (atTimes(2) ? below(40) : 0) - result.layout.layout.offsetRange().first;
    result.alignBytes = atTimes(4) ? bits / 8 << below(3) : 256;
    return result;
  }

  std::mt19937_64 random;
  Shape shape;
};

class PlannedKernels : public RunTest {
protected:
  void check(const ByRole<Tensor> &tensors, const Target &target) {
    std::string text = kernelFor(tensors);
    SCOPED_TRACE(target.name + "\n" + text);
    mlir::gpu::GPUFuncOp kernel = parse(text);
    ASSERT_TRUE(kernel) << errors;
    std::optional<RunOutcome> outcome = runKernel(
        kernel,
        {.compile = {.target = &target}, .misalign = true, .verify = true});
    ASSERT_TRUE(outcome) << errors;
    ASSERT_TRUE(outcome->verified) << outcome->fault->message;
    EXPECT_EQ(outcome->verified->writtenElements,
              tensors.source.operand.layout.layout.size().factor());
    if (std::optional<Totals> totals = sumLaunchTotals(outcome->kernel.report))
      expectCounts(*totals, *outcome->execution);
  }

  static void expectCounts(const Totals &totals,
                           const ptx::Execution &execution) {
    ASSERT_TRUE(totals.kind == Kind::Exact || totals.worst);
    const TrafficSums &worst = totals.worst.value_or(totals.leading);
    for (Traffic traffic : kAllTraffic)
      for (int64_t Counts::*count :
           {&Counts::requests, &Counts::sectors, &Counts::wavefronts})
        EXPECT_THAT(execution.total(traffic).*count,
                    testing::AllOf(testing::Ge(totals.leading[traffic].*count),
                                   testing::Le(worst[traffic].*count)))
            << trafficName(traffic).str();
  }

  void check(llvm::StringRef type, int bits, llvm::StringRef from,
             llvm::StringRef to) {
    auto tensor = [&](llvm::StringRef layout) {
      return Tensor{type,
                    {Space::Global, bits,
                     llvm::cantFail(parseComposedLayout(layout)), 256}};
    };
    check({tensor(from), tensor(to)}, defaultTarget());
  }
};

TEST_F(PlannedKernels, CopyRandomTensorsAndCountAsReported) {
  for (uint64_t seed : seeds(40)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    check(TensorDrawer(seed).draw(), allTargets()[seed % allTargets().size()]);
  }
}

TEST_F(PlannedKernels, CopyOneElement) {
  check("f32", 32, "(1,1):(7,0)", "(1,1):(1,1)");
}

TEST_F(PlannedKernels, CopyThinEdgesApart) {
  check("f16", 16, "100003:1", "100003:1");
  check("f16", 16, "100002 o 100003:-1", "100003:1");
  check("f32", 32, "(3,20001):(1,3)", "(3,20001):(20001,1)");
}

TEST_F(PlannedKernels, CopyOddRowsWithSeams) {
  // Only a copy that streams through DRAM is sure to get them.
  Transfer copy{{8191, 1100}};
  for (auto [role, layout] : {std::pair(Role::Source, "(8191,1100):(1100,1)"),
                              {Role::Destination, "(8191,1100):(1,8191)"}})
    copy.operand(role) = {Space::Global, 32,
                          llvm::cantFail(parseComposedLayout(layout)), 256};
  ASSERT_TRUE(llvm::cantFail(planCopy(copy, defaultTarget())).regions[0].ends);
  check({{"f32", copy.source}, {"f32", copy.destination}}, defaultTarget());
}

TEST_F(PlannedKernels, CopyNestedModes) {
  check("f32", 32, "((4,6),40):((1,160),4)", "((2,12),(5,8)):((480,40),(8,1))");
}

TEST_F(PlannedKernels, CopyHalfBytes) {
  check("i4", 4, "(96,130):(130,1)", "(96,130):(1,96)");
  check("i4", 4, "(7,50):(64,1)", "(7,50):(50,1)");
}

} // namespace
