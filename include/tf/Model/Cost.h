//===- Cost.h - One number to rank ways of doing a copy -------------------===//

#ifndef TF_MODEL_COST_H
#define TF_MODEL_COST_H

#include "tf/Model/Efficiency.h"

namespace tf {

/// Lower is better. It ranks and never prints: it is no prediction of time.
int64_t costOf(const Figures &figures);

} // namespace tf

#endif // TF_MODEL_COST_H
