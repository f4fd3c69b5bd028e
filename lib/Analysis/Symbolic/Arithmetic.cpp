//===- Arithmetic.cpp - The arith and index dialects ----------------------===//

#include "SymbolicValues.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tf::lanes;

/// From this width up, run-time values are taken not to overflow.
constexpr int kSafeBits = 32;
/// From this width up, expressions overflow before the type does.
constexpr int kUnwrappedBits = 62;

int tf::lanes::integerBitsOf(Type type) {
  type = getElementTypeOrSelf(type);
  if (type.isIndex())
    return IndexType::kInternalStorageBitWidth;
  return type.isInteger() ? type.getIntOrFloatBitWidth() : 0;
}

Expr tf::lanes::wrapTo(ExpressionPool &pool, Expr value, Type type) {
  int bits = integerBitsOf(type);
  if (bits >= kUnwrappedBits || value->isOpaque())
    return value;
  int64_t least = bits == 1 ? 0 : llvm::minIntN(bits);
  int64_t span = int64_t{1} << bits;
  auto fits = [&](Expr part) {
    return part->facts.low >= least && part->facts.high < least + span;
  };
  auto isRunTime = [](Term term) { return term.node->origins != 0; };
  if (fits(value) ||
      (bits >= kSafeBits && fits(pool.partition(value, isRunTime).second)))
    return value;
  return pool.add(pool.modulo(pool.add(value, -least), span), least);
}

namespace {

enum class Rounding : uint8_t { TowardsZero, Down, Up };

class Arithmetic {
public:
  Arithmetic(ExpressionPool &pool, Operation *op,
             function_ref<Expr(unsigned)> operand)
      : pool(pool), op(op), operand(operand),
        bits(integerBitsOf(op->getOperandTypes()[0])) {}

  Expr evaluate() {
    if (!bits)
      return nullptr;
    if (Expr result = evaluateRing())
      return result;
    if (Expr result = evaluateDivision())
      return result;
    return evaluateChoice();
  }

private:
  template <typename... Ops>
  bool is() const {
    return isa<Ops...>(op);
  }

  Expr asSigned(unsigned index) {
    return pool.multiply(operand(index), bits == 1 ? -1 : 1);
  }

  Expr asUnsigned(unsigned index) {
    Expr value = operand(index);
    if (value->facts.low >= 0 || (value->origins && bits >= kSafeBits))
      return value;
    if (bits < kUnwrappedBits)
      return pool.modulo(value, int64_t{1} << bits);
    // The lanes that count have passed a guard, or their address is wild.
    return value->isConstant() ? pool.opaque("an unsigned number past 2^63")
                               : value;
  }

  Expr powerOfTwo(unsigned index) {
    return pool.apply(Operator::PowerOfTwo, operand(index));
  }

  Expr evaluateRing() {
    if (is<arith::AddIOp, index::AddOp>())
      return pool.add(operand(0), operand(1));
    if (is<arith::MulIOp, index::MulOp>())
      return pool.multiply(operand(0), operand(1));
    if (is<arith::SubIOp, index::SubOp>())
      return pool.subtract(operand(0), operand(1));
    if (is<arith::ShLIOp, index::ShlOp>())
      return pool.multiply(operand(0), powerOfTwo(1));
    if (is<arith::AndIOp, index::AndOp>())
      return pool.both(operand(0), operand(1));
    if (is<arith::OrIOp, index::OrOp>())
      return pool.bitwise(Operator::Or, operand(0), operand(1));
    if (is<arith::XOrIOp, index::XOrOp>())
      return pool.bitwise(Operator::Xor, operand(0), operand(1));
    if (is<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp,
           index::CastSOp>())
      return asSigned(0);
    if (is<arith::IndexCastUIOp, arith::ExtUIOp, index::CastUOp>())
      return asUnsigned(0);
    return nullptr;
  }

  Expr quotient(Expr a, Expr b, Rounding rounding) {
    Expr down = pool.divide(a, b);
    if (rounding == Rounding::Down || (rounding == Rounding::TowardsZero &&
                                       a->facts.low >= 0 && b->facts.low >= 0))
      return down;
    Expr up = b->facts.low > 0
                  ? pool.divideUp(a, b)
                  : pool.multiply(pool.divide(pool.multiply(a, -1), b), -1);
    if (rounding == Rounding::Up)
      return up;
    return pool.select(
        pool.bitwise(Operator::Xor, pool.isNegative(a), pool.isNegative(b)), up,
        down);
  }

