//===- Sampling.cpp - Which blocks stand for a large grid -----------------===//

#include "Sampling.h"

#include <random>

using namespace tf;
using namespace tf::ptx;

namespace {

/// Work is counted in warp instructions, never in time, so that a report is the
/// same on every machine.
constexpr int64_t kWholeGridWork = 40'000'000, kSampleWork = 10'000'000;
constexpr int64_t kWorkPerRequest = 8, kWorkPerWarp = 20;
/// A grid this small is never sampled.
constexpr int64_t kFewBlocks = 8;

struct IndexRange {
  int64_t first, count;
};

llvm::SmallVector<IndexRange, 3> spansOf(int64_t extent) {
  llvm::SmallVector<IndexRange, 3> spans = {{0, 1}};
  if (extent > 2)
    spans.push_back({1, extent - 2});
  if (extent > 1)
    spans.push_back({extent - 1, 1});
  return spans;
}

} // namespace

std::vector<WeightedBlock> ptx::sampleGrid(Dim3 grid, int64_t wanted) {
  using Wide = __int128;
  std::vector<WeightedBlock> sample;
  std::mt19937_64 random;
  // One block at a random place in each equal slice, since even steps could
  // fall in with a pattern of the grid.
  auto sampleBox = [&](IndexRange x, IndexRange y, IndexRange z) {
    Dim3 box{x.count, y.count, z.count};
    int64_t slices = std::clamp<Wide>(Wide(wanted) * box.count() / grid.count(),
                                      1, box.count());
    for (int64_t slice = 0; slice < slices; ++slice) {
      int64_t begin = Wide(box.count()) * slice / slices,
              end = Wide(box.count()) * (slice + 1) / slices;
      Dim3 at = box.unflatten(begin + random() % (end - begin));
      sample.push_back(
          {x.first + at.x +
               grid.x * (y.first + at.y + grid.y * (z.first + at.z)),
           end - begin});
    }
  };
  for (IndexRange z : spansOf(grid.z))
    for (IndexRange y : spansOf(grid.y))
      for (IndexRange x : spansOf(grid.x))
        sampleBox(x, y, z);
  return sample;
}

llvm::Expected<std::vector<WeightedBlock>>
ptx::sampleIfLarge(const LaunchState &launch) {
  int64_t blocks = launch.grid.count();
  if (blocks <= kFewBlocks)
    return std::vector<WeightedBlock>();
  std::vector<WeightedBlock> probes = sampleGrid({blocks}, 1);
  llvm::Expected<Tally> probed =
      runBlocks(launch, probes.size(), [&](int64_t i) { return probes[i]; });
  if (!probed)
    return probed.takeError();
  int64_t workPerBlock =
      (probed->warpInstructions + kWorkPerRequest * probed->requests) /
          std::ssize(probes) +
      kWorkPerWarp * llvm::divideCeil(launch.block.count(), kWarpLanes);
  if (blocks <= kWholeGridWork / workPerBlock)
    return std::vector<WeightedBlock>();
  std::vector<WeightedBlock> sample =
      sampleGrid(launch.grid, std::max(kSampleWork / workPerBlock, kFewBlocks));
  if (std::ssize(sample) == blocks)
    sample.clear();
  return sample;
}
