//===- Verdict.h - Contiguous and conflict-free ---------------------------===//

#ifndef TF_LIB_TRANSFER_FIGURES_VERDICT_H
#define TF_LIB_TRANSFER_FIGURES_VERDICT_H

#include "tf/Model/Efficiency.h"
#include "tf/Transfer/Transfer.h"

namespace tf {

/// For a copy between global and shared memory, says in each of `best` and
/// `worst` whether the tile divides, at their width, into lane groups that each
/// fill whole sectors and hit distinct banks. Leaves unset what it cannot tell.
void addVerdicts(const Transfer &transfer, const Target &target, Figures &best,
                 Figures &worst);

} // namespace tf

#endif // TF_LIB_TRANSFER_FIGURES_VERDICT_H
