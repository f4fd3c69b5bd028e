//===- TargetTest.cpp - Finding targets, and their facts ------------------===//

#include "tf/Target/Target.h"
#include "tf/Target/Occupancy.h"

#include "gmock/gmock.h"

using namespace tf;

namespace {

const Target &get(llvm::StringRef spelling) {
  return llvm::cantFail(lookupTarget(spelling));
}

TEST(Target, TakesTheUsualSpellings) {
  for (const char *spelling : {"sm_90", " SM90", "compute_90", "9.0", "H100"})
    EXPECT_EQ(get(spelling).name, "sm_90");
  EXPECT_EQ(get("9.0a").name, "sm_90a");
  EXPECT_EQ(get("sm_120f").architecture, 120);
}

TEST(Target, RefusesUnknownOnes) {
  for (const char *spelling : {"", "sm_70", "sm_80a", "sm_90f", "gfx942"})
    EXPECT_THAT(llvm::toString(lookupTarget(spelling).takeError()),
                testing::HasSubstr("the targets are sm_75, sm_80"));
}

TEST(Target, FactsFollowTheArchitecture) {
  EXPECT_EQ(get("sm_90a").widestGlobalBytes.value, 16);
  EXPECT_EQ(get("sm_100").widestGlobalBytes.value, 32);
  EXPECT_EQ(get("sm_86").sharedBytesPerBlock.value, 101376);
  EXPECT_FALSE(get("sm_75").hasAsyncCopy.value);
  EXPECT_FALSE(get("sm_89").hasStoreMatrix.value);
}

TEST(Target, SharedMemoryOfTheEmbeddedAndLaterChips) {
  for (auto [name, kibibytes] :
       {std::pair("sm_87", 163), std::pair("sm_88", 99),
        std::pair("sm_103a", 227), std::pair("sm_110f", 227),
        std::pair("sm_121", 99)})
    EXPECT_EQ(get(name).sharedBytesPerBlock.value, kibibytes * 1024) << name;
}

TEST(Target, ResidentBlocksMeetEveryLimit) {
  auto blocks = [](llvm::StringRef name, BlockResources block) {
    return residentBlocks(get(name), block);
  };
  EXPECT_EQ(blocks("sm_75", {256}), 4);
  EXPECT_EQ(blocks("sm_86", {256}), 6);
  EXPECT_EQ(blocks("sm_90", {256}), 8);
  EXPECT_EQ(blocks("sm_86", {32}), 16);
  EXPECT_EQ(blocks("sm_120", {32}), 24);
  EXPECT_EQ(blocks("sm_90", {32}), 32);
  // A part of a warp takes a whole one.
  EXPECT_EQ(blocks("sm_90", {65}), 21);
  EXPECT_EQ(blocks("sm_90", {.threads = 256, .registersPerThread = 64}), 4);
  // The driver's 1 KiB a block leaves no room for a fourth.
  EXPECT_EQ(blocks("sm_90", {.threads = 256, .sharedBytes = 57 << 10}), 3);
  EXPECT_EQ(blocks("sm_86", {.threads = 256, .sharedBytes = 100 << 10}), 0);
}

TEST(Target, OnlyWideAccessesAndFamiliesNeedANewerPtxOnBlackwell) {
  EXPECT_EQ(get("sm_100a").ptxVersion.value, 86);
  EXPECT_EQ(get("sm_120").ptxVersion.value, 87);
  EXPECT_EQ(get("sm_120").widestGlobalPtxVersion.value, 88);
  EXPECT_EQ(get("sm_120f").ptxVersion.value, 88);
  for (const Target &target : allTargets())
    EXPECT_GE(target.widestGlobalPtxVersion.value, target.ptxVersion.value);
}

TEST(Target, OnlyHopperIsMeasured) {
  for (const Target &target : allTargets()) {
    EXPECT_EQ(target.globalRules.basis == Basis::Measured,
              target.architecture == 90);
    EXPECT_EQ(target.asyncDestinationRules.basis, target.globalRules.basis);
  }
}

} // namespace
