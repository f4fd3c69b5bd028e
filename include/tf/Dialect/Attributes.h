//===- Attributes.h - Layouts and figures as attributes -------------------===//

#ifndef TF_DIALECT_ATTRIBUTES_H
#define TF_DIALECT_ATTRIBUTES_H

#include "tf/Dialect/Dialect.h"
#include "tf/Dialect/Interfaces.h"

namespace tf {

/// A figure as #tf.efficiency prints it, so that its text reads back equal.
struct Decimal {
  static constexpr int64_t kUnitsInOne = 10000;
  int64_t units = 0;

  /// The nearest one, except that only a whole number becomes a whole number:
  /// a copy that wastes a little never shows a utilization of 1.
  static Decimal nearest(double value);
  double toDouble() const { return double(units) / kUnitsInOne; }
  bool operator==(const Decimal &) const = default;
};

inline llvm::hash_code hash_value(Decimal decimal) {
  return llvm::hash_value(decimal.units);
}

/// The bits of an integer or a float attribute; the low 64 of a wider one.
uint64_t bitsOfNumber(mlir::Attribute number);

} // namespace tf

#define GET_ATTRDEF_CLASSES
#include "tf/Dialect/Attributes.h.inc"

#endif // TF_DIALECT_ATTRIBUTES_H
