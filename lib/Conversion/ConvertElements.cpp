//===- ConvertElements.cpp - From one element type to another -------------===//
//
// Narrow floats go by way of f32. What f32 cannot hold is first rounded to odd,
// so that the second rounding gives what a single one would.
//
//===----------------------------------------------------------------------===//

#include "Elements.h"

#include "tf/Dialect/ConversionRule.h"

#include <cmath>

using namespace mlir;
using namespace tf;

namespace {

constexpr int kF32FractionBits = 23, kF32Bias = 127;

/// A float of 8 bits or fewer.
struct TinyFormat {
  int bits, fractionBits, bias;
  double largest;

  explicit TinyFormat(Type type) {
    const llvm::fltSemantics &semantics =
        cast<FloatType>(type).getFloatSemantics();
    bits = APFloat::getSizeInBits(semantics);
    fractionBits = APFloat::semanticsPrecision(semantics) - 1;
    bias = 1 - APFloat::semanticsMinExponent(semantics);
    largest = APFloat::getLargest(semantics).convertToDouble();
  }
  int64_t magnitudeMask() const { return (1 << (bits - 1)) - 1; }
  int dropped() const { return kF32FractionBits - fractionBits; }
};

class Converter {
public:
  Converter(Emitter &emitter, const Target &target, Type from, Type to)
      : emitter(emitter), target(target), from(from), to(to),
        fromBits(from.getIntOrFloatBitWidth()),
        toBits(to.getIntOrFloatBitWidth()), f32(emitter.getF32Type()),
        rule(conversionRuleOf(emitter.getInsertionBlock()->getParentOp())) {}

  /// One or two elements, since the hardware narrows floats in pairs.
  void convert(ArrayRef<Element> pair, Elements &out) {
    if (isa<FloatType>(to) && toBits < kWordBits) {
      Value first = toF32(pair.front(), /*toOdd=*/true);
      Value second = pair.size() == 1 ? first : toF32(pair.back(), true);
      Integer word = narrow(first, second);
      if (toBits == 8 && rule == ConversionRule::Nonsaturating)
        word = word + overflows(first) + (overflows(second) << toBits);
      llvm::append_range(out, unpack(word, toBits, pair.size()));
      return;
    }
    for (const Element &element : pair)
      out.push_back(split(isa<FloatType>(to) ? toWideFloat(element)
                                             : toInteger(element)));
  }

private:
  Integer wrap(Value value) { return {emitter, value}; }
  Value bitcast(Value value, Type type) {
    return LLVM::BitcastOp::create(emitter, type, value);
  }
  Integer bitsOf(Value value) {
    return wrap(bitcast(value, emitter.getIntegerType(
                                   value.getType().getIntOrFloatBitWidth())));
  }
  Value floatOf(Integer bits, Type type) {
    return bitcast(bits.emit(emitter, type.getIntOrFloatBitWidth()), type);
  }
  Value constant(double value) {
    return LLVM::ConstantOp::create(emitter, f32,
                                    emitter.getF32FloatAttr(value));
  }
  Integer compare(LLVM::FCmpPredicate predicate, Value one, Value other) {
    return wrap(LLVM::FCmpOp::create(emitter, predicate, one, other));
  }
  Value call(StringRef intrinsic, Type result, ValueRange operands) {
    return LLVM::CallIntrinsicOp::create(
               emitter, result, emitter.getStringAttr(intrinsic), operands)
        .getResult(0);
  }

  /// The element's bits in an i32 or an i64, extended as its type says.
  Integer join(const Element &element) {
    if (fromBits > kWordBits) {
      Integer low = wrap(element.word.emit(emitter, 64)) & 0xffffffff;
      return low | wrap(element.high.emit(emitter, 64)) << kWordBits;
    }
    Integer word = wrap(element.word.emit(emitter, kWordBits));
    if (fromBits == kWordBits)
      return word;
    Integer field = word >> element.shift & ((1 << fromBits) - 1);
    if (!from.isSignlessInteger())
      return field;
    int64_t sign = 1 << (fromBits - 1);
    return (field ^ sign) - sign;
  }

  Element split(Integer bits) {
    if (toBits <= kWordBits)
      return {bits.resized(kWordBits)};
    Integer wide = bits.resized(64);
    return {wide.resized(kWordBits), 0, (wide >> kWordBits).resized(kWordBits)};
  }

