//===- HostLaunches.h - Giving a launch what its lowered kernel needs -----===//

#ifndef TF_LIB_CONVERSION_UPSTREAM_HOSTLAUNCHES_H
#define TF_LIB_CONVERSION_UPSTREAM_HOSTLAUNCHES_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/SetVector.h"

namespace tf {

/// The modules with a kernel that takes tensor maps and that the host launches.
llvm::SmallSetVector<mlir::gpu::GPUModuleOp, 2>
modulesLaunchedWithTensorMaps(mlir::Operation *root);

/// Does the work of tf-update-launches. A second call changes nothing.
mlir::LogicalResult updateLaunches(mlir::Operation *root);

} // namespace tf

#endif // TF_LIB_CONVERSION_UPSTREAM_HOSTLAUNCHES_H
