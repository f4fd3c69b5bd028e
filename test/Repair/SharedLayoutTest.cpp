//===- SharedLayoutTest.cpp - The search against enumeration --------------===//

#include "RandomBuffers.h"

#include "tf/Layout/Notation.h"
#include "tf/Model/Cost.h"
#include "tf/Model/SwizzleSearch.h"
#include "tf/Transfer/Analyze.h"

#include "gtest/gtest.h"

using namespace tf;
using namespace tf::test;

namespace {

std::vector<SharedUse> usesOf(const CopyProgram &program) {
  std::vector<SharedUse> uses;
  for (const CopyProgram::Use &use : program.buffers[0].uses)
    uses.push_back({program.copies[use.copy].transfer, use.role});
  return uses;
}

struct Outcome {
  double cost = 0;
  std::vector<int> widths;

  bool isAsWideAs(const Outcome &other) const {
    return std::ranges::equal(widths, other.widths, std::greater_equal());
  }
};

Outcome outcomeOn(const MemoryTile &tile, llvm::ArrayRef<SharedUse> uses) {
  Outcome outcome;
  for (const SharedUse &use : uses) {
    TransferResult result = llvm::cantFail(analyzeTransfer(
        llvm::cantFail(use.on(tile)), defaultTarget(), {.causes = false}));
    const Figures &figures = std::get<Exact>(result.efficiency).achieved;
    outcome.cost += busyCostOf(figures);
    outcome.widths.push_back(figures.widthBytes());
  }
  return outcome;
}

/// Checks the search against each of `swizzles` that keeps the widths, and
/// returns whether it gained anything.
bool expectNoneBetter(const CopyProgram &program,
                      llvm::ArrayRef<Swizzle> swizzles) {
  std::vector<SharedUse> uses = usesOf(program);
  MemoryTile tile = program.buffers[0].tile;
  SharedLayoutChoice choice =
      llvm::cantFail(searchSharedLayout(tile, uses, defaultTarget()));
  Outcome before = outcomeOn(tile, uses), chosen = outcomeOn(choice.tile, uses);
  EXPECT_FALSE(llvm::errorToBool(verifyInjective(choice.tile.layout)));
  EXPECT_EQ(choice.cost, chosen.cost);
  EXPECT_TRUE(chosen.isAsWideAs(before));
  for (const Swizzle &swizzle : swizzles) {
    tile.layout.swizzle = swizzle;
    if (Outcome other = outcomeOn(tile, uses);
        other.isAsWideAs(before) && other.cost < chosen.cost) {
      ADD_FAILURE() << toString(tile.layout) << " costs " << other.cost << ", "
                    << toString(choice.tile.layout) << " " << chosen.cost;
      break;
    }
  }
  return chosen.cost < before.cost;
}

TEST(SharedLayout, KeepsItsOrderBySwizzleOrUnderSpansByPadding) {
  auto layout = [](llvm::StringRef text) {
    return llvm::cantFail(parseComposedLayout(text));
  };
  // Each of 32 threads reads one row of floats, and the rows run backwards.
  MemoryTile tile{layout("992 o (32,32):(-32,1)"), 32, 128};
  Operand shared{Space::Shared, 32, tile.layout, 128};
  Transfer fill{
      {32, 32}, {Space::Global, 32, layout("(32,32):(64,1)"), 256}, shared};
  fill.blockThreads = 32;
  Transfer read{{32, 32}, shared, {Space::Register, 32}};
  read.destination.shard.threadValue = layout("(32,32):(1,32)");
  auto search = [&](int64_t maxBytes) {
    return llvm::cantFail(searchSharedLayout(
        tile, {{read, Role::Source}, {fill, Role::Destination}},
        defaultTarget(), {.maxBytes = maxBytes, .paddableStrides = Shape{32}}));
  };
  SharedLayoutChoice swizzled = search(0);
  EXPECT_TRUE(swizzled.isConflictFree());
  EXPECT_EQ(swizzled.tile.layout.layout, tile.layout.layout);

  fill.via = Via::Spans;
  SharedLayoutChoice padded = search(0);
  EXPECT_TRUE(padded.isConflictFree());
  EXPECT_EQ(padded.tile.layout, layout("1116 o (32,32):(-36,1)"));
  EXPECT_EQ(search(4096).tile.layout, tile.layout);
}

TEST(SharedLayout, NoSwizzleOfCuTeIsBetter) {
  std::vector<Swizzle> swizzles;
  for (int bits = 1; bits <= 5; ++bits)
    for (int base = 0; base <= 4; ++base)
      for (int shift = bits; bits + base + shift <= 10; ++shift)
        swizzles.push_back(
            llvm::cantFail(Swizzle::fromParameters({bits, base, shift})));
  int gains = 0;
  for (unsigned seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 dice(seed);
    int64_t columns = 16 << dice() % 2;
    // A third of the pitches are no power of two, and so not linear.
    int64_t pitch =
        seed % 3 ? columns : columns + int64_t(4 * (1 + dice() % 6));
    gains += expectNoneBetter(randomBuffer(dice, {16, columns}, pitch,
                                           8 << seed % 4, 32, 2 + seed % 5 / 2),
                              swizzles);
  }
  EXPECT_GT(gains, 80);
}

TEST(SharedLayout, NoLinearSwizzleIsBetter) {
  // Every way to XOR the two bits above a line of f32 into its five.
  std::vector<Swizzle> swizzles;
  for (int64_t low = 0; low < 32; ++low)
    for (int64_t high = 0; high < 32; ++high)
      swizzles.push_back(llvm::cantFail(
          Swizzle::fromBases({1, 2, 4, 8, 16, 32 + low, 64 + high})));
  int gains = 0;
  for (unsigned seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 dice(seed);
    gains += expectNoneBetter(
        randomBuffer(dice, {8, 16}, 16, 32, 32, 2 + seed % 4), swizzles);
  }
  EXPECT_GT(gains, 8);
}

TEST(SharedLayout, OneWriterAndOneReaderNeverConflict) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 dice(seed);
    CopyProgram program =
        randomBuffer(dice, {64, 64}, 64, 32 << seed % 2, 128, 2);
    EXPECT_TRUE(llvm::cantFail(
                    searchSharedLayout(program.buffers[0].tile, usesOf(program),
                                       defaultTarget(), {.keepWidths = false}))
                    .isConflictFree())
        << seed;
  }
}

