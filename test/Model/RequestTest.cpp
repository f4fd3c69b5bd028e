//===- RequestTest.cpp - The counting rules against an H100 ---------------===//

#include "tf/Model/AsyncCopy.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "gtest/gtest.h"

using namespace tf;

namespace {

LaneAccess readAccess(const llvm::json::Array &offsets, int widthBytes) {
  LaneAccess access{.widthBytes = widthBytes};
  for (auto [lane, offset] : llvm::enumerate(offsets)) {
    access.address[lane] = offset.getAsInteger().value_or(-1);
    access.active |= LaneMask(access.address[lane] >= 0) << lane;
  }
  return access;
}

LaneAccess strided(int widthBytes, int64_t stepBytes) {
  LaneAccess access{.widthBytes = widthBytes, .active = ~LaneMask{0}};
  for (int lane = 0; lane < kWarpLanes; ++lane)
    access.address[lane] = lane * stepBytes;
  return access;
}

AsyncRequest readAsyncCopy(const llvm::json::Object &pattern) {
  int widthBytes = int(pattern.getInteger("width").value_or(16));
  AsyncRequest copy{readAccess(*pattern.getArray("offsets"), widthBytes),
                    readAccess(*pattern.getArray("shared_offsets"), widthBytes),
                    pattern.getString("kind") == "cp.async.cg"};
  copy.destination.active = copy.source.active;
  if (const llvm::json::Array *sizes = pattern.getArray("source_bytes")) {
    copy.fill = pattern.getString("fill") == "src-size" ? AsyncFill::Size
                                                        : AsyncFill::Predicate;
    for (auto [lane, size] : llvm::enumerate(*sizes))
      copy.zeroed |= LaneMask(size.getAsInteger() == 0) << lane;
  }
  return copy;
}

/// What the model says of each counter that a recorded pattern can have.
llvm::StringMap<int64_t> predict(const llvm::json::Object &pattern) {
  const Target &target = defaultTarget();
  llvm::StringRef kind = pattern.getString("kind").value_or("");
  int widthBytes = int(pattern.getInteger("width").value_or(16));
  LaneAccess access = readAccess(*pattern.getArray("offsets"), widthBytes);
  Counts global = countGlobal(target, access);
  if (kind == "cp.async.cg")
    global = countBypassingCopy(
        target, access,
        readAccess(*pattern.getArray("shared_offsets"), widthBytes));
  auto wavefronts = [&](SharedOperation plain) {
    bool matrix = kind.contains("matrix");
    return countShared(target, access, matrix ? SharedOperation::Matrix : plain)
        .wavefronts;
  };
  return {
      {"async_wavefronts",
       kind.starts_with("cp.async")
           ? countAsyncDestination(target, readAsyncCopy(pattern)).wavefronts
           : 0},
      {"load_sectors", global.sectors},
      {"store_sectors", global.sectors},
      {"l2_sectors", global.fetchedSectors},
      {"load_wavefronts", wavefronts(SharedOperation::Load)},
      {"store_wavefronts", wavefronts(SharedOperation::Store)}};
}

void expectRecordedCounters(llvm::StringRef path, int expectedPatterns) {
  auto file = llvm::MemoryBuffer::getFile(path);
  ASSERT_TRUE(file);
  int patterns = 0;
  for (llvm::line_iterator line(**file); !line.is_at_end(); ++line) {
    llvm::json::Value value = llvm::cantFail(llvm::json::parse(*line));
    const llvm::json::Object &pattern = *value.getAsObject();
    llvm::StringMap<int64_t> predicted = predict(pattern);
    for (const auto &[key, recorded] : pattern) {
      llvm::StringRef name = key;
      if (!name.ends_with("sectors") && !name.ends_with("wavefronts"))
        continue;
      ASSERT_TRUE(predicted.contains(name)) << name.str();
      EXPECT_EQ(recorded.getAsInteger(), predicted[name])
          << name.str() << " of " << line->str();
    }
    ++patterns;
  }
  EXPECT_EQ(patterns, expectedPatterns);
}

TEST(Request, EqualsEveryRecordedCounter) {
  expectRecordedCounters("Inputs/warp-counters-h100.jsonl", 1200);
}

TEST(Request, EqualsEveryRecordedWavefrontOfAsyncCopies) {
  expectRecordedCounters("Inputs/async-wavefronts-h100.jsonl", 1500);
}

TEST(Request, DrawsAsManyAsyncWavefrontsAsItCounts) {
  for (bool bypassesL1 : {false, true}) {
    for (AsyncFill fill :
         {AsyncFill::None, AsyncFill::Predicate, AsyncFill::Size}) {
      AsyncRequest copy{strided(16, 48), strided(16, 64), bypassesL1, fill};
      EXPECT_EQ(std::ssize(asyncWavefronts(defaultTarget(), copy)),
                countAsyncDestination(defaultTarget(), copy).wavefronts);
    }
  }
}

TEST(Request, FindsNoWasteInABroadcast) {
  Counts counts = countGlobal(defaultTarget(), strided(4, 0));
  EXPECT_EQ(counts.idealSectors, counts.fetchedSectors);
  EXPECT_EQ(countGlobal(defaultTarget(), strided(4, 32)).idealSectors, 4);
}

TEST(Request, CountsSharedBytesOnce) {
  EXPECT_EQ(countGlobal(defaultTarget(), strided(4, 0)).usefulBytes, 4);
}

TEST(Request, NeedsAnActiveLane) {
  LaneAccess idle{.widthBytes = 16};
  EXPECT_EQ(countGlobal(defaultTarget(), idle), Counts());
  EXPECT_EQ(countBypassingCopy(defaultTarget(), idle, idle), Counts());
  EXPECT_EQ(countShared(defaultTarget(), idle, SharedOperation::Load),
            Counts());
}

TEST(Request, ReadsOnlyTheSourceSize) {
  std::array<uint8_t, kWarpLanes> sourceBytes{};
  LaneAccess access = strided(16, 16);
  EXPECT_EQ(countGlobal(defaultTarget(), access, sourceBytes), Counts());
  sourceBytes = {16, 16, 6};
  Counts counts = countGlobal(defaultTarget(), access, sourceBytes);
  EXPECT_EQ(counts.sectors, 2);
  EXPECT_EQ(counts.usefulBytes, 38);
}

TEST(Request, TotalsSaturate) {
  Counts counts = Counts{.sectors = INT64_MAX / 2} * 3;
  EXPECT_EQ(counts.sectors, INT64_MAX);
  EXPECT_EQ((counts += counts).sectors, INT64_MAX);
}

} // namespace
