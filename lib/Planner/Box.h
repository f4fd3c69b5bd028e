//===- Box.h - The part of a copy that one tiling serves ------------------===//

#ifndef TF_LIB_PLANNER_BOX_H
#define TF_LIB_PLANNER_BOX_H

#include "tf/Planner/Tuning.h"
#include "tf/Transfer/Axes.h"

namespace tf::planner {

/// The source or the destination. Offsets and alignments count elements.
struct StridedTensor {
  int elementBits;
  int64_t baseAlignment;
  /// The offsets of the elements at the lowest address and at the highest.
  int64_t lowest, highest;
  /// The stride of each axis, without its sign.
  Shape strides;
  /// The axes by rising stride, with those of stride 0 last.
  llvm::SmallVector<int> order;

  int64_t elementsIn(int64_t bytes) const {
    return std::max<int64_t>(1, bytes * 8 / elementBits);
  }
  double bytesIn(int64_t elements) const {
    return double(elements) * elementBits / 8;
  }
  /// The elements that a subtile with these extents has side by side.
  int64_t runOf(llvm::ArrayRef<int64_t> subtile,
                llvm::ArrayRef<int64_t> extents) const;
};

/// Tiles overlap along one axis where only whole sectors are to be written.
struct Tile {
  Shape extents;
  /// The seam is the number of coordinates that neighbours share on that axis.
  std::optional<int> seamAxis;
  int64_t seam = 0;

  int64_t size() const { return sizeOf(extents); }
  /// The distance from one tile to the next along `axis`.
  int64_t paceOf(int axis) const {
    return extents[axis] - (axis == seamAxis ? seam : 0);
  }
};

/// A rectangular part of the copy, all of whose tiles have one shape.
struct Box {
  Box(const Transfer &copy, CopyAxes loops);

  /// The destination's strides are positive. There is at least one axis.
  CopyAxes loops;
  Shape extents;
  ByRole<StridedTensor> tensors;
  bool converts;
  /// Loads may take in the rest of each span that they touch.
  bool mayShiftLoads = false;

  /// A power of two that divides the distance between any two tiles; 0 if there
  /// is only one.
  int64_t stepOf(Role role, const Tile &tile) const;
  /// The alignment of every run of a `subtile` of a tile, wherever it lies.
  int64_t alignmentOf(Role role, llvm::ArrayRef<int64_t> subtile,
                      const Tile &tile) const;
  /// The alignment of those runs from the start of their row of the tile.
  int64_t alignmentInRow(Role role, llvm::ArrayRef<int64_t> subtile,
                         const Tile &tile) const;
  CopyKind kind(const Target &target) const;
  int64_t tilesAlong(int axis, const Tile &tile) const;
  int64_t tileCount(const Tile &tile) const;
};

} // namespace tf::planner

#endif // TF_LIB_PLANNER_BOX_H
