//===- DecodeBitwise.cpp - Logic, shifts and bit fields -------------------===//

#include "Decoder.h"

#include "llvm/ADT/StringSwitch.h"

using namespace tf;
using namespace tf::ptx;

using U = uint64_t;

static U lowBits(U count) {
  return llvm::maskTrailingOnes<U>(std::min<U>(count, 64));
}

Reg Decoder::emitLogic(Reg result, Algebra operation, Reg a, Reg b, Type type) {
  auto emitAs = [&](auto function) {
    return emitLanewise(result, {a, b}, type, function, operation);
  };
  if (operation == Algebra::And)
    return emitAs([](const Mode &, U a, U b) { return a & b; });
  if (operation == Algebra::Or)
    return emitAs([](const Mode &, U a, U b) { return a | b; });
  return emitAs([](const Mode &, U a, U b) { return a ^ b; });
}

static U shiftRight(const Mode &m, U value, U amount) {
  U fill = value & m.signBit ? ~U{0} : 0;
  return (uint32_t(amount) < 64 ? (m.extend(value) ^ fill) >> (amount & 63)
                                : 0) ^
         fill;
}

static U extractField(const Mode &m, U value, U position, U length) {
  position &= 0xFF;
  length &= 0xFF;
  if (!length)
    return 0;
  U field = shiftRight(m, value, position);
  bool negative = m.signBit && field >> std::min<U>(length - 1, 63) & 1;
  return negative ? field | ~lowBits(length) : field & lowBits(length);
}

static U insertField(U field, U into, U position, U length) {
  position &= 0xFF;
  if (position >= 64)
    return into;
  U mask = lowBits(length & 0xFF) << position;
  return (into & ~mask) | (field << position & mask);
}

/// The option is 0, or 1 plus the index of a named mode.
static U permuteBytes(const Mode &m, U a, U b, U selector) {
  static constexpr uint16_t kNamedModes[][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  if (m.option)
    selector = kNamedModes[m.option - 1][selector & 3];
  U bytes = b << 32 | uint32_t(a), result = 0;
  for (int i = 0; i < 4; ++i, selector >>= 4) {
    U byte = bytes >> 8 * (selector & 7) & 0xFF;
    result |= (selector & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
  }
  return result;
}

static U lookUpLogic(U a, U b, U c, U table) {
  U result = 0;
  for (int row = 0; row < 8; ++row)
    result |= -(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) &
              (row & 1 ? c : ~c);
  return result;
}

/// A count of bits under .clamp (option 1) or .wrap.
static U bitCount(const Mode &m, U count) {
  return m.option ? std::min<uint32_t>(count, 32) : count & 31;
}

static bool decodeShift(Decoder &d, Type type) {
  if (d.mnemonic == "shl")
    return d.emitSimple(
        type,
        [](const Mode &, U a, U b) {
          return uint32_t(b) < 64 ? a << (b & 63) : 0;
        },
        Algebra::ShiftLeft);
  if (d.mnemonic == "shr")
    return d.emitSimple(
        type, [](const Mode &m, U a, U b) { return shiftRight(m, a, b); },
        Algebra::ShiftRight);

  Mode mode(type, d.takeOneOf({"wrap", "clamp"}) == 1);
  if (d.mnemonic == "bmsk")
    return d.emitSimple(mode, [](const Mode &m, U position, U width) {
      return lowBits(bitCount(m, width)) << bitCount(m, position);
    });
  if (d.mnemonic == "szext")
    return d.emitSimple(mode, [](const Mode &m, U a, U width) {
      return extractField(m, a, 0, bitCount(m, width));
    });
  if (d.takeOneOf({"r", "l"}) == 1)
    return d.emitSimple(mode, [](const Mode &m, U low, U high, U amount) {
      return (high << 32 | uint32_t(low)) << bitCount(m, amount) >> 32;
    });
  return d.emitSimple(mode, [](const Mode &m, U low, U high, U amount) {
    return (high << 32 | uint32_t(low)) >> bitCount(m, amount);
  });
}

static bool decodeLogic(Decoder &d, Type type) {
  if (d.mnemonic == "lop3")
    return d.emitSimple(type, [](const Mode &, U a, U b, U c, U table) {
      return lookUpLogic(a, b, c, table);
    });
  if (d.mnemonic == "cnot")
    return d.emitSimple(type, [](const Mode &m, U a) { return !(a & m.mask); });
  auto operation = llvm::StringSwitch<Algebra>(d.mnemonic)
                       .Case("and", Algebra::And)
                       .Case("or", Algebra::Or)
                       .Default(Algebra::Xor);
  d.emitLogic(d.result(), operation, d.source(1, type),
              d.mnemonic == "not" ? d.constant(Mode(type).mask)
                                  : d.source(2, type),
              type);
  return true;
}

static bool decodeField(Decoder &d, Type type) {
  if (d.mnemonic == "bfe")
    return d.emitSimple(type, [](const Mode &m, U a, U position, U length) {
      return extractField(m, a, position, length);
    });
  if (d.mnemonic == "bfi")
    return d.emitSimple(type, [](const Mode &, U a, U b, U position, U length) {
      return insertField(a, b, position, length);
    });
  return d.emitSimple(
      Mode(type, 1 + d.takeOneOf({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})),
      [](const Mode &m, U a, U b, U c) { return permuteBytes(m, a, b, c); });
}

static bool decodeBitCount(Decoder &d, Type type) {
  if (d.mnemonic == "popc")
    return d.emitSimple(
        type, [](const Mode &m, U a) { return std::popcount(a & m.mask); });
  if (d.mnemonic == "clz")
    return d.emitSimple(type, [](const Mode &m, U a) {
      return m.type.bits - std::bit_width(a & m.mask);
    });
  if (d.mnemonic == "brev")
    return d.emitSimple(type, [](const Mode &m, U a) {
      return llvm::reverseBits(a) >> (64 - m.type.bits);
    });
  return d.emitSimple(Mode(type, d.take("shiftamt")), [](const Mode &m, U a) {
    int width = std::bit_width((a & m.signBit ? ~a : a) & m.mask);
    return m.option && width ? m.type.bits - width : width - 1;
  });
}

bool ptx::decodeBitwise(Decoder &d) {
  auto *family =
      llvm::StringSwitch<bool (*)(Decoder &, Type)>(d.mnemonic)
          .Cases({"and", "or", "xor", "not", "cnot", "lop3"}, decodeLogic)
          .Cases({"shl", "shr", "shf", "bmsk", "szext"}, decodeShift)
          .Cases({"bfe", "bfi", "prmt"}, decodeField)
          .Cases({"popc", "clz", "brev", "bfind"}, decodeBitCount)
          .Default(nullptr);
  if (!family)
    return false;
  Type type = d.takeType();
  return type.bits <= 64 && family(d, type);
}
