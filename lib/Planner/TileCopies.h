//===- TileCopies.h - The transfers that move one side of a tile ----------===//
//
// A tile goes between a tensor and registers directly, or through a stage in
// shared memory. A stage keeps its tensor's order, and every stride modulo the
// width of a span, so that Spans.h can move rows of any alignment. If the side
// is shifted, every row starts at a span instead. searchSharedLayout then
// swizzles or pads the stage.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PLANNER_TILECOPIES_H
#define TF_LIB_PLANNER_TILECOPIES_H

#include "ThreadLayout.h"
#include "tf/Model/Request.h"

namespace tf::planner {

struct Stage {
  /// The copy between the tensor and the stage.
  Transfer copy;
  /// The size of its buffer.
  int64_t elements;
  /// What the plans of the two copies that use it count, in sum.
  Counts counts;
};

struct TileCopies {
  /// The load of the registers, or their store.
  Transfer registerCopy;
  std::optional<Stage> stage;
};

/// The tile of one tensor, with a mode for each axis of the box.
Operand globalTile(const Box &box, Role role, const Tile &tile);

/// The elements of a span, or 0 if the tile's rows are too short to have one.
int64_t spanOf(const Box &box, Role role, const Tile &tile,
               const Target &target);

/// The least bytes that a stage can have. Requires a span.
int64_t unpaddedStageBytes(const Box &box, Role role,
                           const ThreadLayout &layout, const Target &target);

TileCopies copyDirectly(const Box &box, Role role, const ThreadLayout &layout);

/// The stage takes at most `maxBytes`, if that is at least unpaddedStageBytes.
llvm::Expected<TileCopies> copyThroughStage(const Box &box, Role role,
                                            const ThreadLayout &layout,
                                            int64_t maxBytes,
                                            const Target &target);

} // namespace tf::planner

#endif // TF_LIB_PLANNER_TILECOPIES_H
