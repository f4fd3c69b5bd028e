//===- Elements.cpp - The elements of buffers, on the host ----------------===//

#include "tf/Run/Elements.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Parallel.h"

using namespace mlir;
using namespace tf;
using llvm::APFloat;
using llvm::APSInt;

namespace {

APFloat toFloat(uint64_t element, FloatType type) {
  return {type.getFloatSemantics(), APInt(type.getWidth(), element)};
}

APSInt toInteger(uint64_t element, Type type) {
  return APSInt(APInt(type.getIntOrFloatBitWidth(), element),
                type.isUnsignedInteger());
}

APFloat roundTo(FloatType type, APFloat value, ConversionRule rule) {
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  if (value.isNaN())
    return APFloat::semanticsHasNaN(semantics) ? APFloat::getNaN(semantics)
                                               : APFloat::getLargest(semantics);
  APFloat largest = APFloat::getLargest(semantics, value.isNegative());
  bool inexact;
  bool saturates =
      type.getWidth() < 8 ||
      (type.getWidth() == 8 && rule != ConversionRule::Nonsaturating);
  if (saturates && value.isInfinity())
    return largest;
  value.convert(semantics, APFloat::rmNearestTiesToEven, &inexact);
  return saturates && !value.isFinite() ? largest : value;
}

/// SplitMix64's output function: each index has its own random word.
uint64_t hash(uint64_t x) {
  x *= 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

/// Reshapes random bits into an element worth testing with.
class Shaper {
public:
  Shaper(Type type, Data data)
      : bits(type.getIntOrFloatBitWidth()), data(data) {
    if (auto real = dyn_cast<FloatType>(type)) {
      fractionBits = real.getFPMantissaWidth() - 1;
      exponentBits = bits - 1 - fractionBits;
      bias = 1 - APFloat::semanticsMinExponent(real.getFloatSemantics());
    }
  }

  uint64_t operator()(uint64_t random) const {
    uint64_t choice = hash(random);
    if (data == Data::Tame)
      return bias > kTameExponents
                 ? withExponent(random, -1 - int(choice % kTameExponents))
                 : random;
    // Raw bits are nearly all too large or too small for a narrower type.
    int amount = choice >> 8 & (bits - 1);
    if (!exponentBits)
      return choice % 2 ? random : int64_t(random) >> (64 - bits + amount);
    if (choice % 4 == 0)
      random &=
          ~llvm::maskTrailingOnes<uint64_t>(std::min(amount, fractionBits));
    if (choice >> 16 & 7 && bias > kWildExponents)
      return withExponent(random, int((choice >> 32) % kWildExponents) -
                                      kWildExponents / 2);
    return random;
  }

private:
  static constexpr int kTameExponents = 4;
  static constexpr int kWildExponents = 36;

  uint64_t withExponent(uint64_t random, int exponent) const {
    uint64_t field = llvm::maskTrailingOnes<uint64_t>(exponentBits);
    return (random & ~(field << fractionBits)) | uint64_t(bias + exponent)
                                                     << fractionBits;
  }

  int bits, fractionBits = 0, exponentBits = 0, bias = 0;
  Data data;
};

} // namespace

uint64_t tf::convertElement(uint64_t element, Type from, Type to,
                            ConversionRule rule) {
  auto source = dyn_cast<FloatType>(from), result = dyn_cast<FloatType>(to);
  if (from == to)
    return element;
  if (!result && rule == ConversionRule::Nonzero)
    return source ? !toFloat(element, source).isZero() : element != 0;
  if (!source && !result)
    return toInteger(element, from)
        .extOrTrunc(to.getIntOrFloatBitWidth())
        .getZExtValue();
  if (!result) {
    // APFloat saturates, and gives 0 for a NaN.
    APSInt integer = toInteger(0, to);
    bool exact;
    toFloat(element, source)
        .convertToInteger(integer, APFloat::rmTowardZero, &exact);
    return integer.getZExtValue();
  }
  // A quad holds every integer exactly, so there is one rounding.
  APFloat value =
      source ? toFloat(element, source) : APFloat(APFloat::IEEEquad());
  if (!source)
    value.convertFromAPInt(toInteger(element, from), !from.isUnsignedInteger(),
                           APFloat::rmNearestTiesToEven);
  return roundTo(result, value, rule).bitcastToAPInt().getZExtValue();
}

bool tf::isNaN(uint64_t element, Type type) {
  auto real = dyn_cast<FloatType>(type);
  return real && toFloat(element, real).isNaN();
}

std::string tf::describeElement(uint64_t element, Type type) {
  llvm::SmallString<32> value;
  if (auto real = dyn_cast<FloatType>(type))
    toFloat(element, real).toString(value);
  else
    toInteger(element, type).toString(value);
  return llvm::formatv("{0} ({1:x})", value, element);
}

void tf::fillRandom(MutableArrayRef<uint8_t> bytes, Type type, Data data,
                    uint64_t seed) {
  constexpr int64_t kChunkElements = 1 << 20;
  Shaper shape(type, data);
  int bits = type.getIntOrFloatBitWidth();
  int64_t count = std::ssize(bytes) * 8 / bits;
  llvm::parallelFor(
      0, llvm::divideCeil(count, kChunkElements), [&](size_t chunk) {
        uint64_t start = hash(seed + 1);
        int64_t first = chunk * kChunkElements;
        for (int64_t i = first; i < std::min(count, first + kChunkElements);
             ++i)
          writeElement(bytes.data(), bits, i, shape(hash(start + i)));
      });
}
