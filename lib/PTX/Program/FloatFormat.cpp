//===- FloatFormat.cpp - Floating-point formats, by way of double ---------===//

#include "FloatFormat.h"

#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cmath>

using namespace tf::ptx;

namespace {

constexpr int kDoubleFractionBits = 52, kDoubleBias = 1023;

struct Format {
  int exponentBits, fractionBits;
  /// The magnitude of the largest finite value.
  uint64_t largest;
  bool hasInfinity;
  /// Zeros below the fraction.
  int paddingBits = 0;

  uint64_t signBit() const {
    return uint64_t{1} << (exponentBits + fractionBits);
  }
  int lowestExponent() const { return 2 - (1 << (exponentBits - 1)); }
};

const Format &formatOf(Type::Class kind) {
  static constexpr Format kFromF32[] = {
      {8, 23, 0x7F7FFFFF, true}, {8, 10, 0x3FBFF, true, 13},
      {5, 10, 0x7BFF, true},     {8, 7, 0x7F7F, true},
      {4, 3, 0x7E, false},       {5, 2, 0x7B, true},
      {2, 1, 0x7, false}};
  return kFromF32[kind - Type::F32];
}

bool roundsAway(Rounding rounding, bool negative, bool odd, uint64_t remainder,
                uint64_t half) {
  if (rounding == Rounding::NearestEven)
    return remainder + odd > half;
  if (rounding == Rounding::NearestAway)
    return remainder >= half;
  return remainder && rounding == (negative ? Rounding::Down : Rounding::Up);
}

/// May pass the largest finite value.
uint64_t roundMagnitude(const Format &format, double value, Rounding rounding) {
  auto bits = std::bit_cast<uint64_t>(std::abs(value));
  int field = bits >> kDoubleFractionBits;
  uint64_t significand =
      (bits & llvm::maskTrailingOnes<uint64_t>(kDoubleFractionBits)) |
      uint64_t(field != 0) << kDoubleFractionBits;
  int binade = field - kDoubleBias - format.lowestExponent();
  int shift = std::min(
      kDoubleFractionBits - format.fractionBits + std::max(-binade, 0), 62);
  uint64_t kept = significand >> shift;
  kept += roundsAway(rounding, std::signbit(value), kept & 1,
                     significand - (kept << shift), uint64_t{1} << (shift - 1));
  // The hidden bit, and any carry, step the exponent.
  return (uint64_t(std::max(binade, 0)) << format.fractionBits) + kept;
}

} // namespace

double tf::ptx::toDouble(Type::Class kind, uint64_t bits) {
  if (kind == Type::F64)
    return std::bit_cast<double>(bits);
  if (kind == Type::F32)
    return std::bit_cast<float>(uint32_t(bits));
  const Format &format = formatOf(kind);
  bits >>= format.paddingBits;
  uint64_t magnitude = bits & (format.signBit() - 1);
  double value = NAN;
  if (magnitude <= format.largest) {
    int binade = std::max<int>(magnitude >> format.fractionBits, 1) - 1;
    uint64_t scale =
        binade + format.lowestExponent() - format.fractionBits + kDoubleBias;
    value = int64_t(magnitude - (uint64_t(binade) << format.fractionBits)) *
            std::bit_cast<double>(scale << kDoubleFractionBits);
  } else if (format.hasInfinity && magnitude == format.largest + 1) {
    value = INFINITY;
  }
  return bits & format.signBit() ? -value : value;
}

uint64_t tf::ptx::fromDouble(Type::Class kind, double value, Rounding rounding,
                             bool saturateFinite) {
  if (kind == Type::F64)
    return std::bit_cast<uint64_t>(value);
  const Format &format = formatOf(kind);
  if (std::isnan(value))
    return (format.signBit() - 1) << format.paddingBits;
  bool negative = std::signbit(value);
  uint64_t magnitude = roundMagnitude(format, value, rounding);
  if (magnitude > format.largest) {
    bool overflows =
        std::isinf(value) || roundsAway(rounding, negative, true, 1, 1);
    magnitude =
        format.largest + (overflows && format.hasInfinity && !saturateFinite);
  }
  return (magnitude | (negative ? format.signBit() : 0)) << format.paddingBits;
}

double tf::ptx::roundToOdd(double exact, double remainder) {
  if (!std::isfinite(exact) || remainder == 0 ||
      std::bit_cast<uint64_t>(exact) & 1)
    return exact;
  return std::nextafter(exact, remainder * INFINITY);
}
