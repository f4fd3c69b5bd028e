//===- ExpandArithmetic.cpp - Tiny floats, and math with no instruction ---===//

#include "Elements.h"
#include "Expansions.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tf;

namespace {

/// LLVM has no type for these, and holds them as integers.
bool isTinyFloat(Type type) {
  return isa<Float8E4M3FNType, Float8E5M2Type, Float4E2M1FNType>(
      getElementTypeOrSelf(type));
}

Type withElements(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

/// A copy of `op` with other operands, and results of other types.
Operation *recreate(Emitter &emitter, Operation *op, ValueRange operands,
                    function_ref<Type(Type)> retype) {
  Operation *copy = op->clone();
  copy->setOperands(operands);
  for (Value result : copy->getResults())
    result.setType(retype(result.getType()));
  return emitter.insert(copy);
}

/// Replaces an elementwise op on vectors with one op for each element.
LogicalResult scalarize(Operation *op, PatternRewriter &rewriter) {
  auto shape = dyn_cast<VectorType>(op->getResultTypes().front());
  if (!shape || shape.isScalable())
    return failure();
  Emitter emitter(op->getLoc(), rewriter);
  SmallVector<ValueRange> inputs;
  for (Value operand : op->getOperands())
    inputs.push_back(
        vector::ToElementsOp::create(emitter, operand).getElements());
  SmallVector<SmallVector<Value>> outputs(op->getNumResults());
  for (int64_t element = 0; element < shape.getNumElements(); ++element) {
    auto operands = llvm::map_to_vector(
        inputs, [&](ValueRange input) { return input[element]; });
    Operation *scalar = recreate(emitter, op, operands, [](Type type) {
      return getElementTypeOrSelf(type);
    });
    for (auto [output, result] : llvm::zip(outputs, scalar->getResults()))
      output.push_back(result);
  }
  SmallVector<Value> results;
  for (auto [output, type] : llvm::zip(outputs, op->getResultTypes()))
    results.push_back(vector::FromElementsOp::create(emitter, type, output));
  rewriter.replaceOp(op, results);
  return success();
}

Value floatConstant(Emitter &emitter, Type type, double number) {
  return arith::ConstantOp::create(emitter, emitter.getFloatAttr(type, number));
}

/// math.absf would need libdevice.
Value absoluteOf(Emitter &emitter, Value number) {
  unsigned width = number.getType().getIntOrFloatBitWidth();
  Integer bits(emitter, arith::BitcastOp::create(
                            emitter, emitter.getIntegerType(width), number));
  return arith::BitcastOp::create(emitter, number.getType(),
                                  (bits & llvm::maxIntN(width)).value());
}

Value isOrdered(Emitter &emitter, arith::CmpFPredicate predicate, Value number,
                double limit) {
  return arith::CmpFOp::create(emitter, predicate, number,
                               floatConstant(emitter, number.getType(), limit));
}

/// Converts one float as a copy would, which saturates.
Value convertAsCopy(Emitter &emitter, const Target &target, Value number,
                    Type to) {
  Type from = number.getType();
  Integer bits(emitter,
               arith::BitcastOp::create(
                   emitter,
                   emitter.getIntegerType(from.getIntOrFloatBitWidth()),
                   number));
  Element element{bits.resized(kWordBits)};
  if (from.isF64())
    element.high = (bits >> kWordBits).resized(kWordBits);
  element = convert(emitter, target, element, from, to).front();
  bits = element.word >> element.shift;
  if (to.isF64())
    bits = (bits.resized(64) & UINT32_MAX) | element.high.resized(64)
                                                 << kWordBits;
  return arith::BitcastOp::create(
      emitter, to, bits.emit(emitter, to.getIntOrFloatBitWidth()));
}

/// arith.truncf overflows as APFloat does, which folds it: to infinity, or to
/// NaN in a format that has no infinity.
Value applyOverflow(Emitter &emitter, Value number, Value saturated) {
  const llvm::fltSemantics &format =
      cast<FloatType>(saturated.getType()).getFloatSemantics();
  if (!APFloat::semanticsHasNaN(format))
    return saturated;
  if (number.getType().getIntOrFloatBitWidth() < kWordBits)
    number = arith::ExtFOp::create(emitter, emitter.getF32Type(), number);
  APFloat largest = APFloat::getLargest(format), below = largest;
  below.next(/*nextDown=*/true);
  double tie = 1.5 * largest.convertToDouble() - 0.5 * below.convertToDouble();
  bool tieRoundsUp = largest.bitcastToAPInt()[0];
  Integer overflows(emitter, isOrdered(emitter,
                                       tieRoundsUp ? arith::CmpFPredicate::OGE
                                                   : arith::CmpFPredicate::OGT,
                                       absoluteOf(emitter, number), tie));
  // In both formats, the code after the largest number is the one wanted.
  Integer code(emitter, arith::BitcastOp::create(emitter, emitter.getI8Type(),
                                                 saturated));
  Integer beyond =
      (code & INT8_MIN) | (largest.bitcastToAPInt().getSExtValue() + 1);
  return arith::BitcastOp::create(emitter, saturated.getType(),
                                  select(overflows, beyond, code, 8).value());
}

template <typename Op>
struct ExpandTinyCast : OpRewritePattern<Op> {
  ExpandTinyCast(MLIRContext *context, const Target &target)
      : OpRewritePattern<Op>(context), target(target) {}

  LogicalResult matchAndRewrite(Op op,
                                PatternRewriter &rewriter) const override {
    constexpr bool kNarrows = std::is_same_v<Op, arith::TruncFOp>;
    Type tiny = op.getIn().getType(), other = op.getType();
    if constexpr (kNarrows) {
      std::swap(tiny, other);
      if (op.getRoundingmode().value_or(arith::RoundingMode::to_nearest_even) !=
          arith::RoundingMode::to_nearest_even)
        return failure();
    }
    if (!isTinyFloat(tiny) ||
        !(isTinyFloat(other) ||
          isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(
              getElementTypeOrSelf(other))))
      return failure();
    if (isa<VectorType>(tiny))
      return scalarize(op, rewriter);
    Emitter emitter(op.getLoc(), rewriter);
    Value result = convertAsCopy(emitter, target, op.getIn(), op.getType());
    rewriter.replaceOp(op, kNarrows ? applyOverflow(emitter, op.getIn(), result)
                                    : result);
    return success();
  }

  const Target &target;
};

/// Computes on tiny floats in f32, and rounds each op's result.
struct WidenTinyArithmetic : RewritePattern {
  explicit WidenTinyArithmetic(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/2, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (!(isa_and_present<arith::ArithDialect, math::MathDialect>(
              op->getDialect()) ||
          isa<vector::ReductionOp, vector::FMAOp>(op)) ||
        isa<arith::ConstantOp, arith::BitcastOp, arith::SelectOp, arith::ExtFOp,
            arith::TruncFOp, arith::ScalingExtFOp, arith::ScalingTruncFOp>(
            op) ||
        isa<vector::MaskOp>(op->getParentOp()) ||
        (llvm::none_of(op->getOperandTypes(), isTinyFloat) &&
         llvm::none_of(op->getResultTypes(), isTinyFloat)))
      return failure();
    Emitter emitter(op->getLoc(), rewriter);
    auto widened = [&](Type type) {
      return isTinyFloat(type) ? withElements(type, emitter.getF32Type())
                               : type;
    };
    SmallVector<Value> operands(op->getOperands());
    for (Value &operand : operands)
      if (isTinyFloat(operand.getType()))
        operand =
            arith::ExtFOp::create(emitter, widened(operand.getType()), operand);
    SmallVector<Value> results(
        recreate(emitter, op, operands, widened)->getResults());
    for (auto [result, type] : llvm::zip(results, op->getResultTypes()))
      if (isTinyFloat(type))
        result = arith::TruncFOp::create(emitter, type, result);
    rewriter.replaceOp(op, results);
    return success();
  }
};

/// `base` to the unsigned power `exponent`, by repeated squaring.
template <typename MultiplyOp>
Value emitPower(Emitter &emitter, Value one, Value base, Value exponent) {
  Type type = exponent.getType();
  unsigned bits = type.getIntOrFloatBitWidth();
  SmallVector<Value> start{one, base, exponent};
  auto test = [&](OpBuilder &builder, Location location, ValueRange state) {
    Emitter inner(location, builder);
    scf::ConditionOp::create(
        inner, negate(isEqual(Integer(inner, state[2]), 0)).value(), state);
  };
  auto step = [&](OpBuilder &builder, Location location, ValueRange state) {
    Emitter inner(location, builder);
    Integer rest(inner, state[2]);
    Value times = MultiplyOp::create(inner, state[0], state[1]);
    Value product = arith::SelectOp::create(inner, isEqual(rest & 1, 0).value(),
                                            state[0], times);
    Value square = MultiplyOp::create(inner, state[1], state[1]);
    scf::YieldOp::create(
        inner, ValueRange{product, square, (rest >> 1).emit(inner, bits)});
  };
  return scf::WhileOp::create(emitter, ValueRange(start).getTypes(), start,
                              test, step)
      .getResult(0);
}

LogicalResult expandIntegerPower(math::IPowIOp op, PatternRewriter &rewriter) {
  if (!op.getType().isInteger())
    return scalarize(op, rewriter);
  Emitter emitter(op.getLoc(), rewriter);
  unsigned bits = op.getType().getIntOrFloatBitWidth();
  Integer base(emitter, op.getLhs()), exponent(emitter, op.getRhs());
  Integer power(
      emitter, emitPower<arith::MulIOp>(emitter, Integer(1).emit(emitter, bits),
                                        op.getLhs(), op.getRhs()));
  // Only 1 and -1 have a negative power that does not round to 0.
  Integer vanishes =
      both(isLess(exponent, 0), negate(isEqual(base, 1) | isEqual(base, -1)));
  rewriter.replaceOp(op, select(vanishes, 0, power, bits).value());
  return success();
}

/// libdevice takes only an exponent of 32 bits.
LogicalResult expandFloatPower(math::FPowIOp op, PatternRewriter &rewriter) {
  Type exponentType = op.getRhs().getType();
  if (getElementTypeOrSelf(exponentType).isInteger(kWordBits))
    return failure();
  if (!exponentType.isInteger())
    return scalarize(op, rewriter);
  Emitter emitter(op.getLoc(), rewriter);
  Integer exponent(emitter, op.getRhs()), isNegative = isLess(exponent, 0);
  Value one = floatConstant(emitter, op.getType(), 1);
  Value power =
      emitPower<arith::MulFOp>(emitter, one, op.getLhs(),
                               select(isNegative, 0 - exponent, exponent,
                                      exponentType.getIntOrFloatBitWidth())
                                   .value());
  Value inverse = arith::DivFOp::create(emitter, one, power);
  rewriter.replaceOpWithNewOp<arith::SelectOp>(op, isNegative.value(), inverse,
                                               power);
  return success();
}

LogicalResult expandIsNormal(math::IsNormalOp op, PatternRewriter &rewriter) {
  auto type = dyn_cast<FloatType>(op.getOperand().getType());
  if (!type)
    return scalarize(op, rewriter);
  Emitter emitter(op.getLoc(), rewriter);
  Value number = op.getOperand();
  if (type.getWidth() < kWordBits)
    number = arith::ExtFOp::create(emitter, emitter.getF32Type(), number);
  number = absoluteOf(emitter, number);
  const llvm::fltSemantics &format = type.getFloatSemantics();
  Value isLarge =
      isOrdered(emitter, arith::CmpFPredicate::OGE, number,
                APFloat::getSmallestNormalized(format).convertToDouble());
  Value isFinite = isOrdered(emitter, arith::CmpFPredicate::OLE, number,
                             APFloat::getLargest(format).convertToDouble());
  rewriter.replaceOpWithNewOp<arith::AndIOp>(op, isLarge, isFinite);
  return success();
}

/// Upstream lowers a contraction only if its operands have one element type.
LogicalResult widenContraction(vector::ContractionOp op,
                               PatternRewriter &rewriter) {
  Type sum = getElementTypeOrSelf(op.getAccType());
  if (isa<vector::MaskOp>(op->getParentOp()))
    rewriter.setInsertionPoint(op->getParentOp());
  Emitter emitter(op.getLoc(), rewriter);
  bool changed = false;
  for (OpOperand *factor : {&op.getLhsMutable(), &op.getRhsMutable()}) {
    Value wide = factor->get();
    Type own = getElementTypeOrSelf(wide),
         type = withElements(wide.getType(), sum);
    if (!own.isIntOrFloat() || !sum.isIntOrFloat() ||
        own.isFloat() != sum.isFloat() ||
        own.getIntOrFloatBitWidth() >= sum.getIntOrFloatBitWidth())
      continue;
    if (sum.isFloat())
      wide = arith::ExtFOp::create(emitter, type, wide);
    else
      wide = arith::ExtSIOp::create(emitter, type, wide);
    rewriter.modifyOpInPlace(op, [&] { factor->set(wide); });
    changed = true;
  }
  return success(changed);
}

/// Upstream's expansion in MLIR 22 has the two limits the wrong way round.
LogicalResult expandClamp(math::ClampFOp op, PatternRewriter &rewriter) {
  Value capped = arith::MinimumFOp::create(rewriter, op.getLoc(), op.getValue(),
                                           op.getMax(), op.getFastmath());
  rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, capped, op.getMin(),
                                                 op.getFastmath());
  return success();
}

/// Upstream lowers these ops on scalars, but not on every vector.
template <typename Op>
LogicalResult expandVectors(Op op, PatternRewriter &rewriter) {
  return scalarize(op, rewriter);
}

} // namespace

void tf::populateArithmeticExpansions(RewritePatternSet &patterns,
                                      const Target &target) {
  MLIRContext *context = patterns.getContext();
  patterns.add<ExpandTinyCast<arith::ExtFOp>, ExpandTinyCast<arith::TruncFOp>>(
      context, target);
  patterns.add<WidenTinyArithmetic>(context);
  // It must see a tiny float as it is, and not widened.
  patterns.add(expandIsNormal, /*benefit=*/3)
      .add(widenContraction)
      .add(expandClamp)
      .add(expandIntegerPower)
      .add(expandFloatPower)
      .add(expandVectors<math::AbsIOp>)
      .add(expandVectors<math::CountLeadingZerosOp>)
      .add(expandVectors<math::CountTrailingZerosOp>)
      .add(expandVectors<math::SincosOp>)
      .add(expandVectors<arith::AddUIExtendedOp>)
      .add(expandVectors<arith::MulSIExtendedOp>)
      .add(expandVectors<arith::MulUIExtendedOp>);
}
