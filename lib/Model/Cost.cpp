//===- Cost.cpp - One number to rank ways of doing a copy -----------------===//

#include "tf/Model/Cost.h"

using namespace tf;

namespace {

// A sector crosses to L2 and may reach DRAM; a wavefront or a request only
// occupies its own multiprocessor.
constexpr int64_t kSectorWeight = 2;
constexpr int64_t kWavefrontWeight = 1;
constexpr int64_t kRequestWeight = 1;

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
