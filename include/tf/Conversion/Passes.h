//===- Passes.h - Lowering tiles and kernels ------------------------------===//

#ifndef TF_CONVERSION_PASSES_H
#define TF_CONVERSION_PASSES_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/DialectConversion.h"

namespace tf {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tf/Conversion/Passes.h.inc"

/// A tile in memory becomes a pointer, its offset term and its run-time
/// entries. One in registers becomes a vector of 32-bit words, packed in value
/// order.
void populateTileTypeConversions(mlir::TypeConverter &converter);

/// Patterns for every op of the dialect, under those type conversions. Copies
/// by TMA change their kernel's arguments, so only the pass lowers those.
void populateTileToNVVMPatterns(const mlir::TypeConverter &converter,
                                mlir::RewritePatternSet &patterns,
                                bool scalar = false);

/// Registers the conversions to LLVM that tf-convert-kernels-to-llvm draws on.
void registerKernelConversions(mlir::DialectRegistry &registry);

} // namespace tf

#endif // TF_CONVERSION_PASSES_H