  Value widenTiny(Integer code) {
    if (isa<Float8E5M2Type>(from))
      return LLVM::FPExtOp::create(emitter, f32,
                                   floatOf(code << 8, emitter.getF16Type()));
    TinyFormat format(from);
    Integer magnitude = code & format.magnitudeMask();
    Integer sign = code >> (format.bits - 1) << (kWordBits - 1);
    Integer bits = magnitude << format.dropped() | sign;
    if (isa<Float8E4M3FNType>(from))
      bits = select(isEqual(magnitude, format.magnitudeMask()), INT32_MAX, bits,
                    kWordBits);
    Value scale = constant(std::ldexp(1.0, kF32Bias - format.bias));
    return LLVM::FMulOp::create(emitter, floatOf(bits, f32), scale);
  }

  /// A float element as an f32 or an f64, exactly.
  Value widen(const Element &element) {
    Integer bits = join(element);
    if (fromBits <= 8)
      return widenTiny(bits);
    if (from.isBF16())
      return floatOf(bits << 16, f32);
    Value value = floatOf(bits, from);
    return fromBits < kWordBits ? LLVM::FPExtOp::create(emitter, f32, value)
                                : value;
  }

  Value integerToFloat(Integer bits, Type type) {
    if (from.isUnsignedInteger())
      return LLVM::UIToFPOp::create(emitter, type, bits.value());
    return LLVM::SIToFPOp::create(emitter, type, bits.value());
  }

  Integer saturate(Value value, int bits, bool isUnsigned) {
    return wrap(call(isUnsigned ? "llvm.fptoui.sat" : "llvm.fptosi.sat",
                     emitter.getIntegerType(bits), value));
  }

  Value roundToOdd(Value nearest, Integer inexact, Integer overshoots) {
    Integer bits = bitsOf(nearest);
    Integer truncated = select(overshoots, bits - 1, bits, kWordBits);
    return floatOf(select(inexact, truncated | 1, bits, kWordBits), f32);
  }

  Value toF32(const Element &element, bool toOdd) {
    if (isa<FloatType>(from)) {
      Value wide = widen(element);
      if (!from.isF64())
        return wide;
      Value nearest = LLVM::FPTruncOp::create(emitter, f32, wide);
      if (!toOdd)
        return nearest;
      Value back = LLVM::FPExtOp::create(emitter, from, nearest);
      Integer inexact = compare(LLVM::FCmpPredicate::one, back, wide);
      Integer magnitude = bitsOf(wide) & INT64_MAX;
      return roundToOdd(nearest, inexact,
                        isLess(magnitude, bitsOf(back) & INT64_MAX));
    }
    Integer bits = join(element);
    Value nearest = integerToFloat(bits, f32);
    if (!toOdd || fromBits < kWordBits)
      return nearest;
    bool isUnsigned = from.isUnsignedInteger();
    Integer back = saturate(nearest, fromBits, isUnsigned);
    // The two are close, so their difference has the right sign.
    Integer overshoots = isLess(0, back - bits);
    if (!isUnsigned) {
      Integer below = isLess(back - bits, 0);
      overshoots = select(isLess(bits, 0), below, overshoots, 1);
    }
    return roundToOdd(nearest, negate(isEqual(back, bits)), overshoots);
  }

  Integer narrowTiny(Value value) {
    TinyFormat format(to);
    Integer bits = bitsOf(value);
    auto bitsFor = [](double number) {
      return llvm::bit_cast<int32_t>(float(number));
    };
    Integer magnitude = bits & INT32_MAX;
    Integer isNaN = isLess(bitsFor(INFINITY), magnitude);
    magnitude = select(isLess(magnitude, bitsFor(format.largest)), magnitude,
                       bitsFor(format.largest), kWordBits);

    Integer tie = magnitude >> format.dropped() & 1;
    Integer rounded = magnitude + tie + ((1 << (format.dropped() - 1)) - 1);
    Integer normal = (rounded >> format.dropped()) -
                     ((kF32Bias - format.bias) << format.fractionBits);
    // Adding a number whose last place is the format's does the rounding.
    double anchor = std::ldexp(1.0, format.dropped() + 1 - format.bias);
    Value offset = constant(anchor);
    Integer subnormal =
        bitsOf(LLVM::FAddOp::create(emitter, floatOf(magnitude, f32), offset)) -
        bitsFor(anchor);
    Integer code =
        select(isLess(magnitude, bitsFor(std::ldexp(1.0, 1 - format.bias))),
               subnormal, normal, kWordBits);
    code = code | bits >> (kWordBits - 1) << (format.bits - 1);
    return select(isNaN, format.magnitudeMask(), code, kWordBits);
  }

