//===- Cost.cpp - One number to rank ways of doing a copy -----------------===//

#include "tf/Model/Cost.h"

#include "tf/Target/Occupancy.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace tf;

namespace {

// docs/results.md has the measurements behind these weights.
//
// A sector crosses to L2 and may reach DRAM; a wavefront or a request only
// occupies its own multiprocessor.
constexpr int64_t kSectorWeight = 2;
constexpr int64_t kWavefrontWeight = 1;
constexpr int64_t kRequestWeight = 1;
constexpr double kBusySharedRequestWeight = 1.0 / 16;
constexpr double kCachedSectorWeight = 0.25;
/// A store takes this for each line, if that is more than its sectors take.
constexpr int64_t kStoredLineWeight = 3;
constexpr int64_t kBarrierWeight = 4;
/// With this many threads, a multiprocessor hides the latency of its copies.
constexpr int64_t kSaturatingThreads = 1536;

} // namespace

int64_t tf::costOf(const Figures &figures) {
  int64_t cost = 0;
  for (Traffic traffic : kAllTraffic) {
    const std::optional<SideFigures> &side = figures[traffic];
    if (!side)
      continue;
    cost += kSectorWeight * side->total.fetchedSectors +
            kWavefrontWeight * side->total.wavefronts;
    // Both sides of cp.async are one instruction.
    if (traffic != Traffic::AsyncSharedStore)
      cost += kRequestWeight * side->total.requests;
  }
  return cost;
}

double tf::busyCostOf(const Figures &figures) {
  auto cost = double(costOf(figures));
  for (Traffic traffic : {Traffic::SharedLoad, Traffic::SharedStore})
    if (const std::optional<SideFigures> &side = figures[traffic])
      cost -= (kRequestWeight - kBusySharedRequestWeight) *
              double(side->total.requests);
  return cost;
}

double tf::cachedCostOf(const Figures &figures) {
  const std::optional<SideFigures> &load = figures[Traffic::GlobalLoad];
  int64_t hits = load && !load->bypassesL1 ? load->total.fetchedSectors : 0;
  return busyCostOf(figures) -
         (kSectorWeight - kCachedSectorWeight) * double(hits);
}

int64_t tf::countLines(const Target &target, const LaneAccess &access) {
  llvm::SmallVector<int64_t, kWarpLanes> lines;
  int shift = llvm::Log2_32(target.lineBytes);
  for (auto [lane, address] : llvm::enumerate(access.address))
    if (access.active >> lane & 1 &&
        !llvm::is_contained(llvm::reverse(lines), address >> shift))
      lines.push_back(address >> shift);
  return std::ssize(lines);
}

int64_t tf::scatterCostOf(int64_t lines, int64_t sectors) {
  return std::max<int64_t>(0,
                           kStoredLineWeight * lines - kSectorWeight * sectors);
}

int64_t tf::barrierCost(int64_t threads) {
  return kBarrierWeight * llvm::divideCeilSigned(threads, kWarpLanes);
}

double tf::occupancyLoss(const Target &target, int64_t threads,
                         int64_t bytesBefore, int64_t bytesAfter) {
  auto residentThreads = [&](int64_t bytes) {
    int64_t blocks = residentBlocks(target, {threads, bytes});
    return double(std::clamp<int64_t>(blocks * threads, 1, kSaturatingThreads));
  };
  return std::max(1.0,
                  residentThreads(bytesBefore) / residentThreads(bytesAfter));
}
