//===- Cost.h - One number to rank ways of doing a copy -------------------===//

#ifndef TF_MODEL_COST_H
#define TF_MODEL_COST_H

#include "tf/Model/Result.h"

namespace tf {

/// Lower is better. It ranks and never prints: it is no prediction of time.
int64_t costOf(const Figures &figures);

/// The same on a busy multiprocessor, which issues a shared request while it
/// serves the one before. Layouts are ranked by this, so that none trades
/// wavefronts for fewer requests.
double busyCostOf(const Figures &figures);

/// busyCostOf, were every load that can hit in L1 to do so. What a wasteful
/// load fetches for nothing, the next one often finds there.
double cachedCostOf(const Figures &figures);

/// The distinct lines of a request to global memory.
int64_t countLines(const Target &target, const LaneAccess &access);

/// What a store costs beyond its share of costOf, for touching many lines.
int64_t scatterCostOf(int64_t lines, int64_t sectors);

/// The most that one more line of a store was seen to cost, even where its
/// sectors should have hidden it.
inline constexpr double kWorstStoredLineWeight = 4;

/// Of one barrier in a block of `threads`, on the same scale.
int64_t barrierCost(int64_t threads);

/// By how much a kernel may slow down, at least 1, because fewer of its blocks
/// fit a multiprocessor once each takes more shared memory.
double occupancyLoss(const Target &target, int64_t threads, int64_t bytesBefore,
                     int64_t bytesAfter);

} // namespace tf

#endif // TF_MODEL_COST_H
