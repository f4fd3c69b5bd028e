//===- RunTimeCasesTest.cpp - The cases that stand for all values ---------===//

#include "tf/Model/RunTimeCases.h"

#include "gmock/gmock.h"

using namespace tf;

TEST(RunTimeCases, ResiduesAreEachMetOnce) {
  for (int64_t period : {1, 4, 32, 128}) {
    for (int64_t step = 1; step <= 2 * period; ++step) {
      std::vector<int> met(period), possible(period);
      CaseProduct{{Cases::residues(step, period)}}.forEach(
          [&](llvm::ArrayRef<int64_t> values) { ++met[values[0] % period]; });
      for (int64_t multiple = 0; multiple < period; ++multiple)
        possible[multiple * step % period] = 1;
      EXPECT_EQ(met, possible) << step << " modulo " << period;
    }
  }
}

TEST(RunTimeCases, TheFirstUnknownChangesFastest) {
  std::vector<int64_t> sums;
  CaseProduct{{Cases{1, 2, 3}, Cases{-100, 200, 2}}}.forEach(
      [&](llvm::ArrayRef<int64_t> values) {
        sums.push_back(values[0] + values[1]);
      });
  EXPECT_THAT(sums, testing::ElementsAre(-99, -97, -95, 101, 103, 105));
}

TEST(RunTimeCases, OneCaseFitsAnyBudgetAndAnOverflowNone) {
  EXPECT_TRUE(CaseProduct().fits(0));
  Cases many{.count = int64_t{1} << 32};
  EXPECT_TRUE(CaseProduct{{many}}.fits(many.count));
  EXPECT_FALSE(CaseProduct{{many}}.fits(many.count - 1));
  EXPECT_FALSE((CaseProduct{{many, many}}.fits(INT64_MAX - 1)));
}
