//===- Search.h - The cheapest way to copy a box --------------------------===//

#ifndef TF_LIB_PLANNER_SEARCH_H
#define TF_LIB_PLANNER_SEARCH_H

#include "Costs.h"

namespace tf::planner {

struct Tiling {
  ThreadLayout layout;
  ByRole<TileCopies> copies;
  Terms terms;
  /// The weighted terms of all tiles together.
  double cost = 0;
};

/// Fails if every tile would cut a byte between its two elements.
llvm::Expected<Tiling> findTiling(const Box &box, const CostVector &weights,
                                  const Target &target);

} // namespace tf::planner

#endif // TF_LIB_PLANNER_SEARCH_H
