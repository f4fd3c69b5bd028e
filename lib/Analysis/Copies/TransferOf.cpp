//===- TransferOf.cpp - From a copy op to a Transfer ----------------------===//

#include "tf/Analysis/TransferOf.h"

#include "tf/Dialect/Kernel.h"
#include "tf/Support/Error.h"

using namespace mlir;
using namespace tf;

static Space spaceOf(TileSpace space) {
  switch (space) {
  case TileSpace::Global:
    return Space::Global;
  case TileSpace::Shared:
    return Space::Shared;
  case TileSpace::Register:
    return Space::Register;
  }
  llvm_unreachable("every space is handled");
}

static llvm::Error fill(tf::Operand &operand, const CopySide &side,
                        ArrayRef<int64_t> shape) {
  if (!side.layout || !side.elementType || !side.elementType.isIntOrFloat())
    return makeError("each side of a copy needs a layout, and elements that "
                     "are numbers");
  operand.space = spaceOf(side.space);
  operand.elementBits = side.elementType.getIntOrFloatBitWidth();
  if (!operand.inMemory())
    return side.layout.toShardLayout(shape).moveInto(operand.shard);
  operand.alignBytes = side.alignBytes;
  return side.layout.toMemoryLayout(shape, operand.elementBits)
      .moveInto(operand.layout);
}

static llvm::Expected<int>
blockThreadsOf(Operation *op, const Transfer &transfer, int unstatedThreads) {
  if (std::optional<LaunchExtents> block = blockSizeOf(op))
    return std::min<int64_t>(block->count(), INT_MAX);
  if (const ShardLayout *shard = transfer.shard())
    return std::min<int64_t>(shard->threads(), INT_MAX);
  if (unstatedThreads)
    return unstatedThreads;
  return makeError("has an open split, so its kernel must state its threads, "
                   "as in known_block_size = array<i32: 256, 1, 1>");
}

llvm::Expected<Transfer> tf::transferOf(TransferOpInterface op,
                                        int unstatedThreads) {
  CopyDescription copy = op.describeTransfer();
  Transfer transfer;
  transfer.shape.assign(copy.shape);
  for (int64_t valid : copy.valid)
    transfer.valid.push_back(valid < 0 ? Entry::runTime(-valid) : valid);
  transfer.fillsWithZero = copy.fillsWithZero;
  transfer.converts = copy.source.elementType != copy.destination.elementType;
  transfer.asynchronous = copy.asynchronous;
  transfer.widthBytes = std::min<int64_t>(copy.widthBytes, INT_MAX);
  if (llvm::Error error = fill(transfer.source, copy.source, copy.shape))
    return error;
  if (llvm::Error error =
          fill(transfer.destination, copy.destination, copy.shape))
    return error;
  if (copy.picksRows)
    if (llvm::Error error = pickRows(transfer))
      return error;
  if (copy.split)
    if (llvm::Error error =
            copy.split.toShardLayout(copy.shape).moveInto(transfer.split))
      return error;
  if (!copy.via.empty())
    if (llvm::Error error = parseVia(copy.via).moveInto(transfer.via))
      return error;
  if (llvm::Error error = blockThreadsOf(op, transfer, unstatedThreads)
                              .moveInto(transfer.blockThreads))
    return error;
  return transfer;
}
