//===- Costs.h - What ranks one way to copy a box against another ---------===//

#ifndef TF_LIB_PLANNER_COSTS_H
#define TF_LIB_PLANNER_COSTS_H

#include "Stage.h"

namespace tf::planner {

enum class Term : uint8_t {
  /// The sectors of each tensor that a tile covers.
  SourceSectors,
  DestinationSectors,
  /// Its separate stretches of each.
  SourceRuns,
  DestinationRuns,
  /// Sectors of the destination that it shares with another tile.
  PartedSectors,
  Blocks,
  /// Lines, summed over the requests.
  LoadLines,
  StoreLines,
  /// Of those, the ones beyond what the bytes need, on a side with no stage.
  ScatteredLoads,
  ScatteredStores,
  /// Sectors that a store does not fill.
  PartialStores,
  Wavefronts,
  Instructions,
  // The next six are the tile's sectors, times:
  /// the share of the whole that one block is;
  Imbalance,
  /// the barriers that they wait at;
  Barriers,
  /// the share by which too few loads are in flight;
  Starvation,
  /// the bytes in flight, which blur the order that DRAM sees;
  Crowding,
  /// the sectors of one thread;
  ThreadSectors,
  /// the share of a multiprocessor that one block is.
  Lumpiness,
  /// Requests on a side with no stage.
  DirectLoads,
  DirectStores,
  /// Weighing derives these: the direct requests, and the lines and wavefronts,
  /// beyond those that the time of the sectors hides.
  ExcessRequests,
  ExcessPasses,
  Count
};

/// Counts for one tile.
class Terms {
public:
  double &operator[](Term term) { return counts[size_t(term)]; }
  double operator[](Term term) const { return counts[size_t(term)]; }
  Terms &operator+=(const Terms &other);
  /// Lower is better. It ranks, and is no prediction of time.
  double weigh(const Box &box) const;

private:
  std::array<double, size_t(Term::Count)> counts{};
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
