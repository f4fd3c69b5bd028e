//===- LaneGroups.cpp - The lanes that one wavefront serves ---------------===//

#include "tf/Target/LaneGroups.h"

#include "llvm/Support/MathExtras.h"

#include <array>

llvm::ArrayRef<uint32_t> tf::laneGroups(const Target &, int groupLanes) {
  // A warp that is cut into n groups has them from index n on.
  static constexpr auto kGroups = [] {
    std::array<uint32_t, size_t{2} * kWarpLanes> groups{};
    for (int count = 1; count <= kWarpLanes; count *= 2)
      for (int lane = 0; lane < kWarpLanes; ++lane)
        groups[count + lane * count / kWarpLanes] |= uint32_t{1} << lane;
    return groups;
  }();
  size_t count = size_t{kWarpLanes} >> llvm::Log2_32(groupLanes);
  return llvm::ArrayRef(kGroups).slice(count, count);
}
