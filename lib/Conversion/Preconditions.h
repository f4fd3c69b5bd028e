//===- Preconditions.h - What the lowering needs of the IR around tiles ---===//

#ifndef TF_LIB_CONVERSION_PRECONDITIONS_H
#define TF_LIB_CONVERSION_PRECONDITIONS_H

#include "mlir/IR/Operation.h"

namespace tf {

/// Reports the first op under `root` that verifies and can be analyzed, but
/// would not run as written where it stands.
mlir::LogicalResult checkLoweringPreconditions(mlir::Operation *root);

/// Once tiles are lowered, reports a kernel whose own dynamic shared memory
/// lies where the lowering has put something.
mlir::LogicalResult checkDynamicSharedMemory(mlir::Operation *root);

} // namespace tf

#endif // TF_LIB_CONVERSION_PRECONDITIONS_H
