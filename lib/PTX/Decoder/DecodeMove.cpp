//===- DecodeMove.cpp - Moves, packing and address conversions ------------===//

#include "Decoder.h"

using namespace tf;
using namespace tf::ptx;

Reg Decoder::emitCopy(Reg result, Reg from, Type type) {
  return emitLanewise(
      result, from, type, [](const Mode &m, uint64_t a) { return m.extend(a); },
      Algebra::Copy);
}

Reg Decoder::emitSelect(Reg result, Reg ifTrue, Reg ifFalse, Reg predicate) {
  return emitLanewise(
      result, {ifTrue, ifFalse, predicate}, kB64,
      [](const Mode &, uint64_t a, uint64_t b, uint64_t p) {
        return b ^ ((a ^ b) & -(p & 1));
      },
      Algebra::Select);
}

Reg Decoder::emitPack(Reg result, llvm::ArrayRef<Reg> parts, int partBits) {
  if (parts.size() == 1)
    return emitCopy(result, parts[0]);
  size_t half = parts.size() / 2;
  auto pack = [&](llvm::ArrayRef<Reg> some) {
    return some.size() == 1 ? some[0] : emitPack(temporary(), some, partBits);
  };
  return emitLanewise(
      result, {pack(parts.take_front(half)), pack(parts.drop_front(half))},
      Type{Type::Bits, uint8_t(half * partBits)},
      [](const Mode &m, uint64_t low, uint64_t high) {
        return (low & m.mask) | high << m.type.bits;
      });
}

void Decoder::emitUnpack(llvm::ArrayRef<Reg> parts, Reg from, int partBits) {
  for (auto [index, part] : llvm::enumerate(parts))
    emitLanewise(
        part, from, Mode({Type::Bits, uint8_t(partBits)}, index * partBits),
        [](const Mode &m, uint64_t a) { return a >> m.option & m.mask; },
        Algebra::Extract);
}

static void decodeMov(Decoder &d) {
  Type type = d.takeType();
  llvm::ArrayRef<Operand> to = d.elements(0), from = d.elements(1);
  size_t parts = to.size() * from.size();
  if (type.bits > 64 || !llvm::is_contained({1u, 2u, 4u}, parts) ||
      (to.size() > 1 && from.size() > 1))
    return d.reject();
  Type part = parts == 1 ? type : Type{Type::Bits, uint8_t(type.bits / parts)};
  llvm::SmallVector<Reg, 4> registers;
  if (to.size() > 1) {
    for (const Operand &element : to)
      registers.push_back(d.result(element));
    return d.emitUnpack(registers, d.source(1, type), part.bits);
  }
  for (const Operand &element : from)
    registers.push_back(d.source(element, part));
  d.emitPack(d.result(), registers, part.bits);
}

static void decodeCvta(Decoder &d) {
  bool toSpace = d.take("to");
  Space space = d.takeSpace();
  Reg from = d.emitCopy(d.temporary(), d.source(1), d.takeType());
  uint64_t base = space == Space::Global ? 0 : regionBase(space);
  d.emitAdd(d.result(), from, d.constant(toSpace ? -base : base));
}

/// The stack grows upwards, and a saved one is the number of bytes taken.
static void decodeStack(Decoder &d) {
  d.takeType();
  auto [base, taken] = d.dynamicStack();
  if (d.mnemonic != "alloca") {
    bool saves = d.mnemonic == "stacksave";
    d.emitCopy(saves ? d.result() : taken, saves ? taken : d.source(0));
    return;
  }
  Reg start = d.emitLanewise(
      d.temporary(), {taken, d.operandCount() > 2 ? d.source(2) : kZero}, kB64,
      [](const Mode &, uint64_t bytes, uint64_t align) {
        return llvm::alignTo(bytes, std::max<uint64_t>(align, 8));
      });
  d.emitAdd(taken, start, d.source(1));
  d.emitAdd(d.result(), base, start);
}

bool ptx::decodeMove(Decoder &d) {
  if (d.mnemonic == "mov") {
    decodeMov(d);
  } else if (d.mnemonic == "cvta") {
    decodeCvta(d);
  } else if (llvm::is_contained({"alloca", "stacksave", "stackrestore"},
                                d.mnemonic)) {
    decodeStack(d);
  } else if (d.mnemonic == "selp") {
    Type type = d.takeType();
    d.emitSelect(d.result(), d.source(1, type), d.source(2, type),
                 d.source(3, kPredicate));
  } else if (d.mnemonic == "isspacep") {
    d.emitSimple(Mode(kB64, uint32_t(d.takeSpace())),
                 [](const Mode &m, uint64_t address) {
                   return spaceOfAddress(address) == Space(m.option);
                 });
  } else {
    return false;
  }
  return true;
}
