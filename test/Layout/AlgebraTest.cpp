//===- AlgebraTest.cpp - Each operation against its law -------------------===//

#include "tf/Layout/Algebra.h"

#include "Samples.h"
#include "tf/Layout/Slice.h"

#include "gmock/gmock.h"

#include <set>

using namespace tf;
using namespace tf::samples;
using llvm::cantFail;
using llvm::expectedToOptional;
using testing::HasSubstr;

namespace {

constexpr int kTrials = 3000;

int64_t size(const Layout &of) { return of.size().factor(); }

std::set<int64_t> image(const Layout &of) {
  std::vector<int64_t> offsets = offsetsOf(of);
  return {offsets.begin(), offsets.end()};
}

/// Whether some layout of `table.size()` elements has these offsets.
bool isLayout(const std::vector<int64_t> &table) {
  size_t run = 1;
  while (run < table.size() && table[run] == int64_t(run) * table[1])
    ++run;
  if (run == table.size())
    return true;
  std::vector<int64_t> starts;
  for (size_t index = 0; index < table.size(); ++index) {
    if (index % run == 0)
      starts.push_back(table[index]);
    if (table[index] != starts.back() + table[index % run])
      return false;
  }
  return table.size() % run == 0 && isLayout(starts);
}

TEST(Coalesce, KeepsTheFunctionWithNothingLeftToMerge) {
  Random random;
  for (int trial = 0; trial < kTrials; ++trial) {
    Layout given = trial % 2 ? random.arbitrary(-2, 6) : random.strided(false);
    Layout merged = coalesce(given);
    ASSERT_EQ(offsetsOf(merged), offsetsOf(given)) << toString(given);
    Leaves leaves = merged.leaves();
    for (size_t i = 1; i < leaves.size(); ++i)
      ASSERT_NE(leaves[i].stride, leaves[i - 1].extent * leaves[i - 1].stride);
    ASSERT_EQ(coalesceModes(given).shape(), given.shape());
    ASSERT_EQ(offsetsOf(coalesceModes(given)), offsetsOf(given));
  }
}

TEST(Coalesce, MergesOnlyWhatHoldsForAllRunTimeValues) {
  EXPECT_EQ(toString(coalesce(layout("(4,?):(1,4)"))), "?{div=4}:1");
  EXPECT_EQ(toString(coalesce(layout("(?,4):(1,?)"))), "(?,4):(1,?)");
  EXPECT_EQ(toString(coalesce(layout("(2,2):(?,?{div=2})"))),
            "(2,2):(?,?{div=2})");
}

TEST(Compose, IsTheComposedFunctionModeByMode) {
  Random random;
  int composedCount = 0;
  for (int trial = 0; trial < 3 * kTrials; ++trial) {
    Layout outer = random.arbitrary(-9, 40);
    Layout inner = trial % 2 ? random.arbitrary(0, 12) : random.strided(true);
    auto result = expectedToOptional(compose(outer, inner));
    if (!result)
      continue;
    ++composedCount;
    ASSERT_EQ(result->shape(), inner.shape());
    ASSERT_EQ(offsetsOf(*result),
              tabulate([&](int64_t i) { return outer(inner(i)); }, size(inner)))
        << toString(outer) << " o " << toString(inner);
  }
  EXPECT_GT(composedCount, kTrials);
}

TEST(Compose, FailsOnlyWhereNoLayoutIsTheFunction) {
  for (int64_t first = 2; first <= 8; ++first) {
    Layout outer = Layout::flat({{first, 1}, {64, 1000}});
    for (int64_t extent = 1; extent <= 16; ++extent)
      for (int64_t stride = 0; stride <= 16; ++stride) {
        Layout inner(extent, stride);
        EXPECT_EQ(expectedToOptional(compose(outer, inner)).has_value(),
                  isLayout(tabulate([&](int64_t i) { return outer(inner(i)); },
                                    extent)))
            << toString(outer) << " o " << toString(inner);
      }
  }
  EXPECT_THAT(shown(compose(layout("(4,8):(1,100)"), layout("(3,3):(1,1)"))),
              HasSubstr("is no layout"));
}

TEST(Compose, CarriesRunTimeEntries) {
  EXPECT_EQ(
      shown(compose(layout("(8,16):(?{div=4},1)"), layout("(4,2):(2,8)"))),
      "(4,2):(?{div=8},1)");
  EXPECT_EQ(shown(compose(layout("(4,?):(1,10)"), layout("?{div=8}:1"))),
            "((4,?{div=2})):((1,10))");
  EXPECT_THAT(shown(compose(layout("(?,4):(1,100)"), layout("2:1"))),
              HasSubstr("is no layout"));
}

TEST(Complement, FillsTheGapsInOrder) {
  Random random;
  for (int trial = 0; trial < kTrials; ++trial) {
    Layout given = random.strided(true);
    int64_t wanted = random.between(1, 300);
    Layout gaps = cantFail(complement(given, wanted));
    ASSERT_TRUE(llvm::is_sorted(offsetsOf(gaps)));
    Layout both = Layout::tuple({given, gaps});
    ASSERT_GE(size(both), wanted);
    ASSERT_EQ(int64_t(image(both).size()), size(both));
    ASSERT_EQ(both.offsetRange().second, size(both) - 1);
  }
  EXPECT_EQ(shown(complement(layout("4:2"), Entry::runTime(32))),
            "(2,?{div=4}):(1,8)");
  EXPECT_THAT(shown(complement(layout("(4,2):(1,3)"))),
              HasSubstr("stride 3 falls within the 4 offsets"));
}

TEST(Inverse, UndoesTheLayoutOnItsSide) {
  Random random;
  for (int trial = 0; trial < kTrials; ++trial) {
    Layout any = random.arbitrary(-1, 6), right = rightInverse(any);
    for (int64_t i = 0; i < size(right); ++i)
      ASSERT_EQ(any(right(i)), i) << toString(any);
    Layout dense = random.strided(false);
    ASSERT_EQ(size(rightInverse(dense)), size(dense));
    Layout sparse = random.strided(true), left = cantFail(leftInverse(sparse));
    for (int64_t i = 0; i < size(sparse); ++i)
      ASSERT_EQ(left(sparse(i)), i) << toString(sparse);
  }
  EXPECT_EQ(shown(leftInverse(layout("(8,64):(72,1)"))), "(72,8):(8,1)");
  EXPECT_EQ(toString(rightInverse(layout("(4,8):(?,1)"))), "8:4");
  EXPECT_THAT(shown(leftInverse(layout("(2,4):(0,1)"))),
              HasSubstr("stride of 0"));
}

TEST(Divide, StartsWithTheTileAndLosesNothing) {
  Random random;
  int divided = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    Layout given = random.strided(true), tile = random.strided(trial % 2);
    auto result = expectedToOptional(logicalDivide(given, tile));
    if (!result)
      continue;
    ++divided;
    ASSERT_EQ(result->modes()[0], cantFail(compose(given, tile)));
    ASSERT_TRUE(llvm::includes(image(*result), image(given)));
  }
  EXPECT_GT(divided, kTrials / 4);
  EXPECT_THAT(shown(logicalDivide(layout("24:1"), layout("(2,2):(1,3)"))),
              HasSubstr("holes"));
}

