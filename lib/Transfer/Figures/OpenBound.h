//===- OpenBound.h - What no split can beat -------------------------------===//

#ifndef TF_LIB_TRANSFER_FIGURES_OPENBOUND_H
#define TF_LIB_TRANSFER_FIGURES_OPENBOUND_H

#include "tf/Model/Efficiency.h"
#include "tf/Transfer/Transfer.h"

namespace tf {

/// For a copy between two memories: the greatest width, and the fewest sectors
/// and wavefronts, under any split and any run-time values. `via` names the
/// traffic; only a pinned instruction narrows the bound.
Figures boundOverSplits(const Transfer &transfer, const Target &target,
                        Via via);

/// A weaker bound that needs no walk over the tile: no waste, at the widest
/// access.
Figures denseBound(const Transfer &transfer, const Target &target, Via via);

/// Whether `figures` have the width, sectors and wavefronts of `bound`.
bool attains(const Figures &figures, const Figures &bound);

} // namespace tf

#endif // TF_LIB_TRANSFER_FIGURES_OPENBOUND_H
