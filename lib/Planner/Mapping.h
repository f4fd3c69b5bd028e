//===- Mapping.h - Which thread reorders which elements of a tile ---------===//
//
// A thread holds a corner of the tile that is whole vectors on both sides, such
// as 4x4 floats of a transpose or 16 pixels of 3 bytes, and repeats it.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PLANNER_MAPPING_H
#define TF_LIB_PLANNER_MAPPING_H

#include "Box.h"
#include "tf/Model/Request.h"

namespace tf::planner {

/// One digit of an axis of the tile.
struct Part {
  enum class Level : uint8_t { Corner, Thread, Repeat };
  Level level;
  int axis;
  /// It adds 0, `step`, and so on to the coordinate.
  int64_t extent, step;

  bool operator==(const Part &) const = default;
};

struct Mapping {
  Tile tile;
  /// By level, and within one the fastest first.
  llvm::SmallVector<Part, 12> parts;
  /// The elements of one access.
  ByRole<int64_t> vector;
  int64_t threads = 1, values = 1;
  /// The sides whose vectors are not aligned in their tensors. The source is
  /// then loaded by shifts, and the destination is stored by shifted spans.
  ByRole<bool> shifted;
};

/// Mappings for vectors of each width, lanes along either side or both, and
/// several sizes of block.
std::vector<Mapping> listMappings(const Box &box, const Tile &tile,
                                  const Target &target);

/// The distance that each part moves on one side, in elements, without signs.
using PartStrides = llvm::SmallVector<int64_t, 12>;
PartStrides globalStrides(const Side &side, const Mapping &mapping);

/// What one warp asks for in its first access, from the offset `first`.
LaneAccess firstRequest(const Side &side, const Mapping &mapping,
                        const PartStrides &strides, int64_t vector,
                        int64_t warp, int64_t first);

} // namespace tf::planner

#endif // TF_LIB_PLANNER_MAPPING_H