  Expr signedRemainder(Expr a, Expr b) {
    Expr size = pool.max(b, pool.multiply(b, -1));
    return pool.select(
        pool.isNegative(a),
        pool.multiply(pool.modulo(pool.multiply(a, -1), size), -1),
        pool.modulo(a, size));
  }

  Expr evaluateDivision() {
    if (is<arith::DivUIOp, index::DivUOp>())
      return pool.divide(asUnsigned(0), asUnsigned(1));
    if (is<arith::RemUIOp, index::RemUOp>())
      return pool.modulo(asUnsigned(0), asUnsigned(1));
    if (is<arith::CeilDivUIOp, index::CeilDivUOp>())
      return pool.divideUp(asUnsigned(0), asUnsigned(1));
    if (is<arith::ShRUIOp, index::ShrUOp>())
      return pool.divide(asUnsigned(0), powerOfTwo(1));
    if (is<arith::ShRSIOp, index::ShrSOp>())
      return pool.divide(asSigned(0), powerOfTwo(1));
    if (is<arith::DivSIOp, index::DivSOp>())
      return quotient(asSigned(0), asSigned(1), Rounding::TowardsZero);
    if (is<arith::FloorDivSIOp, index::FloorDivSOp>())
      return quotient(asSigned(0), asSigned(1), Rounding::Down);
    if (is<arith::CeilDivSIOp, index::CeilDivSOp>())
      return quotient(asSigned(0), asSigned(1), Rounding::Up);
    if (is<arith::RemSIOp, index::RemSOp>())
      return signedRemainder(asSigned(0), asSigned(1));
    return nullptr;
  }

  Expr lessUnsigned(unsigned first, unsigned second) {
    Expr a = operand(first), b = operand(second);
    Expr signsDiffer =
        pool.bitwise(Operator::Xor, pool.isNegative(a), pool.isNegative(b));
    return pool.bitwise(Operator::Xor, pool.less(a, b), signsDiffer);
  }

  /// Both dialects spell their predicates alike: eq, ne, slt, uge and so on.
  Expr compare(StringRef predicate) {
    if (predicate == "eq" || predicate == "ne") {
      Expr equal = pool.equal(operand(0), operand(1));
      return predicate == "eq" ? equal : pool.negate(equal);
    }
    bool orEqual = predicate[2] == 'e';
    unsigned first = (predicate[1] == 'g') != orEqual;
    Expr less = predicate[0] == 'u'
                    ? lessUnsigned(first, !first)
                    : pool.less(asSigned(first), asSigned(!first));
    return orEqual ? pool.negate(less) : less;
  }

  Expr evaluateChoice() {
    if (auto comparison = dyn_cast<arith::CmpIOp>(op))
      return compare(stringifyEnum(comparison.getPredicate()));
    if (auto comparison = dyn_cast<index::CmpOp>(op))
      return compare(stringifyEnum(comparison.getPred()));
    if (is<arith::MinSIOp, index::MinSOp>())
      return pool.min(asSigned(0), asSigned(1));
    if (is<arith::MaxSIOp, index::MaxSOp>())
      return pool.max(asSigned(0), asSigned(1));
    bool isMin = is<arith::MinUIOp, index::MinUOp>();
    if (!isMin && !is<arith::MaxUIOp, index::MaxUOp>())
      return nullptr;
    Expr a = operand(0), b = operand(1);
    if (a->facts.low >= 0 && b->facts.low >= 0)
      return isMin ? pool.min(a, b) : pool.max(a, b);
    return pool.select(lessUnsigned(!isMin, isMin), a, b);
  }

  ExpressionPool &pool;
  Operation *op;
  function_ref<Expr(unsigned)> operand;
  int bits;
};

} // namespace

Expr tf::lanes::evaluateArithmetic(ExpressionPool &pool, Operation *op,
                                   function_ref<Expr(unsigned)> operand) {
  if (!op->getNumOperands() || op->getNumResults() != 1)
    return nullptr;
  if (isa<arith::SelectOp>(op))
    return pool.select(operand(0), operand(1), operand(2));
  Expr result = Arithmetic(pool, op, operand).evaluate();
  return result ? wrapTo(pool, result, op->getResultTypes()[0]) : nullptr;
}
