//===- Edges.h - Thin boxes that are cut from the bulk of a copy ----------===//

#ifndef TF_LIB_PLANNER_EDGES_H
#define TF_LIB_PLANNER_EDGES_H

#include "Box.h"

namespace tf::planner {

/// The bulk of a copy, then its edges.
using Boxes = llvm::SmallVector<Box, 1>;

/// Cuts edges so that the bulk's length is a whole number of sectors.
Boxes cutIntoBoxes(const Transfer &copy, CopyAxes loops, const Target &target);

/// Cuts more, if needed, so that every span that the bulk touches lies between
/// the source's first element and its last. Returns nothing if that would take
/// a thick edge.
std::optional<Boxes> clearSourceEnds(const Transfer &copy, Boxes boxes,
                                     const Target &target);

} // namespace tf::planner

#endif // TF_LIB_PLANNER_EDGES_H
