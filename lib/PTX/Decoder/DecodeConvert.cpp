//===- DecodeConvert.cpp - cvt --------------------------------------------===//

#include "Decoder.h"

#include <cmath>

using namespace tf;
using namespace tf::ptx;

using U = uint64_t;
using Wide = __int128;

namespace {

Wide readInteger(Type type, U bits) {
  U value = Mode(type).extend(bits);
  return type.isSigned() ? Wide(int64_t(value)) : Wide(value);
}

U clampTo(const Mode &m, Wide value) {
  return std::clamp<Wide>(value, -Wide(m.signBit), m.mask - m.signBit);
}

double roundToIntegral(Rounding rounding, double value) {
  return rounding == Rounding::TowardZero ? std::trunc(value)
         : rounding == Rounding::Down     ? std::floor(value)
         : rounding == Rounding::Up       ? std::ceil(value)
                                          : std::nearbyint(value);
}

/// In cvt, .ftz applies to f32 alone.
double readSource(const Mode &m, U bits) {
  return m.from.kind == Type::F32 ? readFloat(m, Type::F32, bits)
                                  : toDouble(m.from.kind, bits);
}

U floatToInteger(const Mode &m, U bits) {
  double value = roundToIntegral(m.rounding, readSource(m, bits));
  if (std::isnan(value))
    return m.from.kind == Type::F64 || m.type.bits == 64
               ? m.extend(m.mask - (m.mask >> 1))
               : 0;
  return clampTo(m, Wide(std::clamp(value, -0x1p65, 0x1p65)));
}

U integerToFloat(const Mode &m, U bits) {
  Wide value = readInteger(m.from, bits);
  auto nearest = double(value);
  auto remainder = double(value - Wide(nearest));
  if (m.type.kind != Type::F64)
    return writeFloat(m, roundToOdd(nearest, remainder));
  bool up = m.rounding == Rounding::Up ||
            (m.rounding == Rounding::TowardZero && value < 0);
  if (m.rounding != Rounding::NearestEven && remainder != 0 &&
      up == (remainder > 0))
    nearest = std::nextafter(nearest, remainder * INFINITY);
  return writeFloat(m, nearest);
}

/// The option says to round to an integral value.
U floatToFloat(const Mode &m, U bits) {
  // These are a shift and a move in hardware, so a NaN keeps its bits.
  if (m.from.kind == Type::BF16 && m.type.kind == Type::F32 &&
      !m.flushesSubnormals && !m.saturates)
    return (bits & 0xFFFF) << 16;
  double value = readSource(m, bits);
  if (m.option)
    value = roundToIntegral(m.rounding, value);
  if (m.flushesSubnormals && m.type.kind != Type::F32) {
    Mode keepsSubnormals = m;
    keepsSubnormals.flushesSubnormals = false;
    return writeFloat(keepsSubnormals, value);
  }
  return writeFloat(m, value);
}

U floatsToPair(const Mode &m, U high, U low) {
  return floatToFloat(m, high) << m.type.bits / 2 | floatToFloat(m, low);
}

void decodeBetweenFloats(Decoder &d, const Mode &mode) {
  auto emit = [&](size_t count, auto function) {
    d.emitLanewise(d.result(), d.sources(1, count, mode.from), mode, function,
                   Algebra::Real);
  };
  if (!mode.type.isPair)
    emit(1, [](const Mode &m, U a) { return floatToFloat(m, a); });
  else if (mode.from.isPair)
    emit(1, [](const Mode &m, U a) {
      return floatsToPair(m, a >> m.from.bits / 2, a);
    });
  else
    emit(2, [](const Mode &m, U a, U b) { return floatsToPair(m, a, b); });
}

void decodeBetweenIntegers(Decoder &d, const Mode &mode) {
  if (mode.saturates)
    d.emitSimple(mode, [](const Mode &m, U a) {
      return clampTo(m, readInteger(m.from, a));
    });
  else if (mode.type.bits <= mode.from.bits)
    d.emitCopy(d.result(), d.source(1), mode.type);
  else if (mode.type.isSigned() || !mode.from.isSigned() ||
           mode.type.bits == 64)
    d.emitCopy(d.result(), d.source(1), mode.from);
  else
    d.emitCopy(d.result(), d.emitCopy(d.temporary(), d.source(1), mode.from),
               mode.type);
}

/// cvt.pack.sat: two saturated values, below the low bits of a third.
void decodePack(Decoder &d) {
  int index = d.takeOneOf({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  if (index < 0 || !d.take("sat") || !d.take("s32"))
    return d.reject();
  Type type{index % 2 ? Type::Signed : Type::Unsigned, uint8_t(2 << index / 2)};
  d.emitLanewise(
      d.result(),
      {d.source(1), d.source(2), d.take("b32") ? d.source(3) : kZero}, type,
      [](const Mode &m, U a, U b, U c) {
        auto part = [&](U value) {
          return clampTo(m, int32_t(value)) & m.mask;
        };
        return (c << m.type.bits | part(a)) << m.type.bits | part(b);
      });
}

} // namespace

bool ptx::decodeConvert(Decoder &d) {
  if (d.mnemonic != "cvt")
    return false;
  if (d.take("pack")) {
    decodePack(d);
    return true;
  }
  Mode mode = takeFloatMode(d, d.takeType());
  mode.from = d.takeType();
  if (int integral = d.takeOneOf({"rni", "rzi", "rmi", "rpi"}); integral >= 0) {
    mode.rounding = Rounding(integral);
    mode.option = 1;
  }
  auto emit = [&](auto function) {
    d.emitLanewise(d.result(), d.source(1, mode.from), mode, function,
                   Algebra::Real);
  };
  if (mode.type.isFloat() && mode.from.isFloat())
    decodeBetweenFloats(d, mode);
  else if (mode.type.isPair || mode.from.isPair)
    d.reject();
  else if (mode.type.isFloat())
    emit([](const Mode &m, U a) { return integerToFloat(m, a); });
  else if (mode.from.isFloat())
    emit([](const Mode &m, U a) { return floatToInteger(m, a); });
  else
    decodeBetweenIntegers(d, mode);
  return true;
}
