//===- Regions.cpp - From a tiling to its grid and its copies -------------===//

#include "Regions.h"

#include "Grid.h"
#include "Tiles.h"
#include "tf/Transfer/AssignSplit.h"

using namespace tf;
using namespace tf::planner;

namespace {

/// With this many elements a thread, an edge takes few blocks and little code.
constexpr int64_t kEdgeThreadElements = 4;

/// Leaves out the modes of extent 1, which only the grid walks.
void dropUnitModes(Transfer &copy) {
  if (sizeOf(copy.shape) == 1)
    return;
  llvm::erase(copy.shape, 1);
  for (Role role : kRoles) {
    Layout &layout = copy.operand(role).layout.layout;
    if (!copy.operand(role).inMemory())
      continue;
    std::vector<Layout> modes = layout.modes();
    llvm::erase_if(modes, [](const Layout &mode) { return mode.size() == 1; });
    layout = Layout::tuple(std::move(modes));
  }
}

/// The first and the last seam of the tile that `copy` stores.
SeamEnds endsOf(const Transfer &copy, const Tile &tile) {
  int axis = tile.seamAxis.value_or(0);
  SeamEnds ends{axis, copy};
  ends.head.via = Via::Spans;
  ends.head.shape[axis] = tile.seam;
  for (Role role : kRoles) {
    Layout &layout = ends.head.operand(role).layout.layout;
    std::vector<Layout> modes = layout.modes();
    modes[axis] = Layout(tile.seam, modes[axis].leaf().stride);
    layout = Layout::tuple(std::move(modes));
  }
  ends.tail = ends.head;
  for (Role role : kRoles) {
    ComposedLayout &layout = ends.tail.operand(role).layout;
    layout.offset +=
        layout.layout.modes()[axis].leaf().stride.factor() * tile.paceOf(axis);
  }
  dropUnitModes(ends.head);
  dropUnitModes(ends.tail);
  return ends;
}

/// DRAM is faster by whole lines, but the rest of a line must be wanted.
int prefetchBytesFor(const Box &box, const BlockOrder &order) {
  const StridedTensor &tensor = box.tensors.source;
  bool isDense = tensor.bytesIn(tensor.runOf(box.extents, box.extents)) >=
                 4 * double(order.prefetchBytes);
  return isDense ? int(order.prefetchBytes) : 0;
}

} // namespace

PlannedCopy planner::planBulk(const Box &box, const Tiling &tiling,
                              const BlockOrder &order, const Target &target) {
  const Tile &tile = tiling.layout.tile;
  PlannedCopy plan{int(tiling.layout.threads), {gridOf(box, tile, order)}};
  plan.stageAlignBytes = target.wavefrontBytes();
  CopyRegion &region = plan.regions[0];
  for (Role role : kRoles)
    region.copies.push_back(tiling.copies[role].registerCopy);
  for (Role role : kRoles) {
    if (const std::optional<Stage> &stage = tiling.copies[role].stage) {
      plan.stageElements[role] = stage->elements;
      region.copies.insert(role == Role::Source ? region.copies.begin()
                                                : region.copies.end(),
                           stage->copy);
    }
  }
  if (tile.seamAxis)
    region.ends = endsOf(region.copies.back(), tile);
  llvm::for_each(region.copies, dropUnitModes);
  plan.prefetchBytes = prefetchBytesFor(box, order);
  plan.terms = tiling.terms.completed();
  for (double &count : plan.terms)
    count *= double(box.tileCount(tile));
  return plan;
}

llvm::Expected<CopyRegion> planner::planEdge(const Box &box, int threads,
                                             const BlockOrder &order,
                                             const Target &target) {
  Tile tile = growTile(box, {1, kEdgeThreadElements * threads}, target);
  CopyRegion region = gridOf(box, tile, order);
  Transfer copy{tile.extents, globalTile(box, Role::Source, tile),
                globalTile(box, Role::Destination, tile), box.converts};
  copy.blockThreads = threads;
  dropUnitModes(copy);
  if (llvm::Error error = assignSplit(copy, target).moveInto(copy.split))
    return error;
  region.copies.push_back(std::move(copy));
  return region;
}
