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

/// Copies, their groups, and the vectors of register tiles.
void populateCopyPatterns(const mlir::TypeConverter &converter,
                          mlir::RewritePatternSet &patterns, bool scalar);

class TmaLowering;
/// The copies that `tma` has prepared.
void populateTmaPatterns(const mlir::TypeConverter &converter,
                         mlir::RewritePatternSet &patterns,
                         const TmaLowering &tma);

/// Copies between registers.
void populateExchangePatterns(const mlir::TypeConverter &converter,
                              mlir::RewritePatternSet &patterns);

/// Fails if a copy with this many values would make too much code.
llvm::Error checkValuesPerThread(int64_t values);

/// The address of a part of the shared memory that the lowering keeps for
/// itself, in the kernel of `user`.
llvm::Expected<mlir::Value>
emitWorkspace(Emitter &emitter, mlir::Operation *user, const Target &target,
              int64_t offsetBytes, int64_t sizeBytes);

} // namespace tf

#endif // TF_LIB_CONVERSION_PATTERNS_H
