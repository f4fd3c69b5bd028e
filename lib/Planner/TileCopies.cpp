//===- TileCopies.cpp - The transfers that move one side of a tile --------===//

#include "TileCopies.h"

#include "tf/Layout/Algebra.h"
#include "tf/Transfer/SharedLayoutSearch.h"

#include <numeric>

using namespace tf;
using namespace tf::planner;

namespace {

/// A buffer has room for this many spans beyond its tile, since the tile's
/// offset and its moving base may each take up to one.
constexpr int64_t kSpareSpans = 2;

/// A tile in memory whose lowest element lies at `lowest`.
Operand memoryOperand(const Box &box, Role role, const Tile &tile, Space space,
                      std::vector<Layout> modes, int64_t lowest,
                      int64_t alignment) {
  const StridedTensor &tensor = box.tensors[role];
  Operand operand{space, tensor.elementBits, {Layout::tuple(std::move(modes))}};
  operand.layout.offset = lowest - operand.layout.layout.offsetRange().first;
  operand.alignBytes =
      int64_t(tensor.bytesIn(std::gcd(alignment, box.stepOf(role, tile))));
  return operand;
}

/// The copy whose `role` is the operand nearer to that role's tensor.
Transfer copyBetween(Role role, const ThreadLayout &layout, Operand outer,
                     Operand inner) {
  Transfer copy{layout.tile.extents};
  copy.operand(role) = std::move(outer);
  copy.operand(otherRole(role)) = std::move(inner);
  copy.blockThreads = int(layout.threads);
  copy.via = Via::LoadStore;
  return copy;
}

Transfer registerCopy(const Box &box, Role role, const ThreadLayout &layout,
                      Operand memory) {
  Operand registers{Space::Register, box.tensors.source.elementBits};
  registers.shard = layout.toShard();
  Transfer copy =
      copyBetween(role, layout, std::move(memory), std::move(registers));
  copy.converts = role == Role::Destination && box.converts;
  return copy;
}

/// A stage before any swizzle or padding, with a leaf for each factor of the
/// thread layout.
class UnpaddedStage {
public:
  UnpaddedStage(const Box &box, Role role, const ThreadLayout &layout,
                const Target &target)
      : span(spanOf(box, role, layout.tile, target)), box(box), role(role),
        layout(layout), tensor(box.tensors[role]),
        row(tensor.runOf(layout.tile.extents, box.extents)),
        strides(layout.factors.size()) {
    int64_t size = 1;
    for (int axis : tensor.order) {
      for (auto [factor, stride] : llvm::zip(layout.factors, strides)) {
        if (factor.axis != axis)
          continue;
        int64_t global = tensor.strides[axis] * factor.step;
        int64_t residue = layout.shifted[role] && global >= row ? 0 : global;
        stride = size + ((residue - size) & (span - 1));
        size = stride * factor.extent;
        lastOffset += size - stride;
      }
    }
  }

  Operand operand(const Target &target) const {
    std::vector<Layout> modes;
    for (auto [index, axis] : llvm::enumerate(box.loops.axes)) {
      Leaves leaves;
      for (auto [factor, stride] : llvm::zip(layout.factors, strides))
        if (factor.axis == int(index))
          leaves.push_back(
              {factor.extent, axis.stride[role] < 0 ? -stride : stride});
      modes.push_back(Layout::flat(leaves));
    }
    bool shifted = layout.shifted[role];
    Operand operand =
        memoryOperand(box, role, layout.tile, Space::Shared, std::move(modes),
                      shifted ? 0 : tensor.lowest & (span - 1), span);
    if (shifted || box.stepOf(role, layout.tile) % span == 0)
      operand.alignBytes = target.wavefrontBytes();
    return operand;
  }

  /// Whether every row is whole aligned spans, all of which are copied.
  bool hasAlignedRows() const {
    return !(role == Role::Destination && layout.tile.seamAxis) &&
           box.alignmentOf(role, layout.tile.extents, layout.tile) >= span;
  }

