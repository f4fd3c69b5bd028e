//===- Costs.h - What ranks one way to copy a box against another ---------===//

#ifndef TF_LIB_PLANNER_COSTS_H
#define TF_LIB_PLANNER_COSTS_H

#include "Stage.h"

namespace tf::planner {

/// Counts for one tile.
class Terms {
public:
  double &operator[](CostTerm term) { return counts[size_t(term)]; }
  double operator[](CostTerm term) const { return counts[size_t(term)]; }
  Terms &operator+=(const Terms &other);
  /// With the excess terms, which follow from the others.
  CostVector completed() const;
  /// Lower is better. It ranks, and is no prediction of time.
  double weigh(const CostVector &weights) const;

private:
  CostVector counts{};
};

/// What a tile costs, whatever its mapping.
Terms tileTerms(const Box &box, const Tile &tile, const Target &target);

/// What a side adds if the mapping reaches global memory itself.
Terms directTerms(const Box &box, Role role, const Mapping &mapping,
                  const Target &target);

/// What it adds through `stage`, or with none through an ideal one. Nothing if
/// the side cannot be staged.
std::optional<Terms> stagedTerms(const Box &box, Role role,
                                 const Mapping &mapping, const Stage *stage,
                                 const Target &target);

/// What the block adds, given the bytes of each side's stage.
Terms blockTerms(const Box &box, const Mapping &mapping,
                 ByRole<double> stageBytes, const Target &target);

} // namespace tf::planner

#endif // TF_LIB_PLANNER_COSTS_H
