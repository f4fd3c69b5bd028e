//===- Integer.h - Integer arithmetic that emits IR -----------------------===//

#ifndef TF_LIB_CONVERSION_INTEGER_H
#define TF_LIB_CONVERSION_INTEGER_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Builders.h"

namespace tf {

using Emitter = mlir::ImplicitLocOpBuilder;

/// A constant, or an IR value of an integer type. Operators fold what they can
/// and emit the rest, so that the plan's templates can compute addresses with
/// it. Mixed widths are sign-extended; `/`, `%` and `>>` are unsigned.
/// Comparisons are signed, and give an i1 or the constants 0 and 1.
class Integer {
public:
  Integer(int64_t constant = 0) : number(constant) {}
  Integer(Emitter &emitter, mlir::Value value)
      : emitter(&emitter), held(value) {}

  bool is(int64_t constant) const { return !held && number == constant; }
  std::optional<int64_t> constant() const {
    return held ? std::nullopt : std::optional(number);
  }
  /// Null for a constant.
  mlir::Value value() const { return held; }
  /// As an IR value of this many bits.
  mlir::Value emit(Emitter &into, unsigned bits) const;
  Integer resized(unsigned bits) const {
    return held ? Integer(*emitter, emit(*emitter, bits)) : *this;
  }

  friend Integer operator+(Integer left, Integer right);
  friend Integer operator-(Integer left, Integer right);
  friend Integer operator*(Integer left, Integer right);
  friend Integer operator/(Integer left, Integer right);
  friend Integer operator%(Integer left, Integer right);
  friend Integer operator&(Integer left, Integer right);
  friend Integer operator|(Integer left, Integer right);
  friend Integer operator^(Integer left, Integer right);
  friend Integer operator<<(Integer left, Integer right);
  friend Integer operator>>(Integer left, Integer right);
  friend Integer isLess(Integer left, Integer right);
  friend Integer isEqual(Integer left, Integer right);
  /// `bits` is the result's width, which constants cannot tell.
  friend Integer select(Integer condition, Integer ifTrue, Integer ifFalse,
                        unsigned bits);
  /// Halves, rounding down.
  friend Integer floorHalf(Integer number);

private:
  template <typename Op, typename Fold, typename... Leading>
  static Integer apply(Integer left, Integer right, Fold fold,
                       Leading... leading);

  Emitter *emitter = nullptr;
  mlir::Value held;
  int64_t number = 0;
};

/// For conditions.
Integer both(Integer left, Integer right);
inline Integer negate(Integer condition) { return condition ^ 1; }

/// Null for a null `result`. PTX that clobbers memory is also kept in order.
mlir::Value emitInlinePTX(Emitter &emitter, mlir::Type result,
                          llvm::StringRef text, llvm::StringRef constraints,
                          mlir::ValueRange operands);

enum class IdKind : uint8_t { Thread, Block };

/// The thread's or the block's number, with x fastest. `user` is any op of the
/// kernel.
Integer emitLinearId(Emitter &emitter, mlir::Operation *user, IdKind kind);

} // namespace tf

#endif // TF_LIB_CONVERSION_INTEGER_H
