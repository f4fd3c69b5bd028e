//===- PlannedKernelsTest.cpp - Random tensor copies, planned and run -----===//
//
// The reference is the host's copy of the two tensors as first written, so it
// knows nothing of the plan. TF_FIRST_SEED and TF_SEEDS pick other copies.
//
//===----------------------------------------------------------------------===//

#include "Run/Harness.h"

#include "tf/Kernel/KernelBuilder.h"
#include "tf/Layout/Notation.h"
#include "tf/Model/Totals.h"
#include "tf/Planner/PlanCopy.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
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

Tensor tensorOf(llvm::StringRef type, int bits, llvm::StringRef layout,
                int64_t alignBytes = 256) {
  return {type,
          {Space::Global, bits, llvm::cantFail(parseComposedLayout(layout)),
           alignBytes}};
}

/// A kernel that leaves its copy to the planner.
std::string kernelFor(ByRole<Tensor> tensors) {
  std::string text;
  ByRole<std::string> buffers;
  for (Role role : kRoles) {
    const auto &[type, operand] = tensors[role];
    text += llvm::formatv(
        "!{0} = !tf.tile<{1}x{2}, global, #tf.layout<{3}>, align = {4}>\n",
        role == Role::Source ? "src" : "dst",
        shapeToString(operand.layout.layout.shape()), type,
        toString(operand.layout), operand.alignBytes);
    // No byte to spare, so that the executor sees any stray access.
    buffers[role] = llvm::formatv(
        "memref<{0}x{1}>", operand.layout.offsetRange().second + 1, type);
  }
  return text + llvm::formatv(R"(gpu.module @m {{
  gpu.func @copy(%a: {0} {{tf.align = {2}}, %b: {1} {{tf.align = {3}}) kernel {{
    %src = tf.global %a : {0} -> !src
    %dst = tf.global %b : {1} -> !dst
    tf.copy %src to %dst : !src, !dst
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
  void check(const ByRole<Tensor> &tensors, const Target &target,
             const PlannedCopy *plan = nullptr) {
    std::string text = kernelFor(tensors);
    SCOPED_TRACE(target.name + "\n" + text);
    mlir::gpu::GPUFuncOp kernel = parse(text);
    ASSERT_TRUE(kernel) << errors;
    if (plan) {
      context.loadDialect<mlir::arith::ArithDialect, mlir::scf::SCFDialect>();
      replaceWithPlan(*kernel.getOps<CopyOp>().begin(), *plan);
    }
    std::optional<RunOutcome> outcome = runKernel(
        kernel,
        {.compile = {.target = &target}, .misalign = true, .verify = true});
    ASSERT_TRUE(outcome) << errors;
    ASSERT_TRUE(outcome->verified) << outcome->fault->message;
    if (std::optional<Totals> totals = sumLaunchTotals(outcome->kernel.report))
      expectCounts(*totals, *outcome->execution);
    EXPECT_EQ(outcome->verified->writtenElements,
              tensors.source.operand.layout.layout.size().factor());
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
    check({tensorOf(type, bits, from), tensorOf(type, bits, to)},
          defaultTarget());
  }

  /// Checks the plan that `tuning` leads to, and returns it.
  PlannedCopy checkUnder(const Tuning &tuning, const ByRole<Tensor> &tensors) {
    PlannedCopy plan = llvm::cantFail(
        planCopy({tensors.source.operand.layout.layout.shape(),
                  tensors.source.operand, tensors.destination.operand,
                  tensors.source.type != tensors.destination.type},
                 defaultTarget(), tuning));
    check(tensors, defaultTarget(), &plan);
    return plan;
  }
};

TEST_F(PlannedKernels, CopyRandomTensorsAndCountAsReported) {
  for (uint64_t seed : seeds(40)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    check(TensorDrawer(seed).draw(), allTargets()[seed % allTargets().size()]);
  }
}

TEST_F(PlannedKernels, CopyRandomTensorsUnderAnyWeights) {
  for (uint64_t seed : seeds(40)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937_64 random(seed);
    Tuning tuning = defaultTuning();
    for (double &weight : tuning.cached)
      weight = std::ldexp(weight, int(random() % 11) - 5);
    ByRole<Tensor> tensors = TensorDrawer(~seed).draw();
    // The bytes must be equal, and a conversion may give any NaN.
    tensors.destination.type = tensors.source.type;
    Operand &to = tensors.destination.operand;
    to.elementBits = tensors.source.operand.elementBits;
    to.alignBytes = std::max<int64_t>(to.alignBytes, to.elementBits / 8);
    checkUnder(tuning, tensors);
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
  Tuning tuning = defaultTuning();
  tuning.cached[size_t(CostTerm::StraddledSectors)] = 1e3;
  PlannedCopy plan =
      checkUnder(tuning, {tensorOf("f32", 32, "(20001,24):(24,1)"),
                          tensorOf("f32", 32, "(20001,24):(1,20001)")});
  EXPECT_TRUE(plan.regions[0].ends);
}

TEST_F(PlannedKernels, ShiftOddBytesWithinTheirBuffers) {
  Tuning tuning = defaultTuning();
  tuning.cached[size_t(CostTerm::DirectLoads)] = 1e3;
  tuning.cached[size_t(CostTerm::SourceStage)] = 1e3;
  for (auto [from, alignBytes] : {std::pair("(511,513):(513,1)", 256),
                                  {"(511,513):(513,1)", 1},
                                  {"264693 o (511,513):(-519,1)", 256}}) {
    PlannedCopy plan =
        checkUnder(tuning, {tensorOf("ui8", 8, from, alignBytes),
                            tensorOf("ui8", 8, "(511,513):(1,511)")});
    ASSERT_GT(plan.regions.size(), 1U) << from;
    EXPECT_EQ(plan.regions[0].copies[0].via, Via::Shifted) << from;
  }
}

/// The route of a plan's bulk, such as "spans, ld-st, ld-st".
std::string routeOf(const PlannedCopy &plan) {
  llvm::SmallVector<std::string> names;
  for (const Transfer &copy : plan.regions[0].copies)
    names.push_back(
        viaName(copy.via).str() +
        (copy.destination.layout.swizzle.isIdentity() ? "" : " swizzled"));
  return llvm::join(names, ", ");
}

/// Large copies have weights of their own, and take too long to execute. So a
/// small copy of the same form is planned with those weights, and must take the
/// same route.
TEST_F(PlannedKernels, CopySmallTensorsAsLargeOnes) {
  struct Case {
    llvm::StringRef type;
    int bits;
    ByRole<llvm::StringRef> large, small;
    llvm::StringRef route;
  };
  const Case cases[] = {
      {"f32",
       32,
       {"(8192,8192):(8192,1)", "(8192,8192):(1,8192)"},
       {"(256,256):(256,1)", "(256,256):(1,256)"},
       "ld-st, ld-st swizzled, ld-st"},
      {"ui8",
       8,
       {"(16384,16384):(16384,1)", "(16384,16384):(1,16384)"},
       {"(512,512):(512,1)", "(512,512):(1,512)"},
       "ld-st, ld-st swizzled, ld-st"},
      {"f32",
       32,
       {"(8191,8193):(8193,1)", "(8191,8193):(1,8191)"},
       {"(511,513):(513,1)", "(511,513):(1,511)"},
       "spans, ld-st, ld-st, sectors"},
      {"ui8",
       8,
       {"(16383,16385):(16385,1)", "(16383,16385):(1,16383)"},
       {"(511,513):(513,1)", "(511,513):(1,511)"},
       "shifted, ld-st, sectors"},
      {"bf16",
       16,
       {"(50257,4096):(4096,1)", "(50257,4096):(1,50257)"},
       {"(1105,256):(256,1)", "(1105,256):(1,1105)"},
       "ld-st, ld-st, sectors"},
      {"bf16",
       16,
       {"1 o (16384,8192):(8193,1)", "(16384,8192):(8192,1)"},
       {"1 o (16,8192):(8193,1)", "(16,8192):(8192,1)"},
       "spans, ld-st, ld-st, ld-st"},
      {"ui8",
       8,
       {"(67108864,3):(3,1)", "(67108864,3):(1,67108864)"},
       {"(65536,3):(3,1)", "(65536,3):(1,65536)"},
       "spans, ld-st, ld-st, spans"},
  };
  for (const Case &each : cases) {
    SCOPED_TRACE(each.large.source.str());
    auto tensorsOf = [&](ByRole<llvm::StringRef> layouts) {
      return ByRole<Tensor>{
          tensorOf(each.type, each.bits, layouts.source),
          tensorOf(each.type, each.bits, layouts.destination)};
    };
    auto [source, destination] = tensorsOf(each.large);
    PlannedCopy large =
        llvm::cantFail(planCopy({source.operand.layout.layout.shape(),
                                 source.operand, destination.operand},
                                defaultTarget()));
    ASSERT_NE(large.kind, CopyKind::Cached);
    EXPECT_EQ(routeOf(large), each.route);

    Tuning tuning = defaultTuning();
    tuning.cached = tuning.streaming;
    tuning.orders.fill(tuning.orderFor(large.kind));
    // The last wave is nothing to a large grid.
    tuning.cached[size_t(CostTerm::TailEffect)] = 0;
    EXPECT_EQ(routeOf(checkUnder(tuning, tensorsOf(each.small))), each.route);
  }
}

TEST_F(PlannedKernels, CopyNestedModes) {
  check("f32", 32, "((4,6),40):((1,160),4)", "((2,12),(5,8)):((480,40),(8,1))");
}

TEST_F(PlannedKernels, CopyHalfBytes) {
  check("i4", 4, "(96,130):(130,1)", "(96,130):(1,96)");
  check("i4", 4, "(7,50):(64,1)", "(7,50):(50,1)");
}

} // namespace
