//===- PlanFigures.h - A plan's figures over all run-time values ----------===//

#ifndef TF_LIB_TRANSFER_FIGURES_PLANFIGURES_H
#define TF_LIB_TRANSFER_FIGURES_PLANFIGURES_H

#include "tf/Model/Result.h"
#include "tf/Transfer/Plan.h"

namespace tf {

/// The most steps spent on the bindings of one side, or of one tile. Past it,
/// cruder bounds stand in.
inline constexpr int64_t kBindingWork = int64_t{1} << 24;

struct PlanFigures {
  /// With run-time valid extents, `best` is that of a whole tile.
  Figures best, worst;
  /// The costliest request of each side of a whole tile.
  std::vector<SampleRequest> samples;
};

PlanFigures figuresOf(const Plan &plan, const Target &target, bool withSamples);

} // namespace tf

#endif // TF_LIB_TRANSFER_FIGURES_PLANFIGURES_H
