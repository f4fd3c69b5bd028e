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
