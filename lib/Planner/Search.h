//===- Search.h - The cheapest way to copy a box --------------------------===//

#ifndef TF_LIB_PLANNER_SEARCH_H
#define TF_LIB_PLANNER_SEARCH_H

#include "Costs.h"

namespace tf::planner {

struct Tiling {
  Mapping mapping;
  ByRole<std::optional<Stage>> stages;
  Terms terms;
  /// Of all tiles together.
  double cost = 0;
};

/// Nothing if every tile would part the two halves of a byte.
std::optional<Tiling> findTiling(const Box &box, const CostVector &weights,
                                 const Target &target);

} // namespace tf::planner

#endif // TF_LIB_PLANNER_SEARCH_H
