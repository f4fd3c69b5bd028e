//===- Box.h - The part of a copy that one tiling serves ------------------===//

#ifndef TF_LIB_PLANNER_BOX_H
#define TF_LIB_PLANNER_BOX_H

#include "tf/Planner/Tuning.h"
#include "tf/Transfer/Axes.h"

namespace tf::planner {

/// One tensor. Offsets and alignments count elements.
struct Side {
  int elementBits;
  int64_t baseAlignment;
  /// Of the elements at the lowest address and the highest.
  int64_t lowest, highest;
  /// For each axis, without its sign.
  Shape strides;
  /// The axes by rising stride, with those of stride 0 last.
  llvm::SmallVector<int> order;

  int64_t elementsIn(int64_t bytes) const {
    return std::max<int64_t>(1, bytes * 8 / elementBits);
  }
  double bytesIn(int64_t elements) const {
    return double(elements) * elementBits / 8;
  }
  /// The elements that a corner with these extents has side by side.
  int64_t runOf(llvm::ArrayRef<int64_t> corner,
                llvm::ArrayRef<int64_t> extents) const;
};

/// Tiles overlap along one axis where only whole sectors are to be written.
struct Tile {
  Shape extents;
  /// That axis, if any, and the coordinates that two neighbours share on it.
  std::optional<int> seamAxis;
  int64_t seam = 0;

  int64_t size() const { return sizeOf(extents); }
  int64_t paceOf(int axis) const {
    return extents[axis] - (axis == seamAxis ? seam : 0);
  }
};

struct Box {
  Box(const Transfer &copy, CopyAxes loops);

  /// The destination's strides are positive. There is at least one axis.
  CopyAxes loops;
  Shape extents;
  ByRole<Side> sides;
  bool converts;
  /// Loads may take in the rest of each span that they touch.
  bool mayShiftLoads = false;

  /// A power of two that divides the distance between any two tiles; 0 if there
  /// is only one.
  int64_t stepOf(Role role, const Tile &tile) const;
  /// The alignment of every run of a `corner` of a tile, wherever it lies.
  int64_t alignmentOf(Role role, llvm::ArrayRef<int64_t> corner,
                      const Tile &tile) const;
  /// The same, if the tile's rows were moved to aligned addresses.
  int64_t alignmentInRow(Role role, llvm::ArrayRef<int64_t> corner,
                         const Tile &tile) const;
  CopyKind kind(const Target &target) const;
  int64_t tilesAlong(int axis, const Tile &tile) const;
  int64_t tileCount(const Tile &tile) const;
};

} // namespace tf::planner

#endif // TF_LIB_PLANNER_BOX_H
