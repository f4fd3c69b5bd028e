//===- Grid.cpp - The order in which blocks take tiles --------------------===//

#include "Grid.h"

#include <cmath>
#include <numeric>

using namespace tf;
using namespace tf::planner;

namespace {

/// A group that does not divide its axis repeats the last tile, for at most
/// this share of the blocks. A seam's axis has exactly one last tile.
constexpr double kMaxRepeatedShare = 0.02;

class GridBuilder {
public:
  GridBuilder(const Box &box, const Tile &tile)
      : box(box), tile(tile), covered(tile.extents) {
    for (Role role : kRoles)
      region.step[role] = box.stepOf(role, tile);
    for (auto [index, axis] : llvm::enumerate(box.loops.axes))
      addAxis(int(index), axis);
  }

  /// Adds digits along one side's axes until its run has about `bytes`. Past
  /// a gap in that side's memory, the run counts as if there were none.
  void walk(Role role, double bytes) {
    const StridedTensor &tensor = box.tensors[role];
    double wanted = bytes / tensor.bytesIn(1);
    for (int axis : tensor.order) {
      wanted /= double(covered[axis]);
      int64_t count = groupOf(left[axis], wanted,
                              axis == tile.seamAxis ? 0 : kMaxRepeatedShare);
      if (count > 1)
        addDigit(axis, count);
      wanted /= double(count);
      if (left[axis] > 1)
        return;
    }
  }

  CopyRegion region;

private:
  void addAxis(int index, const CopyAxis &axis) {
    int64_t last = axis.extent - tile.extents[index];
    int64_t unit = std::gcd(tile.paceOf(index), last);
    GridAxis &added = region.axes.emplace_back(GridAxis{
        box.tilesAlong(index, tile), tile.paceOf(index) / unit, last / unit});
    for (Role role : kRoles)
      if (last && region.step[role])
        added.weight[role] = unit * axis.stride[role] / region.step[role];
    left.push_back(added.tiles);
    scales.push_back(1);
  }

  void addDigit(int axis, int64_t count) {
    auto &grid = region.grid;
    if (!grid.empty() && grid.back().axis == axis)
      grid.back().count *= count;
    else
      grid.push_back({axis, count, scales[axis]});
    scales[axis] *= count;
    covered[axis] *= count;
    left[axis] = llvm::divideCeilSigned(left[axis], count);
  }

  /// The first size of group from `wanted` up that repeats few tiles.
  static int64_t groupOf(int64_t tiles, double wanted, double repeatedShare) {
    if (double(tiles) < 2 * wanted)
      return tiles;
    int64_t count = std::max<int64_t>(std::llround(wanted), 1);
    while (double(llvm::alignTo(tiles, count)) >
           double(tiles) * (1 + repeatedShare))
      ++count;
    return count;
  }

  const Box &box;
  const Tile &tile;
  /// For each axis: its coordinates that the digits so far cover, the tiles
  /// that further digits must count, and the scale of the next.
  Shape covered, left, scales;
};

} // namespace

CopyRegion planner::gridOf(const Box &box, const Tile &tile,
                           const BlockOrder &order) {
  GridBuilder builder(box, tile);
  builder.walk(Role::Destination, double(order.destinationRunBytes));
  builder.walk(Role::Source, double(order.sourceRunBytes));
  builder.walk(Role::Destination, INFINITY);
  return std::move(builder.region);
}
