//===- DecodeCompare.cpp - Comparisons ------------------------------------===//

#include "Decoder.h"

using namespace tf;
using namespace tf::ptx;

using U = uint64_t;

namespace {

/// A comparison is the set of outcomes for which it holds.
enum Outcome : uint32_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

Reg emitComparison(Decoder &d, Reg result, Reg a, Reg b, const Mode &mode) {
  if (!mode.type.isFloat())
    return d.emitLanewise(
        result, {a, b}, mode, [](const Mode &m, U a, U b) -> U {
          return m.option >> ((m.key(a) >= m.key(b)) + (m.key(a) > m.key(b))) &
                 1;
        });
  return d.emitLanewise(
      result, {a, b}, mode,
      [](const Mode &m, U a, U b) {
        double x = readFloat(m, m.type.kind, a),
               y = readFloat(m, m.type.kind, b);
        return bool(m.option & (x < y    ? Less
                                : x == y ? Equal
                                : x > y  ? Greater
                                         : Unordered));
      },
      Algebra::Real);
}

/// Compares operands 1 and 2. The results are the comparison and its negation
/// or, for a pair, those of the low and the high half.
llvm::SmallVector<Reg, 2> decodeComparison(Decoder &d,
                                           llvm::ArrayRef<Reg> results) {
  // In the order of their sets, from 1.
  int outcomes =
      1 + d.takeOneOf({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu",
                       "equ", "leu", "gtu", "neu", "geu"});
  if (!outcomes)
    outcomes = 1 + d.takeOneOf({"lo", "", "ls", "hi", "", "hs"});
  Type type = d.takeType();
  if (!outcomes || (type.isPair && !type.isFloat()) || type.bits > 64)
    d.reject();
  Mode mode(type, outcomes);
  mode.flushesSubnormals = d.take("ftz");
  int logic = d.takeOneOf({"and", "or", "xor"});
  bool isPlain = logic < 0 && results.size() == 1;

  std::array<Reg, 2> a, b;
  a.fill(d.source(1, type));
  b.fill(d.source(2, type));
  if (type.isPair)
    for (auto *halves : {&a, &b}) {
      Reg whole = (*halves)[0];
      *halves = {d.temporary(), d.temporary()};
      d.emitUnpack(*halves, whole, type.bits / 2);
    }
  llvm::SmallVector<Reg, 2> outputs;
  for (size_t i = 0; i < results.size(); ++i) {
    if (i && !type.isPair)
      mode.option ^= Less | Equal | Greater | Unordered;
    outputs.push_back(emitComparison(d, isPlain ? results[0] : d.temporary(),
                                     a[i], b[i], mode));
  }
  if (isPlain)
    return outputs;
  constexpr Algebra kLogic[] = {Algebra::And, Algebra::And, Algebra::Or,
                                Algebra::Xor};
  Reg other =
      logic < 0 ? kTrue : d.emitCopy(d.temporary(), d.source(3, kPredicate));
  for (auto [output, result] : llvm::zip(outputs, results))
    output = d.emitLogic(result, kLogic[logic + 1], output, other, kPredicate);
  return outputs;
}

void decodeSet(Decoder &d) {
  Type type = d.takeType();
  Type from = d.peekType().value_or(kB32);
  llvm::SmallVector<Reg, 2> halves = {d.temporary()};
  if (from.isPair)
    halves.push_back(d.temporary());
  U yes =
      type.isFloat() ? fromDouble(type.kind, 1, Rounding::NearestEven) : ~U{0};
  halves = decodeComparison(d, halves);
  for (Reg &half : halves)
    half = d.emitSelect(d.temporary(), d.constant(yes), kZero, half);
  d.emitPack(d.result(), halves, 16);
}

void decodeSelectBySign(Decoder &d) {
  Type type = d.takeType();
  Mode mode(d.takeType(), Greater | Equal);
  mode.flushesSubnormals = d.take("ftz");
  d.emitSelect(
      d.result(), d.source(1, type), d.source(2, type),
      emitComparison(d, d.temporary(), d.source(3, mode.type), kZero, mode));
}

} // namespace

Reg Decoder::emitEqual(Reg result, Reg a, Reg b, Type type) {
  return emitComparison(*this, result, a, b, Mode(type, Equal));
}

bool ptx::decodeCompare(Decoder &d) {
  if (d.mnemonic == "setp") {
    const Operand &to = d.operand(0);
    if (to.kind == Operand::Pair)
      decodeComparison(d, {d.result(to.elements[0]), d.result(to.elements[1])});
    else
      decodeComparison(d, d.result());
  } else if (d.mnemonic == "set") {
    decodeSet(d);
  } else if (d.mnemonic == "slct") {
    decodeSelectBySign(d);
  } else {
    return false;
  }
  return true;
}
