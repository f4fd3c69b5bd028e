//===- Regions.h - From a tiling to its grid and its copies ---------------===//

#ifndef TF_LIB_PLANNER_REGIONS_H
#define TF_LIB_PLANNER_REGIONS_H

#include "Search.h"
#include "tf/Planner/PlanCopy.h"

namespace tf::planner {

/// A plan of one region, which copies `box`.
PlannedCopy planBulk(const Box &box, const Tiling &tiling,
                     const BlockOrder &order, const Target &target);

/// A region that copies a thin box straight from tensor to tensor.
llvm::Expected<CopyRegion> planEdge(const Box &box, int threads,
                                    const BlockOrder &order,
                                    const Target &target);

} // namespace tf::planner

#endif // TF_LIB_PLANNER_REGIONS_H
