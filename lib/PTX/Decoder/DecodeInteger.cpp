//===- DecodeInteger.cpp - Integer arithmetic -----------------------------===//

#include "Decoder.h"

using namespace tf;
using namespace tf::ptx;

using U = uint64_t;
using Wide = __int128;

static Wide widen(const Mode &m, U value) {
  return m.signBit ? Wide(int64_t(m.extend(value))) : Wide(m.extend(value));
}

static U saturate32(Wide value) {
  return std::clamp<Wide>(value, INT32_MIN, INT32_MAX);
}

Reg Decoder::emitAdd(Reg result, Reg a, Reg b, Type type) {
  return emitLanewise(
      result, {a, b}, type, [](const Mode &, U a, U b) { return a + b; },
      Algebra::Add);
}

/// a + b or a - b, with the carry flag as an input, an output or both.
static void emitWithCarry(Decoder &d, Type type, Reg a, Reg b, bool subtracts,
                          bool carriesIn) {
  Mode mode({Type::Bits, type.bits}, subtracts);
  Reg carry = d.carryFlag();
  Reg carryIn = carriesIn ? d.emitCopy(d.temporary(), carry) : kZero;
  static constexpr auto kSum = [](const Mode &m, U a, U b, U c) {
    Wide term = widen(m, b) + (c & 1);
    return widen(m, a) + (m.option ? -term : term);
  };
  if (d.take("cc"))
    d.emitLanewise(carry, {a, b, carryIn}, mode,
                   [](const Mode &m, U a, U b, U c) -> U {
                     return kSum(m, a, b, c) >> m.type.bits & 1;
                   });
  d.emitLanewise(
      d.result(), {a, b, carryIn}, mode,
      [](const Mode &m, U a, U b, U c) -> U { return kSum(m, a, b, c); });
}

static void decodeSum(Decoder &d, Type type) {
  bool subtracts = d.mnemonic.starts_with("sub"),
       carriesIn = d.mnemonic.ends_with("c");
  if (carriesIn || d.has("cc"))
    emitWithCarry(d, type, d.source(1), d.source(2), subtracts, carriesIn);
  else if (d.take("sat"))
    d.emitSimple(Mode(type, subtracts), [](const Mode &m, U a, U b) {
      return saturate32(widen(m, a) + (m.option ? -widen(m, b) : widen(m, b)));
    });
  else if (subtracts)
    d.emitSimple(
        type, [](const Mode &, U a, U b) { return a - b; }, Algebra::Subtract);
  else
    d.emitAdd(d.result(), d.source(1), d.source(2), type);
}

static void decodeProduct(Decoder &d, Type type) {
  enum { Low, High, Whole };
  int part = d.takeOneOf({"lo", "hi", "wide"});
  bool carriesIn = d.mnemonic == "madc", carries = carriesIn || d.has("cc");
  Reg addend = d.mnemonic.starts_with("mad") ? d.source(3) : kZero;
  Reg result = carries ? d.temporary() : d.result();
  std::array<Reg, 3> sources = {d.source(1), d.source(2),
                                carries ? kZero : addend};
  if (d.mnemonic.ends_with("24"))
    d.emitLanewise(result, sources,
                   Mode({type.kind, 24}, part == High ? 16 : 0),
                   [](const Mode &m, U a, U b, U c) {
                     return (m.extend(a) * m.extend(b) >> m.option) + c;
                   });
  else if (part == High)
    d.emitLanewise(result, sources, type, [](const Mode &m, U a, U b, U c) {
      return U(__uint128_t(widen(m, a)) * __uint128_t(widen(m, b)) >>
               m.type.bits) +
             c;
    });
  else if (part == Low || part == Whole)
    d.emitLanewise(
        result, sources, type,
        [](const Mode &m, U a, U b, U c) {
          return m.extend(a) * m.extend(b) + c;
        },
        Algebra::MultiplyAdd);
  else
    d.reject();
  if (carries)
    emitWithCarry(d, type, result, addend, /*subtracts=*/false, carriesIn);
}

