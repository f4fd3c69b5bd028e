//===- LoweredTile.cpp - A tile in memory, as IR values -------------------===//

#include "LoweredTile.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tf;

static Integer integerOf(Emitter &emitter, Value value) {
  APInt constant;
  if (matchPattern(value, m_ConstantInt(&constant)))
    return constant.getSExtValue();
  return {emitter, value};
}

LoweredTile LoweredTile::of(Emitter &emitter, ValueRange values) {
  LoweredTile tile{values[0], integerOf(emitter, values[1])};
  for (Value entry : values.drop_front(2))
    tile.entries.push_back(integerOf(emitter, entry));
  return tile;
}

SmallVector<Value> LoweredTile::values(Emitter &emitter) const {
  SmallVector<Value> all{base, offsetTerm.emit(emitter, 64)};
  for (const Integer &entry : entries)
    all.push_back(entry.emit(emitter, 64));
  return all;
}

static bool isKernelArgument(Value pointer) {
  while (auto step = pointer.getDefiningOp<LLVM::GEPOp>())
    pointer = step.getBase();
  return pointer.getDefiningOp<LLVM::AddrSpaceCastOp>();
}

Value tf::moveBase(Emitter &emitter, Value base, Integer elements,
                   int elementBits) {
  if (!elements.value() || !isKernelArgument(base))
    return advance(emitter, base, elements, elementBits);
  // ptxas would fuse a plain sum into a multiply-add, for which it fetches the
  // argument with LDC. A cold LDC delays a short kernel's first load, and a sum
  // in halves takes the argument from a uniform register instead.
  Integer bytes =
      elementBits < 8 ? floorHalf(elements) : elements * (elementBits / 8);
  return emitInlinePTX(
      emitter, base.getType(),
      "{ .reg .b32 a, b, c, d; mov.b64 {a, b}, $1; mov.b64 {c, d}, $2; "
      "add.cc.u32 a, a, c; addc.u32 b, b, d; mov.b64 $0, {a, b}; }",
      "=l,l,l", {base, bytes.emit(emitter, 64)});
}

Value tf::advance(Emitter &emitter, Value pointer, Integer elements,
                  int elementBits) {
  if (elementBits < 8)
    return advance(emitter, pointer, floorHalf(elements), 8);
  if (elements.is(0))
    return pointer;
  Value index =
      elements.value() ? elements.value() : elements.emit(emitter, 64);
  return LLVM::GEPOp::create(emitter, pointer.getType(),
                             emitter.getIntegerType(elementBits), pointer,
                             index);
}

Integer tf::fromIndex(Emitter &emitter, Value index) {
  return integerOf(emitter, emitter.createOrFold<arith::IndexCastOp>(
                                emitter.getI64Type(), index));
}
