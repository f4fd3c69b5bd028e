//===- Atomics.cpp - What atom and red compute, and what they order -------===//

#include "Atomics.h"

#include "Decoder/Decoder.h"

#include "llvm/ADT/BitVector.h"

#include <cmath>

using namespace tf;
using namespace tf::ptx;

using enum AtomicOperation;

static uint64_t applyToFloats(Mode mode, Space space, uint64_t old,
                              uint64_t operand) {
  mode.flushesSubnormals =
      mode.type.kind == Type::F32 && space == Space::Global;
  auto element = [&](int shift) {
    double a = readFloat(mode, mode.type.kind, old >> shift),
           b = readFloat(mode, mode.type.kind, operand >> shift);
    auto operation = AtomicOperation(mode.option);
    return writeFloat(mode, operation == Add   ? a + b
                            : operation == Min ? std::fmin(a, b)
                                               : std::fmax(a, b))
           << shift;
  };
  return element(0) | (mode.type.isPair ? element(mode.type.bits / 2) : 0);
}

uint64_t ptx::applyAtomic(const Mode &mode, Space space, uint64_t old,
                          uint64_t operand, uint64_t swapped) {
  if (mode.type.isFloat())
    return applyToFloats(mode, space, old, operand);
  std::strong_ordering order = mode.key(old) <=> mode.key(operand);
  switch (AtomicOperation(mode.option)) {
  case Add:
    return old + operand;
  case Min:
    return order < 0 ? old : operand;
  case Max:
    return order > 0 ? old : operand;
  case And:
    return old & operand;
  case Or:
    return old | operand;
  case Xor:
    return old ^ operand;
  case Increment:
    return order >= 0 ? 0 : old + 1;
  case Decrement:
    return order > 0 || !old ? operand : old - 1;
  case Exchange:
    return operand;
  case CompareAndSwap:
    return order == 0 ? swapped : old;
  }
  llvm_unreachable("the decoder makes no other operation");
}

/// `registers`, and all that arithmetic computes them from.
static llvm::BitVector computedFrom(const Program &program,
                                    llvm::SmallVector<Reg> registers) {
  llvm::DenseMap<Reg, llvm::SmallVector<const Op *, 1>> writers;
  for (const Op &op : program.ops)
    if (op.kind == Op::Compute)
      writers[op.results[0]].push_back(&op);
  llvm::BitVector reached(program.registerCount);
  while (!registers.empty()) {
    Reg reg = registers.pop_back_val();
    if (reached[reg])
      continue;
    reached.set(reg);
    for (const Op *writer : writers[reg])
      registers.append(writer->sources.begin(), writer->sources.end());
  }
  return reached;
}

/// Compilers start a compare-and-swap loop with a plain load of the value to
/// expect. The swap checks that guess, so the load races with no atomic.
static void strengthenFirstGuesses(Program &program) {
  llvm::SmallVector<Reg> addresses, expected;
  auto is = [&](const Op &op, Access::Operation operation) {
    return op.kind == Op::Memory &&
           program.accesses[op.access].operation == operation;
  };
  for (const Op &op : program.ops) {
    if (is(op, Access::Atomic) && op.mode.option == uint32_t(CompareAndSwap)) {
      addresses.push_back(op.sources[0]);
      expected.push_back(op.sources[1]);
    }
  }
  if (expected.empty())
    return;
  // The swap of a byte shifts its guess by what the address gives.
  llvm::BitVector guesses = computedFrom(program, expected);
  guesses.reset(computedFrom(program, addresses));
  for (const Op &op : program.ops)
    if (is(op, Access::Load) && guesses[op.results[0]] &&
        !program.accesses[op.access].ordering)
      program.accesses[op.access].ordering = kStrong | kSpansBlocks;
}

void ptx::inferOrderings(Program &program) {
  llvm::BitVector isRead(program.registerCount);
  for (const Op &op : program.ops)
    op.forEachRead([&](Reg reg) { isRead.set(reg); });
  for (const Op &op : program.ops)
    if (op.kind == Op::Memory &&
        program.accesses[op.access].ordering & kStrong &&
        llvm::any_of(op.results, [&](Reg reg) { return isRead[reg]; }))
      program.accesses[op.access].ordering |= kObserves;
  strengthenFirstGuesses(program);
}
