//===- CopyOps.cpp - Moving tiles -----------------------------------------===//

#include "Masking.h"
#include "Syntax.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Dialect/Kernel.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace tf;

namespace tf {
static void printList(OpAsmPrinter &printer, Operation *,
                      DenseI64ArrayAttr list) {
  printer.printStrippedAttrOrType(list);
}
} // namespace tf

#define GET_OP_CLASSES
#include "tf/Dialect/CopyOps.cpp.inc"

void TileFerryDialect::registerCopyOps() {
  addOperations<
#define GET_OP_LIST
#include "tf/Dialect/CopyOps.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// Descriptions
//===----------------------------------------------------------------------===//

static CopySide sideOf(TypedValue<TileType> tile) {
  TileType type = tile.getType();
  return {tile, type.getSpace(), type.getElementType(), type.getLayout(),
          type.getAlignBytes()};
}

template <typename OpT>
static CopyDescription describe(OpT op, TypedValue<TileType> destination,
                                ShardAttr split = {}) {
  return {.shape = destination.getType().getShape(),
          .source = sideOf(op.getSource()),
          .destination = sideOf(destination),
          .asynchronous = std::is_same_v<OpT, AsyncCopyOp>,
          .split = split ? LayoutAttrInterface(split) : nullptr,
          .via = op.getVia().value_or(""),
          .widthBytes = int64_t(op.getWidth().value_or(0)),
          .valid = op.getValid().value_or(ArrayRef<int64_t>()),
          .name = op.getName().value_or("")};
}

CopyDescription CopyOp::describeTransfer() {
  return describe(*this, getDestination(), getSplitAttr());
}

CopyDescription AsyncCopyOp::describeTransfer() {
  return describe(*this, getDestination(), getSplitAttr());
}

CopyDescription LoadOp::describeTransfer() {
  return describe(*this, getResult());
}

CopyDescription StoreOp::describeTransfer() {
  return describe(*this, getDestination());
}

bool CopyOp::assignSplit(LayoutAttrInterface split) {
  setSplitAttr(cast<ShardAttr>(split));
  return true;
}

bool AsyncCopyOp::assignSplit(LayoutAttrInterface split) {
  setSplitAttr(cast<ShardAttr>(split));
  return true;
}

//===----------------------------------------------------------------------===//
// Verifiers
//===----------------------------------------------------------------------===//

static TileType typeOf(const CopySide &side) {
  return cast<TileType>(side.value.getType());
}

static llvm::Error verifyShapes(const CopyDescription &copy) {
  TileType source = typeOf(copy.source), destination = typeOf(copy.destination);
  if (!source.hasStaticShape() || !destination.hasStaticShape())
    return makeError("cannot copy a tile with run-time extents; take a "
                     "tf.window of it");
  if (source.getShape() != destination.getShape())
    return makeError("the source has shape {0}, but the destination has {1}",
                     shapeToString(source.getShape()),
                     shapeToString(destination.getShape()));
  if (copy.valid.empty())
    return llvm::Error::success();
  auto fits = [](int64_t valid, int64_t extent) {
    return valid >= 1 && valid <= extent;
  };
  if (!std::ranges::equal(copy.valid, copy.shape, fits))
    return makeError("the valid extents {0} are not a part of the shape {1}",
                     shapeToString(copy.valid), shapeToString(copy.shape));
  return llvm::Error::success();
}

static llvm::Error verifyInstruction(const CopyDescription &copy) {
  static constexpr std::array<StringRef, 6> names = {
      "auto", "ld-st", "cp.async.ca", "cp.async.cg", "matrix", "tma"};
  if (copy.via.empty() || llvm::is_contained(names, copy.via))
    return llvm::Error::success();
  return makeError("unknown instruction '{0}'; expected one of {1}", copy.via,
                   llvm::join(names, ", "));
}

static llvm::Error verifyDestination(const CopyDescription &copy) {
  TileType type = typeOf(copy.destination);
  if (!type.inMemory())
    return llvm::Error::success();
  bool masked = !copy.valid.empty() && (type.getSpace() == TileSpace::Global ||
                                        !typeOf(copy.source).inMemory());
  if (llvm::Error error =
          verifyInjective(cornerLayout(type, masked ? copy.valid : copy.shape)))
    return makeError("the destination overlaps itself: {0}",
                     llvm::toString(std::move(error)));
  return llvm::Error::success();
}

static llvm::Error verifyBlockMode(Operation *op, const ShardLayout &shard) {
  if (shard.blocks() == 1)
    return llvm::Error::success();
  std::optional<LaunchExtents> grid = gridSizeOf(op);
  if (grid && shard.blocks() != grid->count())
    return makeError("the shard layout spans {0} blocks, but the grid has {1}",
                     shard.blocks(), grid->count());
  return llvm::Error::success();
}

static llvm::Error verifyRegisterTile(Operation *op, TileType type) {
  std::optional<LaunchExtents> block = blockSizeOf(op);
  if (block && type.getShard().threads() != block->count())
    return makeError(
        "the register tile spans {0} threads, but the block has {1}",
        type.getShard().threads(), block->count());
  return verifyBlockMode(op, type.getShard());
}

static llvm::Error verifyThreads(Operation *op, const CopyDescription &copy) {
  for (TileType type : {typeOf(copy.source), typeOf(copy.destination)})
    if (!type.inMemory())
      return verifyRegisterTile(op, type);
  if (!copy.split)
    return llvm::Error::success();
  const ShardLayout &split = cast<ShardAttr>(copy.split).getValue();
  if (llvm::Error error = split.verify(copy.shape))
    return makeError("bad split: {0}", llvm::toString(std::move(error)));
  std::optional<LaunchExtents> block = blockSizeOf(op);
  if (block && split.threads() > block->count())
    return makeError("the split spans {0} threads, but the block has only {1}",
                     split.threads(), block->count());
  return verifyBlockMode(op, split);
}

template <typename OpT>
static LogicalResult verifyCopy(OpT op) {
  CopyDescription copy = op.describeTransfer();
  if (op.getWidth() && !(llvm::isPowerOf2_64(copy.widthBytes) &&
                         llvm::isInt<32>(copy.widthBytes)))
    return op.emitOpError("width ")
           << copy.widthBytes << " is not a power of two that fits in 32 bits";
  for (auto rule : {verifyShapes, verifyInstruction, verifyDestination})
    if (failed(diagnose(op, rule(copy))))
      return failure();
  return diagnose(op, verifyThreads(op, copy));
}

LogicalResult CopyOp::verify() { return verifyCopy(*this); }
LogicalResult AsyncCopyOp::verify() { return verifyCopy(*this); }
LogicalResult LoadOp::verify() { return verifyCopy(*this); }
LogicalResult StoreOp::verify() { return verifyCopy(*this); }

//===----------------------------------------------------------------------===//
// Register tiles as vectors
//===----------------------------------------------------------------------===//

static LogicalResult verifyVector(Operation *op, TileType tile,
                                  VectorType vector) {
  if (vector != tile.getThreadVectorType())
    return op->emitOpError("each thread holds ")
           << tile.getThreadVectorType() << ", not " << vector;
  return diagnose(op, verifyRegisterTile(op, tile));
}

LogicalResult ToVectorOp::verify() {
  return verifyVector(*this, getSource().getType(), getType());
}

LogicalResult FromVectorOp::verify() {
  return verifyVector(*this, getType(), getSource().getType());
}

OpFoldResult ToVectorOp::fold(FoldAdaptor) {
  if (auto inverse = getSource().getDefiningOp<FromVectorOp>())
    return inverse.getSource();
  return {};
}

OpFoldResult FromVectorOp::fold(FoldAdaptor) {
  auto inverse = getSource().getDefiningOp<ToVectorOp>();
  if (inverse && inverse.getSource().getType() == getType())
    return inverse.getSource();
  return {};
}