TEST(Divide, ByMode) {
  Layout matrix = layout("(?{div=128},64,3):(?,1,7)");
  std::vector tiles{layout("32:1"), layout("8:2")};
  EXPECT_EQ(shown(composeModes(matrix, tiles)), "(32,8,3):(?,2,7)");
  EXPECT_EQ(shown(zippedDivide(matrix, tiles)),
            "((32,8),(?{div=4},(2,4),3)):((?,2),(?{div=32},(1,16),7))");
  EXPECT_THAT(shown(divideModes(layout("8:1"), tiles)),
              HasSubstr("the tiler has 2 modes, but 8:1 has 1"));
}

TEST(Product, RepeatsTheBlockWithoutOverlap) {
  Random random;
  int multiplied = 0;
  for (int trial = 0; trial < kTrials / 4; ++trial) {
    Layout block = random.strided(trial % 2), order = random.strided(false);
    auto product = expectedToOptional(logicalProduct(block, order));
    if (!product)
      continue;
    ++multiplied;
    ASSERT_EQ(product->modes()[0], block);
    ASSERT_EQ(product->modes()[1].shape(), order.shape());
    ASSERT_EQ(int64_t(image(*product).size()), size(block) * size(order));
    ASSERT_EQ(image(cantFail(blockedProduct(block, order))), image(*product));
    ASSERT_EQ(image(cantFail(rakedProduct(block, order))), image(*product));
  }
  EXPECT_GT(multiplied, kTrials / 8);
}

TEST(Product, Arrangements) {
  Layout block = layout("(2,5):(5,1)"), order = layout("(3,4):(1,3)");
  EXPECT_EQ(shown(blockedProduct(block, order)),
            "((2,3),(5,4)):((5,10),(1,30))");
  EXPECT_EQ(shown(rakedProduct(block, order)), "((3,2),(4,5)):((10,5),(30,1))");
  EXPECT_EQ(shown(zippedProduct(block, {layout("3:1"), layout("4:1")})),
            "((2,5),(3,4)):((5,1),(1,5))");
  EXPECT_EQ(shown(tileToShape(layout("(8,8):(8,1)"), {128, 64})),
            "((8,16),(8,8)):((8,64),(1,1024))");
  EXPECT_THAT(shown(tileToShape(layout("(8,8):(8,1)"), {100, 64})),
              HasSubstr("does not divide the shape (100,64)"));
}

TEST(Slice, FixesCoordinatesUnderTheSwizzle) {
  Random random;
  for (int trial = 0; trial < kTrials; ++trial) {
    Layout kept = random.arbitrary(0, 20), fixed = random.arbitrary(0, 20);
    ComposedLayout whole{Layout::tuple({kept, fixed}), random.swizzle(), 3};
    int64_t index = random.between(0, size(fixed) - 1);
    ComposedLayout part = cantFail(slice(whole, {{}, {{}, {index}}}));
    ASSERT_EQ(offsetsOf(part),
              tabulate([&](int64_t i) { return whole(i + index * size(kept)); },
                       size(kept)));
  }
  ComposedLayout stages = composed("(8,(2,3)):(1,(8,?{div=16}))");
  EXPECT_EQ(shown(slice(stages, {{}, {{}, {{}, {{1}, {2}}}}})),
            "8+?{div=32} o (8):(1)");
  EXPECT_THAT(shown(slice(stages, {{}, {{}, {6}}})), HasSubstr("index 6"));
  EXPECT_THAT(shown(slice(stages, {{}, {{}, {}, {0}}})),
              HasSubstr("the slice has 3 modes"));
}

} // namespace
