//===- PropertyTest.cpp - The analysis against the naive counter ----------===//

#include "RandomTransfers.h"

#include "tf/Layout/Notation.h"
#include "tf/Transfer/Analyze.h"
#include "tf/Transfer/AssignSplit.h"
#include "llvm/Support/FormatVariadic.h"

#include "gmock/gmock.h"

namespace tf {
void PrintTo(const Figures &figures, std::ostream *os) {
  for (Traffic traffic : kAllTraffic)
    if (const auto &side = figures[traffic])
      *os << llvm::formatv(
                 "{0}: {1} B, {2} requests, {3}/{4} sectors, {5} bytes, "
                 "{6}/{7} wavefronts; ",
                 trafficName(traffic), side->widthBytes, side->total.requests,
                 side->total.sectors, side->total.fetchedSectors,
                 side->total.usefulBytes, side->total.wavefronts,
                 side->total.idealWavefronts)
                 .str();
}
} // namespace tf

using namespace tf;
using namespace tf::test;

namespace {

/// Nothing for the one thing that a random copy may fairly be refused for.
std::optional<Efficiency> analyze(const Transfer &transfer,
                                  const Target &target) {
  llvm::Expected<TransferResult> result = analyzeTransfer(transfer, target);
  if (result)
    return result->efficiency;
  std::string message = llvm::toString(result.takeError());
  if (transfer.via == Via::Auto)
    EXPECT_THAT(message, testing::HasSubstr("half a byte"));
  return std::nullopt;
}

Figures countsOnly(Figures figures) {
  figures.contiguousAndConflictFree.reset();
  return figures;
}

/// Runs the plan naively, and checks that it writes each element exactly once.
Figures runNaively(const Transfer &declared, const Concrete &concrete,
                   const Target &target) {
  Plan plan = llvm::cantFail(planTransfer(declared, target));
  NaiveResult result = countNaively(pathTaken(plan, concrete), concrete);
  EXPECT_EQ(result.fault, "");
  const Transfer &transfer = concrete.transfer;
  if (transfer.destination.inMemory()) {
    std::map<int64_t, int> once;
    for (int64_t index = 0; index < llvm::product_of(transfer.shape); ++index)
      if (!transfer.isMasked(Role::Destination) || isValid(transfer, index))
        once[transfer.destination.layout(index)] = 1;
    EXPECT_TRUE(result.writes == once);
  }
  return result.figures;
}

int64_t sum(const Figures &figures, int64_t Counts::*count) {
  int64_t total = 0;
  for (const auto &side : figures.sides)
    total += side ? side->total.*count : 0;
  return total;
}

testing::AssertionResult isNoBetter(const Figures &one, const Figures &other) {
  if (one.widthBytes() <= other.widthBytes() &&
      sum(one, &Counts::fetchedSectors) >=
          sum(other, &Counts::fetchedSectors) &&
      sum(one, &Counts::wavefronts) >= sum(other, &Counts::wavefronts))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << testing::PrintToString(one) << "beats "
                                     << testing::PrintToString(other);
}

TEST(Properties, ExactFiguresEqualTheNaiveCount) {
  int checked = 0;
  for (unsigned seed = 0; seed < 1500 && !HasFailure(); ++seed) {
    RandomTransfers random(seed);
    Transfer transfer = random.withSplit();
    const Target &target = random.target();
    SCOPED_TRACE(describe(transfer) + " on " + target.name);
    std::optional<Efficiency> efficiency = analyze(transfer, target);
    if (!efficiency)
      continue;
    ASSERT_EQ(kindOf(*efficiency), Kind::Exact);
    EXPECT_EQ(countsOnly(*leadingFigures(*efficiency)),
              runNaively(transfer, {transfer}, target));
    ++checked;
  }
  EXPECT_GT(checked, 1300);
}

TEST(Properties, RunTimeValuesStayWithinTheBound) {
  std::map<Kind, int> checked;
  for (unsigned seed = 0; seed < 600 && !HasFailure(); ++seed) {
    RandomTransfers random(seed);
    Transfer transfer = random.forget(random.withSplit());
    const Target &target = random.target();
    SCOPED_TRACE(describe(transfer) + " on " + target.name);
    std::optional<Efficiency> efficiency = analyze(transfer, target);
    for (int attempt = 0; efficiency && attempt < 4; ++attempt) {
      std::optional<Concrete> concrete = random.instantiate(transfer);
      if (!concrete)
        continue;
      SCOPED_TRACE(describe(concrete->transfer));
      Figures seen = runNaively(transfer, *concrete, target);
      ++checked[kindOf(*efficiency)];
      if (const auto *exact = std::get_if<Exact>(&*efficiency)) {
        EXPECT_EQ(countsOnly(exact->achieved), seen);
        continue;
      }
      const Bound &bound = std::get<Bound>(*efficiency);
      ASSERT_TRUE(bound.worst);
      EXPECT_TRUE(isNoBetter(*bound.worst, seen));
      for (Traffic traffic : {Traffic::GlobalLoad, Traffic::GlobalStore})
        if (seen[traffic])
          EXPECT_LE((*bound.worst)[traffic]->utilization(target),
                    seen[traffic]->utilization(target));
      // The best is that of a whole tile.
      if (!transfer.hasRunTimeExtent())
        EXPECT_TRUE(isNoBetter(seen, bound.best));
    }
  }
  EXPECT_GT(checked[Kind::Exact], 200);
  EXPECT_GT(checked[Kind::Bound], 600);
}

TEST(Properties, NoSplitBeatsTheBound) {
  int checked = 0;
  for (unsigned seed = 0; seed < 700 && !HasFailure(); ++seed) {
    RandomTransfers random(seed);
    Transfer open = random.betweenMemories(random.oneIn(3));
    if (random.oneIn(5))
      open = random.forget(open);
    if (random.oneIn(3))
      open.via =
          random.pick({Via::LoadStore, Via::AsyncCached, Via::AsyncBypassing});
    const Target &target = random.target();
    SCOPED_TRACE(describe(open) + " on " + target.name);
    std::optional<Efficiency> bound = analyze(open, target);
    if (!bound)
      continue;
    ASSERT_TRUE(std::get<Bound>(*bound).openSplit);
    for (int attempt = 0; attempt < 8; ++attempt) {
      Transfer transfer = open;
      transfer.split = attempt ? random.shardFor(open.shape)
                               : llvm::cantFail(assignSplit(open, target));
      transfer.blockThreads =
          std::max<int>(open.blockThreads, attempt ? 128 : 0);
      SCOPED_TRACE(toString(*transfer.split));
      std::optional<Efficiency> own = analyze(transfer, target);
      if (!own)
        continue;
      if (std::optional<Concrete> concrete = random.instantiate(transfer);
          concrete && !attempt)
        runNaively(transfer, *concrete, target);
      // Where run-time values leave only a crude best, it is no split's figure.
      if (kindOf(*own) == Kind::Exact)
        EXPECT_TRUE(isNoBetter(*leadingFigures(*own), *leadingFigures(*bound)));
      ++checked;
    }
  }
  EXPECT_GT(checked, 3000);
}

TEST(Properties, TheAssignedSplitAttainsTheBoundWheneverOneCan) {
  int attained = 0, unattained = 0;
  for (unsigned seed = 0; seed < 1200 && !HasFailure(); ++seed) {
    RandomTransfers random(seed);
    Transfer transfer = random.betweenMemories(/*linear=*/true);
    const Target &target = random.target();
    SCOPED_TRACE(describe(transfer) + " on " + target.name);
    Bound bound = std::get<Bound>(*analyze(transfer, target));
    auto attains = [&](ShardLayout split) {
      transfer.split = std::move(split);
      return bool(
          isNoBetter(bound.best, *leadingFigures(*analyze(transfer, target))));
    };
    ASSERT_EQ(attains(llvm::cantFail(assignSplit(transfer, target))),
              bound.attainedByOneSplit);
    ++(bound.attainedByOneSplit ? attained : unattained);
    transfer.blockThreads = 128;
    for (int attempt = 0; !bound.attainedByOneSplit && attempt < 200; ++attempt)
      ASSERT_FALSE(attains(random.shardFor(transfer.shape)))
          << toString(*transfer.split);
  }
  EXPECT_GT(attained, 900);
  EXPECT_GT(unattained, 20);
}

TEST(Properties, RunsOfAnyLengthKeepAWideBodyAndARightTail) {
  for (int bits : {8, 16, 32, 64}) {
    for (int64_t run = 1; run <= 33; ++run) {
      Transfer transfer{{run, 32}};
      transfer.source = {Space::Register,
                         bits,
                         {},
                         0,
                         {{Layout::tuple({{32, run}, {run, 1}})}}};
      transfer.destination = {
          Space::Global, bits, {Layout::tuple({{run, 1}, {32, 64}})}, 256};
      transfer.blockThreads = 32;
      SCOPED_TRACE(describe(transfer));
      SideFigures store = *runNaively(transfer, {transfer},
                                      defaultTarget())[Traffic::GlobalStore];
      unsigned bytes = run * bits / 8;
      EXPECT_EQ(store.widthBytes, std::min(16U, std::bit_floor(bytes)));
      EXPECT_EQ(store.total.requests, bytes / 16 + std::popcount(bytes % 16));
    }
  }
}

} // namespace
