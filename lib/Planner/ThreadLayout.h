//===- ThreadLayout.h - Which thread holds which elements of a tile -------===//
//
// A thread holds a subtile that is whole vectors on both sides, such as 4x4
// floats of a transpose or 16 pixels of 3 bytes, and repeats it.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PLANNER_THREADLAYOUT_H
#define TF_LIB_PLANNER_THREADLAYOUT_H

#include "Box.h"

namespace tf::planner {

/// One factor of an axis of the tile. It adds 0, `step`, 2 * `step` and so on
/// to the coordinate.
struct AxisFactor {
  /// Whether it counts within a thread's subtile, across threads, or across the
  /// repeats of the subtile.
  enum class Level : uint8_t { Subtile, Thread, Repeat };
  Level level;
  int axis;
  int64_t extent, step;

  bool operator==(const AxisFactor &) const = default;
};

/// A thread-value layout, in a form that is quick to enumerate and to estimate.
struct ThreadLayout {
  Tile tile;
  /// The factors are sorted by level, and within one the fastest is first.
  llvm::SmallVector<AxisFactor, 12> factors;
  /// The elements of one access to each side.
  ByRole<int64_t> vector;
  int64_t threads = 1, values = 1;
  /// The sides whose vectors are not aligned in their tensors. The source is
  /// then loaded by shifts, and the destination is stored by shifted spans.
  ByRole<bool> shifted;

  ShardLayout toShard() const;
};

/// Layouts for vectors of each width, lanes along either side or both, and
/// several sizes of block.
std::vector<ThreadLayout> listThreadLayouts(const Box &box, const Tile &tile,
                                            const Target &target);

/// The split in which consecutive threads take consecutive aligned vectors of
/// one side, or nothing if `threads` do not divide the tile evenly that way.
std::optional<ShardLayout> coalescedSplit(const Box &box, Role role,
                                          const Tile &tile, int64_t vector,
                                          int64_t threads,
                                          const Target &target);

} // namespace tf::planner

#endif // TF_LIB_PLANNER_THREADLAYOUT_H
