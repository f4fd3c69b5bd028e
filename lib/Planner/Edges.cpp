//===- Edges.cpp - Thin boxes that are cut from the bulk of a copy --------===//

#include "Edges.h"

#include "Tiles.h"

#include <numeric>

using namespace tf;
using namespace tf::planner;

namespace {

/// An edge is copied plainly, so it must be this many times thinner than its
/// axis.
constexpr int64_t kLeastEdgeRatio = 256;

struct Cut {
  int axis;
  int64_t count;

  double shareOf(const Box &box) const {
    return double(count) / double(box.extents[axis]);
  }
  bool isThinIn(const Box &box) const {
    return count * kLeastEdgeRatio <= box.extents[axis];
  }
};

/// Cuts the end that lies last in one tensor's memory, or first.
void cutEdge(const Transfer &copy, Boxes &boxes, Cut cut, Role role,
             bool atTop) {
  CopyAxes bulk = boxes.front().loops, edge = bulk;
  CopyAxis &axis = bulk.axes[cut.axis];
  axis.extent -= cut.count;
  edge.axes[cut.axis].extent = cut.count;
  bool follows = atTop == (axis.stride[role] > 0);
  for (Role each : kRoles)
    (follows ? edge : bulk).offset[each] +=
        axis.stride[each] * (follows ? axis.extent : cut.count);
  boxes.front() = Box(copy, bulk);
  boxes.emplace_back(copy, edge);
}

/// The thinnest cut that moves an end of the source by `distance` and keeps the
/// destination aligned.
std::optional<Cut> thinnestCut(const Box &box, int64_t distance,
                               const Target &target) {
  Shape grains = grainsOf(box, Role::Destination, target);
  std::optional<Cut> best;
  for (auto [axis, stride] : llvm::enumerate(box.tensors.source.strides)) {
    if (!stride)
      continue;
    Cut cut{int(axis), int64_t(llvm::alignTo(llvm::divideCeil(distance, stride),
                                             grains[axis]))};
    if (cut.isThinIn(box) && (!best || cut.shareOf(box) <= best->shareOf(box)))
      best = cut;
  }
  return best;
}

} // namespace

Boxes planner::cutIntoBoxes(const Transfer &copy, CopyAxes loops,
                            const Target &target) {
  Boxes boxes{Box(copy, std::move(loops))};
  for (Role role : kRoles) {
    const Box &bulk = boxes.front();
    const StridedTensor &tensor = bulk.tensors[role];
    // Only the last axis of the tensor's one run can end out of step alone.
    int64_t run = tensor.runOf(bulk.extents, bulk.extents);
    const int *last = llvm::find_if(tensor.order, [&](int axis) {
      return tensor.strides[axis] * bulk.extents[axis] == run;
    });
    int64_t sector = tensor.elementsIn(target.sectorBytes);
    if (run == 1 ||
        bulk.alignmentOf(role, bulk.extents, {bulk.extents}) < sector)
      continue;
    int64_t grain = sector / std::gcd(sector, tensor.strides[*last]);
    if (Cut cut{*last, bulk.extents[*last] % grain};
        cut.count && cut.isThinIn(bulk))
      cutEdge(copy, boxes, cut, role, /*atTop=*/true);
  }
  return boxes;
}

std::optional<Boxes> planner::clearSourceEnds(const Transfer &copy, Boxes boxes,
                                              const Target &target) {
  StridedTensor whole = boxes.front().tensors.source;
  std::tie(whole.lowest, whole.highest) = copy.source.layout.offsetRange();
  int64_t span = whole.elementsIn(target.widestSharedBytes);
  // The most elements from an end to the first boundary of a span within.
  auto partOfSpan = [&](int64_t inwards) {
    return whole.baseAlignment < span ? span - 1 : inwards & (span - 1);
  };
  for (bool atTop : {false, true}) {
    const StridedTensor &bulk = boxes.front().tensors.source;
    int64_t distance =
        atTop ? bulk.highest - whole.highest + partOfSpan(whole.highest + 1)
              : whole.lowest - bulk.lowest + partOfSpan(-whole.lowest);
    if (distance <= 0)
      continue;
    std::optional<Cut> cut = thinnestCut(boxes.front(), distance, target);
    if (!cut)
      return std::nullopt;
    cutEdge(copy, boxes, *cut, Role::Source, atTop);
  }
  boxes.front().mayShiftLoads = true;
  return boxes;
}
