//===- Costs.h - What ranks one way to copy a box against another ---------===//

#ifndef TF_LIB_PLANNER_COSTS_H
#define TF_LIB_PLANNER_COSTS_H

#include "Stage.h"

namespace tf::planner {

enum class Term : uint8_t {
  /// Sectors of both tensors that a tile covers.
  Sectors,
  /// Separate stretches of memory, each of which opens a page of DRAM.
  SourceRuns,
  DestinationRuns,
  /// Runs that share a sector with another tile.
  RaggedDestinationRuns,
  Blocks,
  /// Sectors, times the share of the work that one block is.
  Imbalance,
  /// Lines, summed over the requests.
  LoadLines,
  StoreLines,
  /// Sectors that a store does not fill.
  PartialStores,
  Wavefronts,
  Instructions,
  /// Sectors, times the barriers that they wait at.
  Barriers,
  /// Sectors, times the share by which too few loads are in flight.
  Starvation,
  Count
};

/// Counts for one tile.
class Terms {
public:
  double &operator[](Term term) { return counts[size_t(term)]; }
  double operator[](Term term) const { return counts[size_t(term)]; }
  Terms &operator+=(const Terms &other);
  /// Lower is better. It ranks, and is no prediction of time.
  double weigh() const;

private:
  std::array<double, size_t(Term::Count)> counts{};
};

/// What a tile costs, whatever its mapping.
Terms tileTerms(const Box &box, const Shape &tile, const Target &target);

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
