//===- Box.cpp - The part of a copy that one tiling serves ----------------===//

#include "Box.h"

#include "tf/Transfer/Geometry.h"

#include <numeric>

using namespace tf;
using namespace tf::planner;

/// An edge is copied plainly, so it must be this many times thinner than its
/// axis.
constexpr int64_t kLeastEdgeRatio = 256;

int64_t Side::runOf(llvm::ArrayRef<int64_t> corner,
                    llvm::ArrayRef<int64_t> extents) const {
  int64_t run = 1;
  for (int axis : order) {
    if (strides[axis] != run)
      break;
    run *= corner[axis];
    if (corner[axis] < extents[axis])
      break;
  }
  return run;
}

Box::Box(const Transfer &copy, CopyAxes given)
    : loops(std::move(given)), converts(copy.converts) {
  llvm::erase_if(loops.axes, [](CopyAxis axis) { return axis.extent == 1; });
  if (loops.axes.empty())
    loops.axes.push_back({1, {1, 1}});
  for (const CopyAxis &axis : loops.axes)
    extents.push_back(axis.extent);
  for (Role role : kRoles) {
    Side &side = sides[role];
    side.elementBits = copy.operand(role).elementBits;
    side.baseAlignment = side.elementsIn(copy.operand(role).alignBytes);
    side.lowest = loops.offset[role];
    for (const CopyAxis &axis : loops.axes) {
      side.lowest +=
          std::min<int64_t>(axis.stride[role], 0) * (axis.extent - 1);
      side.order.push_back(int(side.strides.size()));
      side.strides.push_back(std::abs(axis.stride[role]));
    }
    auto rank = [&](int axis) {
      return std::tuple(!side.strides[axis], side.strides[axis], axis);
    };
    llvm::sort(side.order,
               [&](int one, int other) { return rank(one) < rank(other); });
  }
}

int64_t Box::stepOf(Role role, const Tile &tile) const {
  int64_t bits = 0;
  for (int axis : sides[role].order)
    if (int64_t last = extents[axis] - tile.extents[axis])
      bits |= std::gcd(tile.paceOf(axis), last) * sides[role].strides[axis];
  return bits & -bits;
}

int64_t Box::alignmentOf(Role role, llvm::ArrayRef<int64_t> corner,
                         const Tile &tile) const {
  const Side &side = sides[role];
  int64_t bits = side.baseAlignment | side.lowest | stepOf(role, tile);
  int64_t run = 1;
  bool inRun = true;
  for (int axis : side.order) {
    inRun &= side.strides[axis] == run;
    if (inRun)
      run *= corner[axis];
    if (inRun && corner[axis] < tile.extents[axis])
      bits |= run;
    else if (!inRun && tile.extents[axis] > 1)
      bits |= side.strides[axis];
    inRun &= corner[axis] == extents[axis];
  }
  return powerOfTwoIn(bits);
}

int64_t Box::tilesAlong(int axis, const Tile &tile) const {
  return 1 + llvm::divideCeilSigned(extents[axis] - tile.extents[axis],
                                    tile.paceOf(axis));
}

int64_t Box::tileCount(const Tile &tile) const {
  int64_t count = 1;
  for (int axis : sides.source.order)
    count *= tilesAlong(axis, tile);
  return count;
}

llvm::SmallVector<Box, 1> planner::cutIntoBoxes(const Transfer &copy,
                                                CopyAxes loops,
                                                const Target &target) {
  llvm::SmallVector<Box, 1> boxes{Box(copy, std::move(loops))};
  for (Role role : kRoles) {
    Box bulk = boxes.front();
    const Side &side = bulk.sides[role];
    // Only the last axis of the tensor's one run can end out of step alone.
    int64_t run = side.runOf(bulk.extents, bulk.extents);
    const int *last = llvm::find_if(side.order, [&](int axis) {
      return side.strides[axis] * bulk.extents[axis] == run;
    });
    int64_t sector = side.elementsIn(target.sectorBytes);
    if (run == 1 ||
        bulk.alignmentOf(role, bulk.extents, {bulk.extents}) < sector)
      continue;
    int64_t grain = sector / std::gcd(sector, side.strides[*last]);
    int64_t rest = bulk.extents[*last] % grain;
    if (!rest || bulk.extents[*last] < rest * kLeastEdgeRatio)
      continue;
    CopyAxes edge = bulk.loops;
    CopyAxis &cut = bulk.loops.axes[*last];
    cut.extent -= rest;
    edge.axes[*last].extent = rest;
    // The edge is the end that lies last in this tensor's memory.
    bool rises = cut.stride[role] > 0;
    for (Role each : kRoles)
      (rises ? edge : bulk.loops).offset[each] +=
          cut.stride[each] * (rises ? cut.extent : rest);
    boxes.front() = Box(copy, bulk.loops);
    boxes.emplace_back(copy, edge);
  }
  return boxes;
}
