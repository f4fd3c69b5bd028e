//===- ComposedLayoutTest.cpp - Structural checks against enumeration -----===//

#include "Samples.h"

#include "gmock/gmock.h"

#include <set>

using namespace tf;
using namespace tf::samples;
using llvm::cantFail;
using testing::HasSubstr;

namespace {

constexpr int kTrials = 10000;

/// A valid layout of any kind: overlapping, reversed, padded or swizzled.
ComposedLayout anyLayout(Random &random) {
  ComposedLayout result{random.between(0, 1)
                            ? random.arbitrary(-12, 24)
                            : random.strided(random.between(0, 1))};
  result.offset =
      random.oneOf({0, 0, 0, 1, 16}) - result.layout.offsetRange().first;
  if (random.between(0, 2))
    result.swizzle = random.swizzle();
  return result;
}

TEST(Swizzle, FollowsCuTesFormula) {
  for (int bits = 1; bits <= 3; ++bits)
    for (int base = 0; base <= 3; ++base)
      for (int shift = bits; shift <= 4; ++shift) {
        Swizzle swizzle =
            cantFail(Swizzle::fromParameters({bits, base, shift}));
        for (int64_t x = 0; x < 2048; ++x)
          ASSERT_EQ(swizzle(x), x ^ (x >> shift & ((1 << bits) - 1) << base));
        EXPECT_EQ(swizzle.atom(), 1 << base);
        EXPECT_EQ(swizzle.period(), 1 << (bits + base + shift));
        EXPECT_EQ(cantFail(Swizzle::fromBases(swizzle.bases())), swizzle);
      }
  EXPECT_EQ(composed("Sw<1,0,-2> o 8:1")(1), 5);
  EXPECT_EQ(composed("Xor<4,9,1,2> o (4,4):(1,4)")(7), 12);
}

TEST(Swizzle, KnowsItsPeriodAndWhetherItIsBijective) {
  Random random;
  for (int trial = 0; trial < kTrials / 10; ++trial) {
    Swizzle swizzle = random.swizzle();
    std::set<int64_t> image;
    for (int64_t x = 0; x < swizzle.period(); ++x) {
      image.insert(swizzle(x));
      ASSERT_EQ(swizzle(x + swizzle.period()), swizzle(x) + swizzle.period());
    }
    ASSERT_EQ(swizzle.isBijective(), int64_t(image.size()) == swizzle.period());
  }
}

TEST(ComposedLayout, RangeWalkAndBasesEqualEnumeration) {
  Random random;
  for (int trial = 0; trial < kTrials; ++trial) {
    ComposedLayout given = anyLayout(random);
    std::vector<int64_t> offsets = offsetsOf(given), walked;
    auto [least, greatest] = std::ranges::minmax(offsets);
    ASSERT_EQ(given.offsetRange(), std::pair(least, greatest))
        << toString(given);
    forEachOffset(given, [&](int64_t offset) { walked.push_back(offset); });
    ASSERT_EQ(walked, offsets);
    auto bases = xorBases(given);
    for (size_t index = 1; bases && index < offsets.size(); ++index)
      ASSERT_EQ(offsets[index], offsets[index & (index - 1)] ^
                                    (*bases)[std::countr_zero(index)]);
  }
}

TEST(ComposedLayout, OverlapAndCoverageEqualEnumeration) {
  Random random;
  for (int trial = 0; trial < kTrials; ++trial) {
    ComposedLayout given = anyLayout(random);
    std::vector<int64_t> offsets = offsetsOf(given);
    std::set<int64_t> image(offsets.begin(), offsets.end());
    ASSERT_EQ(llvm::errorToBool(verifyInjective(given)),
              image.size() < offsets.size())
        << toString(given);
    int64_t size = *image.rbegin() + random.between(1, 2);
    std::optional<int64_t> missed = cantFail(findMissedOffset(given, size));
    ASSERT_EQ(missed.has_value(), int64_t(image.size()) < size)
        << toString(given);
    ASSERT_FALSE(missed && image.contains(*missed)) << toString(given);
  }
}

TEST(ComposedLayout, NamesTheCoordinatesThatCollide) {
  auto overlap = [](llvm::StringRef text) {
    return toString(verifyInjective(composed(text)));
  };
  EXPECT_THAT(overlap("(8,4):(1,7)"),
              HasSubstr("(7,0) and (0,1) are both at offset 7"));
  EXPECT_THAT(overlap("(4,4):(1,-1)"),
              HasSubstr("(0,0) and (1,1) are both at offset 0"));
  EXPECT_THAT(overlap("(2,2,2):(3,4,7)"), HasSubstr("(1,1,0) and (0,0,1)"));
  EXPECT_THAT(overlap("Xor<1,2,3> o 8:1"), HasSubstr("(0) and (7)"));
  EXPECT_THAT(overlap("(?,8):(0,1)"), HasSubstr("(0,0) and (1,0)"));
  EXPECT_EQ(overlap("(?,8):(?,1)"), "");
}

TEST(ComposedLayout, DecidesBillionsOfElementsByStructure) {
  EXPECT_EQ(toString(verifyInjective(
                composed("Sw<3,3,3> o (100000,100000):(100008,1)"))),
            "");
  EXPECT_EQ(toString(verifyInjective(composed("(99991,99989):(99989,99991)"))),
            "");
  EXPECT_THAT(toString(verifyInjective(composed("(100000,100000):(99999,1)"))),
              HasSubstr("offset 99999"));
  EXPECT_EQ(composed("Sw<3,3,3> o (100000,99968):(99968,1)").offsetRange(),
            std::pair(int64_t{0}, int64_t{100000} * 99968 - 1));
}

} // namespace
