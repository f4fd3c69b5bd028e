//===- ShardLayoutTest.cpp - Tilers, views, meshes and their errors -------===//

#include "Samples.h"

#include "gmock/gmock.h"

using namespace tf;
using namespace tf::samples;
using testing::HasSubstr;

namespace {

std::string fault(llvm::StringRef text, const Shape &tile) {
  return toString(shard(text).verify(tile));
}

/// Each thread's indices in order, through all blocks; -1 where masked.
std::vector<int64_t> table(const ShardLayout &split, const Shape &tile) {
  std::vector<int64_t> indices;
  for (int64_t thread = 0; thread < split.threads(); ++thread)
    for (int64_t block = 0; block < split.blocks(); ++block)
      for (int64_t value = 0; value < split.values(tile); ++value)
        indices.push_back(
            split.indexOf(tile, thread, value, block).value_or(-1));
  return indices;
}

TEST(ShardLayout, RepeatsItsTilerAndMasksTheOverhang) {
  ShardLayout split = shard("(2,1):(1,0) tiler (2,1)");
  EXPECT_EQ(toString(split.verify({3, 2})), "");
  EXPECT_THAT(table(split, {3, 2}),
              testing::ElementsAre(0, 2, 3, 5, 1, -1, 4, -1));
}

TEST(ShardLayout, TilesItsView) {
  ShardLayout split = shard("(2,2):(2,1) tiler (4) view ((3,2)):((2,1))");
  EXPECT_EQ(toString(split.verify({2, 3})), "");
  EXPECT_THAT(table(split, {2, 3}),
              testing::ElementsAre(0, 2, 3, 5, 4, 1, -1, -1));
}

TEST(ShardLayout, SpreadOverBlocksMovesTheSameElements) {
  Random random;
  ShardLayout split = shard("((2,3),4):((12,1),3) tiler (3,8)");
  for (int trial = 0; trial < 200; ++trial) {
    Shape tile{random.between(1, 12), random.between(1, 24)};
    ShardLayout spread = llvm::cantFail(spreadOverBlocks(split, tile));
    ASSERT_EQ(toString(spread.verify(tile)), "");
    ASSERT_EQ(spread.values(tile), 4);
    ASSERT_EQ(table(spread, tile), table(split, tile));
  }
}

TEST(ShardLayout, MayHoldAnElementTwice) {
  EXPECT_EQ(fault("((2,16),4):((0,4),1)", {64}), "");
  EXPECT_EQ(fault("(32,4):(2,1)", {66}), "");
  EXPECT_EQ(fault("Xor<1,2,3> o (4,2):(1,4)", {4}), "");
  EXPECT_EQ(fault("(256,8,4000000):(8,1,2048)", {2048, 4000000}), "");
}

TEST(ShardLayout, SaysWhyItDoesNotFit) {
  EXPECT_THAT(fault("(32,2):(4,1)", {2, 64}),
              HasSubstr("misses element (0,1) of the 2x64 tile"));
  EXPECT_THAT(fault("(32,4):(4,1)", {100}),
              HasSubstr("reaches index 127, outside the 100 tile"));
  EXPECT_THAT(fault("32:1", {32}), HasSubstr("has rank 1"));
  EXPECT_THAT(fault("(32,4):(?,1)", {128}), HasSubstr("must be static"));
  EXPECT_THAT(fault("(32,1):(1,0) tiler (32)", {32, 2}),
              HasSubstr("the tiler (32) has rank 1"));
  EXPECT_THAT(fault("(32,1):(1,0) tiler (0)", {32}), HasSubstr("not positive"));
  EXPECT_THAT(fault("(32,1):(1,0) tiler (32)", {1 << 30}),
              HasSubstr("over the limit of 4194304 elements"));
  EXPECT_THAT(fault("(4,1):(1,0) view (2,2):(1,1)", {4}),
              HasSubstr("the view (2,2):(1,1) misses element (3)"));
}

TEST(ShardLayout, MeshFormIsAThreadValueLayout) {
  auto normal = [](llvm::StringRef text) {
    return shown(parseShardLayout(text));
  };
  EXPECT_EQ(normal("mesh(lane=32,warp=8) (4,32,8) [split(1),split(2)]"),
            "(256,4):(4,1)");
  EXPECT_EQ(normal("mesh(lane=32,warp=2) (4,32):(32,1) [split(1),broadcast]"),
            "((32,2),4):((1,0),32)");
  EXPECT_EQ(normal("mesh(block=3,lane=32) 192 [split(0),split(0)]"),
            "(32,2,3):(2,1,64)");
  EXPECT_THAT(normal("mesh(lane=32) 48 [split(0)]"),
              HasSubstr("does not divide the 48 elements"));
  EXPECT_THAT(normal("mesh(lane=32) 64 [split(1)]"),
              HasSubstr("splits leaf 1"));
  EXPECT_THAT(normal("mesh(lane=16,warp=2) 32 [split(0),split(0)]"),
              HasSubstr("has 16 lanes"));
  EXPECT_THAT(normal("mesh(lane=32,warp=2) 64 [split(0)]"),
              HasSubstr("the list has 1"));
}

} // namespace