  /// The strides that lanes differ by, except where padding would cut a span.
  Shape paddableStrides() const {
    Shape paddable;
    int64_t lanes = 1;
    for (auto [factor, stride] : llvm::zip(layout.factors, strides)) {
      if (factor.level != AxisFactor::Level::Thread || lanes >= kWarpLanes)
        continue;
      lanes *= factor.extent;
      if (stride >= row || (hasAlignedRows() && stride % span == 0))
        paddable.push_back(stride);
    }
    return paddable;
  }

  int64_t span, lastOffset = 0;

private:
  const Box &box;
  Role role;
  const ThreadLayout &layout;
  const StridedTensor &tensor;
  int64_t row;
  llvm::SmallVector<int64_t, 12> strides;
};

} // namespace

Operand planner::globalTile(const Box &box, Role role, const Tile &tile) {
  std::vector<Layout> modes;
  for (auto [extent, axis] : llvm::zip(tile.extents, box.loops.axes))
    modes.emplace_back(extent, extent > 1 ? axis.stride[role] : 0);
  const StridedTensor &tensor = box.tensors[role];
  return memoryOperand(box, role, tile, Space::Global, std::move(modes),
                       tensor.lowest, tensor.baseAlignment);
}

int64_t planner::spanOf(const Box &box, Role role, const Tile &tile,
                        const Target &target) {
  const StridedTensor &tensor = box.tensors[role];
  int64_t span = std::min(tensor.elementsIn(target.widestSharedBytes),
                          tensor.baseAlignment);
  return tensor.elementBits >= 8 &&
                 tensor.runOf(tile.extents, box.extents) >= span
             ? span
             : 0;
}

int64_t planner::unpaddedStageBytes(const Box &box, Role role,
                                    const ThreadLayout &layout,
                                    const Target &target) {
  UnpaddedStage stage(box, role, layout, target);
  return int64_t(
      box.tensors[role].bytesIn(stage.lastOffset + kSpareSpans * stage.span));
}

TileCopies planner::copyDirectly(const Box &box, Role role,
                                 const ThreadLayout &layout) {
  Transfer copy =
      registerCopy(box, role, layout, globalTile(box, role, layout.tile));
  if (layout.shifted[role]) {
    copy.via = Via::Shifted;
    copy.widthBytes = int(box.tensors[role].bytesIn(layout.vector[role]));
  }
  return {std::move(copy)};
}

llvm::Expected<TileCopies> planner::copyThroughStage(const Box &box, Role role,
                                                     const ThreadLayout &layout,
                                                     int64_t maxBytes,
                                                     const Target &target) {
  UnpaddedStage unpadded(box, role, layout, target);
  Operand shared = unpadded.operand(target);
  Transfer copy =
      copyBetween(role, layout, globalTile(box, role, layout.tile), shared);
  copy.widthBytes = int(box.tensors[role].bytesIn(unpadded.span));
  // Spans serve any rows, but only a copy with a split allows a swizzle.
  if (unpadded.hasAlignedRows())
    copy.split = coalescedSplit(box, role, layout.tile, unpadded.span,
                                layout.threads, target);
  if (!copy.split)
    copy.via = role == Role::Destination && layout.tile.seamAxis ? Via::Sectors
                                                                 : Via::Spans;
  SharedUse uses[] = {{registerCopy(box, role, layout, shared), role},
                      {copy, otherRole(role)}};
  llvm::Expected<SharedLayoutChoice> choice = searchSharedLayout(
      {shared.layout, shared.elementBits, shared.alignBytes}, uses, target,
      {.maxBytes =
           std::max<int64_t>(1, maxBytes - kSpareSpans * copy.widthBytes),
       .paddableStrides = unpadded.paddableStrides()});
  if (!choice)
    return choice.takeError();

  ComposedLayout &chosen = choice->tile.layout;
  std::vector<Layout> modes;
  for (const Layout &mode : chosen.layout.modes())
    modes.push_back(coalesce(mode));
  chosen.layout = Layout::tuple(std::move(modes));
  auto [first, last] = chosen.offsetRange();
  Stage stage{llvm::cantFail(uses[1].on(choice->tile)),
              last - first + kSpareSpans * unpadded.span};
  for (const Figures &figures : choice->figures)
    for (const std::optional<SideFigures> &side : figures.sides)
      stage.counts += side ? side->total : Counts();
  return TileCopies{llvm::cantFail(uses[0].on(choice->tile)), std::move(stage)};
}
