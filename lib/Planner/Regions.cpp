//===- Regions.cpp - From a tiling to its grid and its copies -------------===//

#include "Regions.h"

#include "Grid.h"
#include "Tiles.h"
#include "tf/Layout/Algebra.h"
#include "tf/Transfer/AssignSplit.h"

#include <numeric>

using namespace tf;
using namespace tf::planner;

namespace {

/// Enough that an edge takes few blocks, and few enough to take little code.
constexpr int64_t kEdgeThreadElements = 4;

/// A tile in memory whose lowest element lies at `lowest`.
Operand memoryOperand(const Box &box, Role role, const Tile &tile, Space space,
                      std::vector<Layout> modes, int64_t lowest,
                      int64_t alignment) {
  const Side &side = box.sides[role];
  Operand operand{space, side.elementBits, {Layout::tuple(std::move(modes))}};
  operand.layout.offset = lowest - operand.layout.layout.offsetRange().first;
  operand.alignBytes =
      int64_t(side.bytesIn(std::gcd(alignment, box.stepOf(role, tile))));
  return operand;
}

Operand globalTile(const Box &box, Role role, const Tile &tile) {
  std::vector<Layout> modes;
  for (auto [extent, axis] : llvm::zip(tile.extents, box.loops.axes))
    modes.emplace_back(extent, extent > 1 ? axis.stride[role] : 0);
  const Side &side = box.sides[role];
  return memoryOperand(box, role, tile, Space::Global, std::move(modes),
                       side.lowest, side.baseAlignment);
}

Operand stagedTile(const Box &box, Role role, const Mapping &mapping,
                   const Stage &stage, const Target &target) {
  std::vector<Layout> modes;
  for (auto [index, axis] : llvm::enumerate(box.loops.axes)) {
    Leaves leaves;
    for (auto [part, stride] : llvm::zip(mapping.parts, stage.strides))
      if (part.axis == int(index))
        leaves.push_back(
            {part.extent, axis.stride[role] < 0 ? -stride : stride});
    modes.push_back(coalesce(Layout::flat(leaves)));
  }
  const Side &side = box.sides[role];
  int64_t span = spanOf(box, role, mapping.tile, target);
  bool shifted = mapping.shifted[role];
  Operand operand =
      memoryOperand(box, role, mapping.tile, Space::Shared, std::move(modes),
                    shifted ? 0 : side.lowest & (span - 1), span);
  if (shifted || box.stepOf(role, mapping.tile) % span == 0)
    operand.alignBytes = target.wavefrontBytes();
  return operand;
}

Operand registerTile(const Mapping &mapping, int elementBits) {
  Leaves threads, values;
  for (const Part &part : mapping.parts)
    (part.level == Part::Level::Thread ? threads : values)
        .push_back({part.extent,
                    part.step * sizeOf(llvm::ArrayRef(mapping.tile.extents)
                                           .take_front(part.axis))});
  Operand operand{Space::Register, elementBits};
  operand.shard.threadValue.layout = Layout::tuple(
      {coalesce(Layout::flat(threads)), coalesce(Layout::flat(values))});
  return operand;
}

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
  const Side &side = box.sides.source;
  bool isDense = side.bytesIn(side.runOf(box.extents, box.extents)) >=
                 4 * double(order.prefetchBytes);
  return isDense ? int(order.prefetchBytes) : 0;
}

} // namespace

PlannedCopy planner::planBulk(const Box &box, const Tiling &tiling,
                              const BlockOrder &order, const Target &target) {
  const Mapping &mapping = tiling.mapping;
  PlannedCopy plan{int(mapping.threads), {gridOf(box, mapping.tile, order)}};
  plan.stageAlignBytes = target.wavefrontBytes();
  auto add = [&](Operand from, Operand to) -> Transfer & {
    Transfer copy{mapping.tile.extents, std::move(from), std::move(to)};
    copy.blockThreads = plan.threads;
    copy.via = Via::LoadStore;
    return plan.regions[0].copies.emplace_back(std::move(copy));
  };
  auto bySpans = [&](Role role, Transfer &copy) {
    int64_t span = spanOf(box, role, mapping.tile, target);
    copy.via = Via::Spans;
    copy.widthBytes = int(box.sides[role].bytesIn(span));
  };
  ByRole<Operand> global, near;
  for (Role role : kRoles) {
    near[role] = global[role] = globalTile(box, role, mapping.tile);
    if (const std::optional<Stage> &stage = tiling.stages[role]) {
      near[role] = stagedTile(box, role, mapping, *stage, target);
      plan.stageElements[role] =
          stage->elements + spanOf(box, role, mapping.tile, target);
    }
  }
  Operand registers = registerTile(mapping, box.sides.source.elementBits);
  if (tiling.stages.source)
    bySpans(Role::Source, add(global.source, near.source));
  Transfer &load = add(near.source, registers);
  if (mapping.shifted.source) {
    load.via = Via::Shifted;
    load.widthBytes = int(box.sides.source.bytesIn(mapping.vector.source));
  }
  add(registers, near.destination).converts = box.converts;
  if (tiling.stages.destination)
    bySpans(Role::Destination, add(near.destination, global.destination));
  CopyRegion &region = plan.regions[0];
  if (mapping.tile.seamAxis) {
    region.ends = endsOf(region.copies.back(), mapping.tile);
    region.copies.back().via = Via::Sectors;
  }
  llvm::for_each(region.copies, dropUnitModes);
  plan.prefetchBytes = prefetchBytesFor(box, order);
  plan.terms = tiling.terms.completed();
  for (double &count : plan.terms)
    count *= double(box.tileCount(mapping.tile));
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
