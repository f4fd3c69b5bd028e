//===- Patterns.h - The dialect's lowering patterns, by kind of op --------===//

#ifndef TF_LIB_CONVERSION_PATTERNS_H
#define TF_LIB_CONVERSION_PATTERNS_H

#include "mlir/Transforms/DialectConversion.h"

namespace tf {

/// Buffers, allocations and views.
void populateTilePatterns(const mlir::TypeConverter &converter,
                          mlir::RewritePatternSet &patterns);

/// Copies, their groups, and the vectors of register tiles.
void populateCopyPatterns(const mlir::TypeConverter &converter,
                          mlir::RewritePatternSet &patterns, bool scalar);

} // namespace tf

#endif // TF_LIB_CONVERSION_PATTERNS_H
