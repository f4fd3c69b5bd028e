//===- Costs.h - What ranks one way to copy a box against another ---------===//

#ifndef TF_LIB_PLANNER_COSTS_H
#define TF_LIB_PLANNER_COSTS_H

#include "TileCopies.h"

namespace tf::planner {

/// The count of each CostTerm for one tile.
class Terms {
public:
  double &operator[](CostTerm term) { return counts[size_t(term)]; }
  double operator[](CostTerm term) const { return counts[size_t(term)]; }
  Terms &operator+=(const Terms &other);
  /// The counts with the excess terms filled in, which follow from the others.
  CostVector completed() const;
  /// Lower is better. It ranks, and is no prediction of time.
  double weigh(const CostVector &weights) const;

private:
  CostVector counts{};
};

/// What a tile costs under any thread layout.
Terms tileTerms(const Box &box, const Tile &tile, const Target &target);

/// An estimate of what one side adds, from a formula that plans nothing and
/// assumes no bank conflict. Returns nothing if the side cannot go this way.
std::optional<Terms> estimateSide(const Box &box, Role role,
                                  const ThreadLayout &layout, bool staged,
                                  const Target &target);

/// Corrects such an estimate by the figures of the side's real copies.
llvm::Expected<Terms> countSide(Terms estimate, Role role,
                                const TileCopies &copies, const Target &target);

/// What the block adds, given the bytes of its stages.
Terms blockTerms(const Box &box, const ThreadLayout &layout,
                 int64_t sharedBytes, const Target &target);

} // namespace tf::planner

#endif // TF_LIB_PLANNER_COSTS_H
