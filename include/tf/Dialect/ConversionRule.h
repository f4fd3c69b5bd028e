//===- ConversionRule.h - How a function's copies convert elements --------===//

#ifndef TF_DIALECT_CONVERSIONRULE_H
#define TF_DIALECT_CONVERSIONRULE_H

#include "mlir/IR/Operation.h"

namespace tf {

/// The rule stands on the function, not on a copy, so that it holds for
/// whatever copies a pass puts in the place of one.
inline constexpr llvm::StringLiteral kConversionAttrName = "tf.conversion";

enum class ConversionRule : uint8_t {
  /// The default: what an integer or a float of 8 bits or fewer cannot hold
  /// becomes the nearest finite value.
  Saturating,
  /// Overflow and infinity give infinity in f8E5M2, and NaN in f8E4M3FN.
  Nonsaturating,
  /// A conversion to an integer gives 0 for a zero of either sign, and else 1.
  Nonzero
};

/// The rule of the function that is or holds `op`.
ConversionRule conversionRuleOf(mlir::Operation *op);

/// Checks `value` as the tf.conversion of `op`.
mlir::LogicalResult verifyConversionRule(mlir::Operation *op,
                                         mlir::Attribute value);

} // namespace tf

#endif // TF_DIALECT_CONVERSIONRULE_H
