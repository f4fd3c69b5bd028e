//===- PtxVersion.h - The version of PTX that lowered IR needs ------------===//

#ifndef TF_TRANSLATE_PTXVERSION_H
#define TF_TRANSLATE_PTXVERSION_H

#include "tf/Target/Target.h"

#include "mlir/IR/Operation.h"

namespace tf {

/// The oldest version, times ten, that has the target and the instructions that
/// TileFerry emits for the llvm ops under `root`. A driver refuses any version
/// that is newer than itself.
int oldestPtxVersion(mlir::Operation *root, const Target &target);

} // namespace tf

#endif // TF_TRANSLATE_PTXVERSION_H
