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

Value tf::advanceThread(Emitter &emitter, Value base, Integer elements,
                        int elementBits) {
  Value start = base;
  SmallVector<LLVM::GEPOp> moves;
  while (auto move = start.getDefiningOp<LLVM::GEPOp>())
    start = moves.emplace_back(move).getBase();
  if (!start.getDefiningOp<LLVM::AddrSpaceCastOp>())
    return advance(emitter, base, elements, elementBits);

  // The start is a kernel's argument. Left to itself, ptxas fetches it with LDC
  // or adds the block's offset on the uniform path, and either delays a short
  // kernel's first load. So all offsets are summed first and added in halves.
  Integer bytes = elements.resized(64) * (elementBits / 8);
  for (LLVM::GEPOp move : moves) {
    auto index = *move.getIndices().begin();
    Integer count = isa<Value>(index) ? integerOf(emitter, cast<Value>(index))
                                      : cast<IntegerAttr>(index).getInt();
    bytes = bytes + count.resized(64) *
                        (move.getElemType().getIntOrFloatBitWidth() / 8);
  }
  return emitInlinePTX(
      emitter, base.getType(),
      "{ .reg .b32 a, b, c, d; mov.b64 {a, b}, $1; mov.b64 {c, d}, $2; "
      "add.cc.u32 a, a, c; addc.u32 b, b, d; mov.b64 $0, {a, b}; }",
      "=l,l,l", {start, bytes.emit(emitter, 64)});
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
