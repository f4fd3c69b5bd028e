//===- Uniformity.h - Copies are the whole block's ------------------------===//

#ifndef TF_LIB_ANALYSIS_UNIFORMITY_H
#define TF_LIB_ANALYSIS_UNIFORMITY_H

#include "mlir/IR/Operation.h"

namespace tf {

/// Reports a tile, a valid extent or a branch around a copy that is computed
/// from a thread's id, since no figure would hold for it. It follows arithmetic
/// only, not memory or loop-carried values.
mlir::LogicalResult verifyUniformCopies(mlir::Operation *root);

} // namespace tf

#endif // TF_LIB_ANALYSIS_UNIFORMITY_H