  /// A word with both values, the first in the low bits.
  Integer narrow(Value first, Value second) {
    if (toBits == 8 && target.hasFloat8Conversion)
      return wrap(call(isa<Float8E5M2Type>(to) ? "llvm.nvvm.ff.to.e5m2x2.rn"
                                               : "llvm.nvvm.ff.to.e4m3x2.rn",
                       emitter.getI16Type(), {second, first}))
          .resized(kWordBits);
    if (toBits <= 8) {
      Integer low = narrowTiny(first);
      return low | narrowTiny(second) << toBits;
    }
    Value pair = LLVM::PoisonOp::create(emitter, VectorType::get(2, f32));
    for (auto [index, value] : llvm::enumerate(std::array{first, second}))
      pair = LLVM::InsertElementOp::create(emitter, pair, value,
                                           Integer(index).emit(emitter, 32));
    return wrap(
        bitcast(LLVM::FPTruncOp::create(emitter, VectorType::get(2, to), pair),
                emitter.getI32Type()));
  }

  /// 1 if `value` rounds past the largest finite 8-bit float, and else 0. The
  /// code after that float's is infinity, or NaN in a format that has none.
  Integer overflows(Value value) {
    TinyFormat format(to);
    double halfStep =
        std::ldexp(1.0, std::ilogb(format.largest) - format.fractionBits - 1);
    // A tie goes to the even code, and the largest is odd only in f8E5M2.
    auto predicate = isa<Float8E5M2Type>(to) ? LLVM::FCmpPredicate::oge
                                             : LLVM::FCmpPredicate::ogt;
    Value magnitude = floatOf(bitsOf(value) & INT32_MAX, f32);
    return select(
        compare(predicate, magnitude, constant(format.largest + halfStep)), 1,
        0, kWordBits);
  }

  Integer isNonzero(const Element &element) {
    Integer bits = join(element);
    if (isa<FloatType>(from))
      bits = bits & llvm::maxIntN(fromBits);
    return select(isEqual(bits, 0), 0, 1, kWordBits);
  }

  Integer toWideFloat(const Element &element) {
    if (to.isF32())
      return bitsOf(toF32(element, /*toOdd=*/false));
    return bitsOf(isa<FloatType>(from)
                      ? LLVM::FPExtOp::create(emitter, to, widen(element))
                      : integerToFloat(join(element), to));
  }

  Integer toInteger(const Element &element) {
    if (rule == ConversionRule::Nonzero)
      return isNonzero(element);
    if (!isa<FloatType>(from)) {
      Integer bits = join(element);
      if (toBits > kWordBits && fromBits == kWordBits &&
          from.isUnsignedInteger())
        return bits & 0xffffffff;
      return bits;
    }
    bool isUnsigned = to.isUnsignedInteger();
    if (toBits >= kWordBits)
      return saturate(widen(element), toBits, isUnsigned);
    Integer whole = saturate(widen(element), kWordBits, false);
    int64_t least = isUnsigned ? 0 : llvm::minIntN(toBits);
    int64_t greatest =
        isUnsigned ? llvm::maxUIntN(toBits) : llvm::maxIntN(toBits);
    whole = select(isLess(whole, least), least, whole, kWordBits);
    return select(isLess(greatest, whole), greatest, whole, kWordBits);
  }

  Emitter &emitter;
  const Target &target;
  Type from, to;
  int fromBits, toBits;
  Type f32;
  ConversionRule rule;
};

} // namespace

Elements tf::convert(Emitter &emitter, const Target &target,
                     ArrayRef<Element> elements, Type from, Type to) {
  if (from == to)
    return Elements(elements);
  Converter converter(emitter, target, from, to);
  Elements converted;
  for (size_t i = 0; i < elements.size(); i += 2)
    converter.convert(elements.drop_front(i).take_front(2), converted);
  return converted;
}
