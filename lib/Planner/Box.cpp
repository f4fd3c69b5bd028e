//===- Box.cpp - The part of a copy that one tiling serves ----------------===//

#include "Box.h"

#include "tf/Target/Occupancy.h"
#include "tf/Transfer/Geometry.h"

#include <numeric>

using namespace tf;
using namespace tf::planner;

int64_t StridedTensor::runOf(llvm::ArrayRef<int64_t> subtile,
                             llvm::ArrayRef<int64_t> extents) const {
  int64_t run = 1;
  for (int axis : order) {
    if (strides[axis] != run)
      break;
    run *= subtile[axis];
    if (subtile[axis] < extents[axis])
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
    StridedTensor &tensor = tensors[role];
    tensor.elementBits = copy.operand(role).elementBits;
    tensor.baseAlignment = tensor.elementsIn(copy.operand(role).alignBytes);
    tensor.lowest = tensor.highest = loops.offset[role];
    for (const CopyAxis &axis : loops.axes) {
      tensor.lowest +=
          std::min<int64_t>(axis.stride[role], 0) * (axis.extent - 1);
      tensor.highest +=
          std::max<int64_t>(axis.stride[role], 0) * (axis.extent - 1);
      tensor.order.push_back(int(tensor.strides.size()));
      tensor.strides.push_back(std::abs(axis.stride[role]));
    }
    auto rank = [&](int axis) {
      return std::tuple(!tensor.strides[axis], tensor.strides[axis], axis);
    };
    llvm::sort(tensor.order,
               [&](int one, int other) { return rank(one) < rank(other); });
  }
}

int64_t Box::stepOf(Role role, const Tile &tile) const {
  int64_t bits = 0;
  for (int axis : tensors[role].order)
    if (int64_t last = extents[axis] - tile.extents[axis])
      bits |= std::gcd(tile.paceOf(axis), last) * tensors[role].strides[axis];
  return bits & -bits;
}

/// The bits of all distances below `limit` between the runs of subtiles.
static int64_t distanceBits(const StridedTensor &tensor,
                            llvm::ArrayRef<int64_t> extents,
                            llvm::ArrayRef<int64_t> subtile, const Tile &tile,
                            int64_t limit) {
  int64_t bits = 0, run = 1;
  bool inRun = true;
  for (int axis : tensor.order) {
    inRun &= tensor.strides[axis] == run;
    if (inRun)
      run *= subtile[axis];
    if (inRun && subtile[axis] < tile.extents[axis])
      bits |= run;
    else if (!inRun && tile.extents[axis] > 1 && tensor.strides[axis] < limit)
      bits |= tensor.strides[axis];
    inRun &= subtile[axis] == extents[axis];
  }
  return bits;
}

int64_t Box::alignmentOf(Role role, llvm::ArrayRef<int64_t> subtile,
                         const Tile &tile) const {
  const StridedTensor &tensor = tensors[role];
  return powerOfTwoIn(tensor.baseAlignment | tensor.lowest |
                      stepOf(role, tile) |
                      distanceBits(tensor, extents, subtile, tile, INT64_MAX));
}

int64_t Box::alignmentInRow(Role role, llvm::ArrayRef<int64_t> subtile,
                            const Tile &tile) const {
  const StridedTensor &tensor = tensors[role];
  return powerOfTwoIn(distanceBits(tensor, extents, subtile, tile,
                                   tensor.runOf(tile.extents, extents)));
}

CopyKind Box::kind(const Target &target) const {
  const StridedTensor &source = tensors.source;
  int64_t elements = sizeOf(extents);
  if (source.bytesIn(elements) + tensors.destination.bytesIn(elements) <=
      capacitiesOf(target).l2WorkingSetBytes)
    return CopyKind::Cached;
  // Rows end at the latest at the destination's fastest axis.
  int64_t bits = source.baseAlignment | source.lowest;
  for (int axis : llvm::drop_begin(source.order))
    if (source.strides[axis] >= source.strides[tensors.destination.order[0]] &&
        source.strides[axis] > source.elementsIn(target.lineBytes))
      bits |= source.strides[axis];
  return bits % source.elementsIn(target.lineBytes) ? CopyKind::MisalignedRows
                                                    : CopyKind::AlignedRows;
}

int64_t Box::tilesAlong(int axis, const Tile &tile) const {
  return 1 + llvm::divideCeilSigned(extents[axis] - tile.extents[axis],
                                    tile.paceOf(axis));
}

int64_t Box::tileCount(const Tile &tile) const {
  int64_t count = 1;
  for (int axis : tensors.source.order)
    count *= tilesAlong(axis, tile);
  return count;
}
