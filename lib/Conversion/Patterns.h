//===- Patterns.h - The dialect's lowering patterns, by kind of op --------===//

#ifndef TF_LIB_CONVERSION_PATTERNS_H
#define TF_LIB_CONVERSION_PATTERNS_H

#include "Integer.h"
#include "tf/Target/Target.h"

#include "mlir/Transforms/DialectConversion.h"

namespace tf {

/// Buffers, allocations and views.
void populateTilePatterns(const mlir::TypeConverter &converter,
                          mlir::RewritePatternSet &patterns);

class TmaLowering;
/// Copies, their groups, and the vectors of register tiles. A copy that is
/// pinned to TMA needs `tma` to have prepared it.
void populateCopyPatterns(const mlir::TypeConverter &converter,
                          mlir::RewritePatternSet &patterns, bool scalar,
                          const TmaLowering *tma);

/// The address of a part of the shared memory that the lowering keeps for
/// itself, in the kernel of `user`.
llvm::Expected<mlir::Value>
emitWorkspace(Emitter &emitter, mlir::Operation *user, const Target &target,
              int64_t offsetBytes, int64_t sizeBytes);

} // namespace tf

#endif // TF_LIB_CONVERSION_PATTERNS_H
