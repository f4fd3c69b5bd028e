//===- Stage.h - One side of a tile, laid out in shared memory ------------===//
//
// A stage keeps its side's order, and every stride modulo the width of a span,
// so that Spans.h can move it. Whole spans of padding spread it over the banks.
// If the side is shifted, every row starts at a span instead.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PLANNER_STAGE_H
#define TF_LIB_PLANNER_STAGE_H

#include "Mapping.h"

namespace tf::planner {

struct Stage {
  PartStrides strides;
  /// With room to start anywhere in the first span.
  int64_t elements = 0;
  /// For one request that reorders, and for one of spans.
  double reorderWavefronts = 0, spanWavefronts = 0;
};

/// The elements of a span; 0 if the tile's rows are too short to have one.
int64_t spanOf(const Box &box, Role role, const Tile &tile,
               const Target &target);

/// The stage with the fewest wavefronts found. Requires a span.
Stage layOutStage(const Box &box, Role role, const Mapping &mapping,
                  const Target &target);

} // namespace tf::planner

#endif // TF_LIB_PLANNER_STAGE_H
