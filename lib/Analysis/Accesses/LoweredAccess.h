//===- LoweredAccess.h - From an upstream op to its instructions ----------===//

#ifndef TF_LIB_ANALYSIS_ACCESSES_LOWEREDACCESS_H
#define TF_LIB_ANALYSIS_ACCESSES_LOWEREDACCESS_H

#include "AccessPart.h"
#include "Symbolic/SymbolicValues.h"

namespace tf::lanes {

/// Why a lane moves no more in one instruction.
enum class WidthLimit : uint8_t {
  /// It moves all that the op has side by side.
  Size,
  /// The offsets allow more, but neither the op nor the buffer says so.
  UnstatedAlignment,
  Offsets,
  Mask,
  Scattered,
  Matrices
};

/// The instructions that upstream's lowering makes of one op.
struct LoweredAccess {
  /// The parts are not canonical yet.
  llvm::SmallVector<AccessPart, 1> parts;
  /// It says why there are no parts, if there are none.
  std::string reason;

  WidthLimit limit = WidthLimit::Size;
  /// With an unstated alignment, the width that stating it would give; for
  /// matrices, the bytes that a lane receives.
  int otherWidthBytes = 0;
  /// The width rests on an alignment that LLVM has to infer.
  bool infersAlignment = false;
  /// There are two parts, of which one runs: the first under upstream's
  /// pipeline, and the second, which is wider, under --tf-lower-to-nvvm.
  bool dependsOnPipeline = false;
  /// A loop takes it through a global array in steps of less than a sector.
  bool walksArray = false;
};

/// The most bytes that a lane can move in one instruction of this traffic.
inline int widestBytesOf(const Target &target, Traffic traffic) {
  return isGlobal(traffic) ? target.widestGlobalBytes
                           : target.widestSharedBytes;
}

/// `common` has the target, the threads and the guards around `op`.
LoweredAccess lowerAccess(mlir::Operation *op, SymbolicValues &values,
                          ExpressionPool &pool, const AccessPart &common);

} // namespace tf::lanes

#endif // TF_LIB_ANALYSIS_ACCESSES_LOWEREDACCESS_H
