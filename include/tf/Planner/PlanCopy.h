//===- PlanCopy.h - A whole kernel for a copy between two tensors ---------===//
//
// Each block moves one tile, in up to four copies:
//
//   source -> [shared] -> registers -> [shared] -> destination
//
// The copies to and from registers reorder the elements. A side is staged in
// shared memory where that order would use global memory badly. The last tile
// of an axis moves back to end at its edge, so no tile is masked, and a few
// elements may be written twice with one value.
//
//===----------------------------------------------------------------------===//

#ifndef TF_PLANNER_PLANCOPY_H
#define TF_PLANNER_PLANCOPY_H

#include "tf/Planner/Tuning.h"
#include "tf/Transfer/Transfer.h"

namespace tf {

/// Along one axis, tile n lies at the position min(n * pace, last).
struct GridAxis {
  int64_t tiles, pace, last;
  /// What each position adds to a side's index. Where that is negative,
  /// positions count down from `last` instead.
  ByRole<int64_t> weight;
};

/// One digit of a block's number. It adds itself times `scale` to the tile's
/// number on an axis.
struct GridDigit {
  int axis;
  int64_t count, scale;
};

/// What a copy by sectors leaves out at the two ends of an axis.
struct SeamEnds {
  int axis;
  /// For the blocks of its first tile, and of its last.
  Transfer head, tail;
};

/// A box of the tensors, and the consecutive blocks that copy it.
struct CopyRegion {
  llvm::SmallVector<GridAxis> axes;
  /// Fastest first.
  llvm::SmallVector<GridDigit> grid;
  /// A global tile's base lies its index times this many elements past its
  /// tensor's base; 0 if it never moves. A staged tile that is aligned to
  /// less than its copy's width lies the same distance into its stage, modulo
  /// that.
  ByRole<int64_t> step;
  /// What each block does, in order.
  std::vector<Transfer> copies;
  std::optional<SeamEnds> ends;

  int64_t blocks() const;
  /// Every copy, each with the number of blocks that run it.
  llvm::SmallVector<std::pair<const Transfer *, int64_t>> listCopies() const;
};

struct PlannedCopy {
  int threads = 1;
  /// The bulk, then any thin edges that would have cost it its alignment, or
  /// let its shifted loads leave the source.
  std::vector<CopyRegion> regions;
  /// The size of each side's stage in shared memory, or 0.
  ByRole<int64_t> stageElements;
  int stageAlignBytes = 0;
  /// The tf.prefetch of the loads from the source, or 0.
  int prefetchBytes = 0;
  /// What the bulk was ranked by, for all its tiles together, and which
  /// numbers of the Tuning applied.
  CostVector terms{};
  CopyKind kind{};

  int64_t blocks() const;
};

/// Whether `copy` joins two global tiles and leaves all else open: no split, no
/// pin and no mask.
bool leavesAllOpen(const Transfer &copy);

/// Plans such a copy, of any size, from the cost model alone. Fails on run-time
/// entries, on a swizzle, and on a destination that overlaps itself.
llvm::Expected<PlannedCopy> planCopy(const Transfer &copy, const Target &target,
                                     const Tuning &tuning = defaultTuning());

} // namespace tf

#endif // TF_PLANNER_PLANCOPY_H
