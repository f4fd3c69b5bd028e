//===- Integer.cpp - Integer arithmetic that emits IR ---------------------===//

#include "Integer.h"

#include "tf/Dialect/Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;

namespace tf {

Value Integer::emit(Emitter &into, unsigned bits) const {
  Type type = into.getIntegerType(bits);
  if (!held)
    return LLVM::ConstantOp::create(into, type,
                                    APInt(64, number).sextOrTrunc(bits));
  unsigned own = held.getType().getIntOrFloatBitWidth();
  if (own == bits)
    return held;
  if (own > bits)
    return LLVM::TruncOp::create(into, type, held);
  return LLVM::SExtOp::create(into, type, held);
}

template <typename Op, typename Fold, typename... Leading>
Integer Integer::apply(Integer left, Integer right, Fold fold,
                       Leading... leading) {
  if (!left.held && !right.held)
    return fold(left.number, right.number);
  Emitter &emitter = *(left.held ? left : right).emitter;
  unsigned bits = 0;
  for (const Integer &operand : {left, right}) {
    if (operand.held)
      bits = std::max(bits, operand.held.getType().getIntOrFloatBitWidth());
    else if (!llvm::isInt<32>(operand.number))
      bits = 64;
  }
  Value one = left.emit(emitter, bits), other = right.emit(emitter, bits);
  return {emitter, Op::create(emitter, leading..., one, other)};
}

Integer operator+(Integer left, Integer right) {
  if (left.is(0) || right.is(0))
    return left.is(0) ? right : left;
  return Integer::apply<LLVM::AddOp>(left, right, std::plus());
}

Integer operator-(Integer left, Integer right) {
  return right.is(0) ? left
                     : Integer::apply<LLVM::SubOp>(left, right, std::minus());
}

Integer operator*(Integer left, Integer right) {
  if (left.is(0) || right.is(1))
    return left;
  if (right.is(0) || left.is(1))
    return right;
  return Integer::apply<LLVM::MulOp>(left, right, std::multiplies());
}

Integer operator/(Integer left, Integer right) {
  return right.is(1)
             ? left
             : Integer::apply<LLVM::UDivOp>(left, right, std::divides());
}

Integer operator%(Integer left, Integer right) {
  return right.is(1)
             ? 0
             : Integer::apply<LLVM::URemOp>(left, right, std::modulus());
}

Integer operator&(Integer left, Integer right) {
  if (left.is(0) || right.is(0))
    return 0;
  return Integer::apply<LLVM::AndOp>(left, right, std::bit_and());
}

Integer operator|(Integer left, Integer right) {
  if (left.is(0) || right.is(0))
    return left.is(0) ? right : left;
  return Integer::apply<LLVM::OrOp>(left, right, std::bit_or());
}

Integer operator^(Integer left, Integer right) {
  if (left.is(0) || right.is(0))
    return left.is(0) ? right : left;
  return Integer::apply<LLVM::XOrOp>(left, right, std::bit_xor());
}

Integer operator<<(Integer left, Integer right) {
  auto fold = [](int64_t bits, int64_t count) { return bits << count; };
  return right.is(0) ? left : Integer::apply<LLVM::ShlOp>(left, right, fold);
}

Integer operator>>(Integer left, Integer right) {
  auto fold = [](uint64_t bits, int64_t count) {
    return int64_t(bits >> count);
  };
  return right.is(0) ? left : Integer::apply<LLVM::LShrOp>(left, right, fold);
}

Integer floorHalf(Integer number) {
  auto fold = [](int64_t bits, int64_t count) { return bits >> count; };
  return Integer::apply<LLVM::AShrOp>(number, 1, fold);
}

Integer isLess(Integer left, Integer right) {
  return Integer::apply<LLVM::ICmpOp>(left, right, std::less(),
                                      LLVM::ICmpPredicate::slt);
}

Integer isEqual(Integer left, Integer right) {
  return Integer::apply<LLVM::ICmpOp>(left, right, std::equal_to(),
                                      LLVM::ICmpPredicate::eq);
}

Integer select(Integer condition, Integer ifTrue, Integer ifFalse,
               unsigned bits) {
  if (!condition.held)
    return condition.number ? ifTrue : ifFalse;
  if (ifTrue.held == ifFalse.held && ifTrue.number == ifFalse.number)
    return ifTrue;
  Emitter &emitter = *condition.emitter;
  Value one = ifTrue.emit(emitter, bits), other = ifFalse.emit(emitter, bits);
  return {emitter, LLVM::SelectOp::create(emitter, condition.held, one, other)};
}

Integer both(Integer left, Integer right) {
  if (left.is(1) || right.is(1))
    return left.is(1) ? right : left;
  return left & right;
}

Value emitInlinePTX(Emitter &emitter, Type result, StringRef text,
                    StringRef constraints, ValueRange operands) {
  return LLVM::InlineAsmOp::create(
             emitter, result, operands, emitter.getStringAttr(text),
             emitter.getStringAttr(constraints),
             constraints.contains("~{memory}") ? emitter.getUnitAttr()
                                               : nullptr,
             /*is_align_stack=*/nullptr, /*tail_call_kind=*/nullptr,
             /*asm_dialect=*/nullptr, /*operand_attrs=*/nullptr)
      .getRes();
}

Integer emitLinearId(Emitter &emitter, Operation *user, IdKind kind) {
  bool ofThread = kind == IdKind::Thread;
  std::optional<LaunchExtents> known =
      ofThread ? blockSizeOf(user) : gridSizeOf(user);
  Type type = emitter.getIntegerType(ofThread ? 32 : 64);
  auto cast = [&](Value index) {
    return Integer(emitter, arith::IndexCastUIOp::create(emitter, type, index));
  };
  Integer id = 0;
  for (int axis = 2; axis >= 0; --axis) {
    if (known && known->extents[axis] == 1)
      continue;
    auto dimension = gpu::Dimension(axis);
    Integer extent = known ? Integer(known->extents[axis])
                     : ofThread
                         ? cast(gpu::BlockDimOp::create(emitter, dimension))
                         : cast(gpu::GridDimOp::create(emitter, dimension));
    id = id * extent;
    id = id + (ofThread ? cast(gpu::ThreadIdOp::create(emitter, dimension))
                        : cast(gpu::BlockIdOp::create(emitter, dimension)));
  }
  return id;
}

} // namespace tf
