//===- Grid.h - The order in which blocks take tiles ----------------------===//

#ifndef TF_LIB_PLANNER_GRID_H
#define TF_LIB_PLANNER_GRID_H

#include "Box.h"
#include "tf/Planner/PlanCopy.h"

namespace tf::planner {

/// A region with its grid, and no copies yet. The blocks that run at one time
/// cover long runs of both tensors, so that DRAM serves whole pages and L2
/// joins the sectors that tiles share.
CopyRegion gridOf(const Box &box, const Tile &tile, const BlockOrder &order);

} // namespace tf::planner

#endif // TF_LIB_PLANNER_GRID_H
