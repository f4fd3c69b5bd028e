//===- RequestedCopy.h - A planned kernel's request, as a kernel ----------===//

#ifndef TF_LIB_RUN_REQUESTEDCOPY_H
#define TF_LIB_RUN_REQUESTEDCOPY_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace tf {

/// A kernel with the same arguments that only makes the copy which `kernel`
/// marks as requested; null if it has no marks. Fails, having emitted the
/// error, if the marks describe no copy.
mlir::FailureOr<mlir::OwningOpRef<mlir::gpu::GPUFuncOp>>
requestedCopyOf(mlir::gpu::GPUFuncOp kernel);

} // namespace tf

#endif // TF_LIB_RUN_REQUESTEDCOPY_H
