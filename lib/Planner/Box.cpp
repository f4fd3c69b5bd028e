//===- Box.cpp - The part of a copy that one tiling serves ----------------===//

#include "Box.h"

#include "tf/Transfer/Geometry.h"

#include <numeric>

using namespace tf;
using namespace tf::planner;

/// Read plus written.
constexpr double kMaxCachedBytes = 32 << 20;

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
    side.lowest = side.highest = loops.offset[role];
    for (const CopyAxis &axis : loops.axes) {
      side.lowest +=
          std::min<int64_t>(axis.stride[role], 0) * (axis.extent - 1);
      side.highest +=
          std::max<int64_t>(axis.stride[role], 0) * (axis.extent - 1);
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

/// The bits of all distances below `limit` between the runs of corners.
static int64_t distanceBits(const Side &side, llvm::ArrayRef<int64_t> extents,
                            llvm::ArrayRef<int64_t> corner, const Tile &tile,
                            int64_t limit) {
  int64_t bits = 0, run = 1;
  bool inRun = true;
  for (int axis : side.order) {
    inRun &= side.strides[axis] == run;
    if (inRun)
      run *= corner[axis];
    if (inRun && corner[axis] < tile.extents[axis])
      bits |= run;
    else if (!inRun && tile.extents[axis] > 1 && side.strides[axis] < limit)
      bits |= side.strides[axis];
    inRun &= corner[axis] == extents[axis];
  }
  return bits;
}

int64_t Box::alignmentOf(Role role, llvm::ArrayRef<int64_t> corner,
                         const Tile &tile) const {
  const Side &side = sides[role];
  return powerOfTwoIn(side.baseAlignment | side.lowest | stepOf(role, tile) |
                      distanceBits(side, extents, corner, tile, INT64_MAX));
}

int64_t Box::alignmentInRow(Role role, llvm::ArrayRef<int64_t> corner,
                            const Tile &tile) const {
  const Side &side = sides[role];
  return powerOfTwoIn(distanceBits(side, extents, corner, tile,
                                   side.runOf(tile.extents, extents)));
}

CopyKind Box::kind(const Target &target) const {
  const Side &source = sides.source;
  int64_t elements = sizeOf(extents);
  if (source.bytesIn(elements) + sides.destination.bytesIn(elements) <=
      kMaxCachedBytes)
    return CopyKind::Cached;
  // Rows end at the latest at the destination's fastest axis.
  int64_t bits = source.baseAlignment | source.lowest;
  for (int axis : llvm::drop_begin(source.order))
    if (source.strides[axis] >= source.strides[sides.destination.order[0]] &&
        source.strides[axis] > source.elementsIn(target.lineBytes))
      bits |= source.strides[axis];
  return bits % source.elementsIn(target.lineBytes) ? CopyKind::PartedLines
                                                    : CopyKind::WholeLines;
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
