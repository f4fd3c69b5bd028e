//===- Outlining.h - What upstream's kernel outlining leaves open ---------===//

#ifndef TF_DIALECT_OUTLINING_H
#define TF_DIALECT_OUTLINING_H

#include "mlir/IR/Value.h"

namespace tf {

/// Whether `buffer` is a kernel's argument that states no tf.align, in a module
/// that also holds the host's code. Upstream's outlining makes such arguments.
/// Their launches decide their alignment, and a verifier may not look at those,
/// so the passes check it with inheritAlignments.
bool mayInheritAlignment(mlir::Value buffer);

} // namespace tf

#endif // TF_DIALECT_OUTLINING_H