TEST(SharedLayout, KeepsNoPaddingThatASwizzleMakesNeedless) {
  int changed = 0;
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 dice(seed);
    CopyProgram program = randomBuffer(dice, {64, 64}, 72, 32, 128, 2);
    SharedLayoutChoice choice = llvm::cantFail(searchSharedLayout(
        program.buffers[0].tile, usesOf(program), defaultTarget()));
    if (choice.tile.layout.swizzle.isIdentity())
      continue;
    ++changed;
    EXPECT_EQ(footprintBytes(choice.tile), 64 * 64 * 4) << seed;
  }
  EXPECT_GT(changed, 25);
}

TEST(SwizzleSearch, ClearsAnyTwoSubspaces) {
  const Target &target = defaultTarget();
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 dice(seed);
    std::vector<SharedRequest> requests(2, {{4, ~LaneMask{0}}});
    for (SharedRequest &request : requests) {
      for (int bit = 1; bit < kWarpLanes; bit *= 2) {
        // Sparse, so that the lanes conflict at first.
        auto basis = int64_t(dice() & 0x3ffc);
        basis &= int64_t(dice());
        for (int lane = 0; lane < bit; ++lane)
          request.access.address[bit + lane] =
              request.access.address[lane] ^ basis;
      }
    }
    ByteSwizzle swizzle = searchSwizzle(target, requests, 4);
    ASSERT_TRUE(
        llvm::cantFail(Swizzle::fromBases(swizzle.bases)).isBijective());
    for (SharedRequest &request : requests) {
      for (int64_t &address : request.access.address)
        address = swizzle(address);
      EXPECT_EQ(
          countShared(target, request.access, request.operation).wavefronts, 1)
          << seed;
    }
  }
}

} // namespace
