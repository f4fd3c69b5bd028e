//===- Occupancy.cpp - What a multiprocessor and the caches hold ----------===//

#include "tf/Target/Occupancy.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

using namespace tf;

namespace {

constexpr llvm::StringRef kCccl = "CCCL, cuda/__device/arch_traits.h";
constexpr llvm::StringRef kUsualPage = "the usual size of a page; not measured";
constexpr llvm::StringRef kH100Cache =
    "about two thirds of the 50 MB that an H100 reports";

/// The threads and the blocks that one multiprocessor holds.
std::pair<int, int> residencyLimitsOf(int architecture) {
  switch (architecture) {
  case 75:
    return {1024, 16};
  case 86:
  case 87:
  case 88:
    return {1536, 16};
  case 89:
  case 110:
  case 120:
  case 121:
    return {1536, 24};
  default:
    return {2048, 32};
  }
}

} // namespace

Capacities tf::capacitiesOf(const Target &target) {
  auto [threads, blocks] = residencyLimitsOf(target.architecture);
  // The chips of one target differ in their L2, so the H100's stands for all.
  return {.threadsPerMultiprocessor = {threads, kCccl},
          .blocksPerMultiprocessor = {blocks, kCccl},
          .pageBytes = {2 << 20, kUsualPage},
          .l2WorkingSetBytes = {32 << 20, kH100Cache}};
}

int64_t tf::residentBlocks(const Target &target, const BlockResources &block) {
  Capacities capacities = capacitiesOf(target);
  int64_t blocks = capacities.blocksPerMultiprocessor;
  auto limitBy = [&](int64_t available, int64_t perBlock) {
    if (perBlock)
      blocks = std::min(blocks, available / perBlock);
  };
  auto threads = int64_t(llvm::alignTo(block.threads, kWarpLanes));
  // The driver keeps this much shared memory for itself in every block.
  int64_t reservedBytes =
      target.sharedBytesPerMultiprocessor - target.sharedBytesPerBlock;
  limitBy(capacities.threadsPerMultiprocessor, threads);
  limitBy(target.registersPerMultiprocessor,
          threads * block.registersPerThread);
  limitBy(target.sharedBytesPerMultiprocessor,
          block.sharedBytes + reservedBytes);
  return blocks;
}
