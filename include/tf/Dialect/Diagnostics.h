//===- Diagnostics.h - The core's errors as located diagnostics -----------===//

#ifndef TF_DIALECT_DIAGNOSTICS_H
#define TF_DIALECT_DIAGNOSTICS_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/Error.h"

namespace tf {

/// Reports `error`, if there is one, at the op.
inline mlir::LogicalResult diagnose(mlir::Operation *op, llvm::Error error) {
  if (!error)
    return mlir::success();
  return op->emitOpError(llvm::toString(std::move(error)));
}

} // namespace tf

#endif // TF_DIALECT_DIAGNOSTICS_H
