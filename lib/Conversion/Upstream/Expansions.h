//===- Expansions.h - Ops that upstream's passes do not take to NVVM ------===//
//
// Each is rewritten with simpler ops, which those passes then lower.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_CONVERSION_UPSTREAM_EXPANSIONS_H
#define TF_LIB_CONVERSION_UPSTREAM_EXPANSIONS_H

#include "Integer.h"
#include "tf/Target/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/PatternMatch.h"

namespace tf {

/// Applies all the patterns below, and those that upstream has for the purpose.
mlir::LogicalResult expandOps(mlir::gpu::GPUModuleOp module);

/// Marks the reductions and shuffles that all threads of a block reach, so that
/// their expansions need not ask which lanes are active.
void markUniformWarpOps(mlir::gpu::GPUModuleOp module);
/// Reductions, shuffles and the ids of warps.
void populateWarpExpansions(mlir::RewritePatternSet &patterns);
/// Floats of 8 bits or fewer, and the math that libdevice and LLVM lack.
void populateArithmeticExpansions(mlir::RewritePatternSet &patterns,
                                  const Target &target);
/// Atomics, copies, shared allocations and vectors of several dimensions.
void populateMemoryExpansions(mlir::RewritePatternSet &patterns);

/// Declares a new buffer of `type`, which is in shared memory, in the module of
/// `user`.
mlir::Value emitStaticShared(Emitter &emitter, mlir::Operation *user,
                             mlir::MemRefType type,
                             mlir::IntegerAttr alignment = nullptr);

} // namespace tf

#endif // TF_LIB_CONVERSION_UPSTREAM_EXPANSIONS_H