/// The option says whether it is the remainder. Dividing by zero gives all
/// ones, as the hardware does.
static U divide(const Mode &m, U a, U b) {
  a = m.extend(a);
  b = m.extend(b);
  if (!b)
    return ~U{0};
  U quotient = !m.signBit         ? a / b
               : int64_t(b) == -1 ? -a
                                  : int64_t(a) / int64_t(b);
  return m.option ? a - quotient * b : quotient;
}

static void decodeDotProduct(Decoder &d, Type type) {
  bool ofBytes = d.mnemonic == "dp4a";
  Mode mode({type.kind, uint8_t(ofBytes ? 8 : 16)},
            !ofBytes && d.takeOneOf({"lo", "hi"}) == 1 ? 16 : 0);
  mode.from = {d.takeType().kind, 8};
  d.emitSimple(mode, [](const Mode &m, U a, U b, U c) {
    Mode byte(m.from);
    for (int i = 0; i * m.type.bits < 32; ++i)
      c +=
          m.extend(a >> i * m.type.bits) * byte.extend(b >> (m.option + 8 * i));
    return c;
  });
}

/// The option says whether it is the maximum.
static U minOrMax(const Mode &m, U a, U b) {
  U chosen = (m.key(a) < m.key(b)) == bool(m.option) ? b : a;
  return m.rectifies && chosen & m.signBit ? 0 : chosen;
}

/// add, min and max on the two halves of .s16x2 or .u16x2.
static void decodePacked(Decoder &d) {
  Type type = d.takeType();
  if (type.isFloat() || type.bits != 32)
    return d.reject();
  Mode half({type.kind, 16}, d.mnemonic == "max");
  half.rectifies = d.take("relu");
  auto emit = [&](auto function) {
    d.emitLanewise(d.result(), d.sources(1, 2, kB32), half, function);
  };
  if (d.mnemonic == "add")
    emit([](const Mode &m, U a, U b) {
      return ((a >> 16) + (b >> 16)) << 16 | ((a + b) & m.mask);
    });
  else
    emit([](const Mode &m, U a, U b) {
      return minOrMax(m, a >> 16, b >> 16) << 16 | (minOrMax(m, a, b) & m.mask);
    });
}

bool ptx::decodeInteger(Decoder &d) {
  llvm::StringRef name = d.mnemonic;
  auto isOneOf = [&](std::initializer_list<llvm::StringRef> names) {
    return llvm::is_contained(names, name);
  };
  auto takeType = [&] {
    Type type = d.takeType();
    if (type.isPair || type.isFloat() || type.bits > 64) {
      d.reject();
      return kB32;
    }
    return type;
  };
  if (isOneOf({"add", "min", "max"}) && d.peekType().value_or(kB32).isPair)
    decodePacked(d);
  else if (isOneOf({"add", "addc", "sub", "subc"}))
    decodeSum(d, takeType());
  else if (isOneOf({"mul", "mad", "madc", "mul24", "mad24"}))
    decodeProduct(d, takeType());
  else if (isOneOf({"dp4a", "dp2a"}))
    decodeDotProduct(d, takeType());
  else if (isOneOf({"div", "rem"}))
    d.emitSimple(Mode(takeType(), name == "rem"),
                 [](const Mode &m, U a, U b) { return divide(m, a, b); });
  else if (name == "neg")
    d.emitSimple(takeType(), [](const Mode &, U a) { return -a; });
  else if (name == "abs")
    d.emitSimple(takeType(),
                 [](const Mode &m, U a) { return a & m.signBit ? -a : a; });
  else if (name == "sad")
    d.emitSimple(takeType(), [](const Mode &m, U a, U b, U c) {
      return c + (m.key(a) < m.key(b) ? b - a : a - b);
    });
  else if (isOneOf({"min", "max"})) {
    Mode mode(takeType(), name == "max");
    mode.rectifies = d.take("relu");
    d.emitSimple(mode,
                 [](const Mode &m, U a, U b) { return minOrMax(m, a, b); });
  } else
    return false;
  return true;
}
