//===- KernelBuilder.cpp - From transfers to ops --------------------------===//

#include "tf/Kernel/KernelBuilder.h"

#include "tf/Dialect/RequestedCopy.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace tf;

KernelBuilder::KernelBuilder(Operation *op)
    : ImplicitLocOpBuilder(op->getLoc(), op),
      kernel(op->getParentOfType<gpu::GPUFuncOp>()) {}

Value KernelBuilder::named(const Twine &name, Value value) {
  if (isa<UnknownLoc>(value.getLoc()))
    value.setLoc(NameLoc::get(getStringAttr(name)));
  return value;
}

Value KernelBuilder::constant(int64_t number) {
  Value &value = constants[number];
  if (!value) {
    InsertionGuard guard(*this);
    setInsertionPointToStart(&kernel.front());
    value = arith::ConstantIndexOp::create(*this, number);
  }
  return value;
}

TileType KernelBuilder::tileType(ArrayRef<int64_t> shape,
                                 const tf::Operand &operand, Type elementType) {
  auto inMemory = [&](TileSpace space) {
    return TileType::get(context, shape, elementType, space,
                         LayoutAttr::get(context, operand.layout),
                         operand.alignBytes);
  };
  switch (operand.space) {
  case Space::Global:
    return inMemory(TileSpace::Global);
  case Space::Shared:
    return inMemory(TileSpace::Shared);
  case Space::Register:
    return TileType::get(context, shape, elementType, TileSpace::Register,
                         ShardAttr::get(context, operand.shard), 0);
  }
  llvm_unreachable("every space is handled");
}

Operation *KernelBuilder::createTransfer(const Transfer &copy, Value source,
                                         Value destination, TileType loaded,
                                         ValueRange extents) {
  Shape valid;
  for (Entry extent : copy.valid)
    valid.push_back(extent.isStatic() ? extent.factor() : -extent.factor());
  auto withClauses = [&]<typename Op>(auto... operands) -> Operation * {
    return Op::create(
        *this, operands...,
        copy.via == Via::Auto ? nullptr : getStringAttr(viaName(copy.via)),
        copy.widthBytes ? getI64IntegerAttr(copy.widthBytes) : nullptr,
        valid.empty() ? nullptr : getDenseI64ArrayAttr(valid), extents,
        /*fill=*/TypedAttr(), /*rows=*/Value(), /*name=*/StringAttr());
  };
  if (!copy.destination.inMemory())
    return withClauses.operator()<LoadOp>(Type(loaded), source);
  if (!copy.source.inMemory())
    return withClauses.operator()<StoreOp>(source, destination);
  ShardAttr split = copy.split ? ShardAttr::get(context, *copy.split) : nullptr;
  if (copy.asynchronous)
    return withClauses.operator()<AsyncCopyOp>(source, destination, split);
  return withClauses.operator()<CopyOp>(source, destination, split);
}

void KernelBuilder::setLaunchShape(int threads, int64_t blocks) {
  kernel.setKnownBlockSize(ArrayRef<int32_t>{threads, 1, 1});
  kernel.setKnownGridSize(ArrayRef<int32_t>{int32_t(blocks), 1, 1});
}

void tf::markAsRequested(Value source, Value destination,
                         ArrayRef<int64_t> valid) {
  Operation *from = source.getDefiningOp(), *to = destination.getDefiningOp();
  // Tiles that are arguments stay unmarked, since no launch can pass those.
  if (!from || !to)
    return;
  Builder builder(from);
  Attribute whole = builder.getUnitAttr();
  from->setAttr(kRequestedSourceAttrName, whole);
  to->setAttr(kRequestedDestinationAttrName,
              valid.empty() ? whole : builder.getDenseI64ArrayAttr(valid));
}
