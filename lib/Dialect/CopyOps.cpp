//===- CopyOps.cpp - Moving tiles -----------------------------------------===//

#include "Syntax.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Dialect/Kernel.h"
#include "tf/Layout/Corner.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace tf;

namespace tf {
static ParseResult
parseValid(OpAsmParser &parser, DenseI64ArrayAttr &valid,
           SmallVectorImpl<OpAsmParser::UnresolvedOperand> &extents) {
  SmallVector<int64_t> entries;
  auto parseEntry = [&]() -> ParseResult {
    SMLoc location = parser.getCurrentLocation();
    StartSyntax entry;
    if (parseStart(parser, entry))
      return failure();
    if (entry.step < 0 || (entry.index ? entry.offset != 0 : entry.offset < 0))
      return parser.emitError(location, "a valid extent is a positive number, "
                                        "%index or %index * step");
    if (entry.index)
      extents.push_back(*entry.index);
    entries.push_back(entry.index ? -std::max<int64_t>(entry.step, 1)
                                  : entry.offset);
    return success();
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseEntry))
    return failure();
  valid = parser.getBuilder().getDenseI64ArrayAttr(entries);
  return success();
}

static void printValid(OpAsmPrinter &printer, Operation *,
                       DenseI64ArrayAttr valid, OperandRange extents) {
  auto next = extents.begin();
  printer << '[';
  llvm::interleaveComma(valid.asArrayRef(), printer, [&](int64_t entry) {
    if (entry >= 0)
      printer << entry;
    else
      printer << *next++;
    if (entry < -1)
      printer << " * " << -entry;
  });
  printer << ']';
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
  if (!split && op.getRows() && destination.getType().inMemory() &&
      op.getSource().getType().inMemory())
    split = cast<ShardAttr>(op.getRows().getType().getLayout());
  return {.shape = destination.getType().getShape(),
          .source = sideOf(op.getSource()),
          .destination = sideOf(destination),
          .asynchronous = std::is_same_v<OpT, AsyncCopyOp>,
          .split = split ? LayoutAttrInterface(split) : nullptr,
          .via = op.getVia().value_or(""),
          .widthBytes = int64_t(op.getWidth().value_or(0)),
          .valid = op.getValid().value_or(ArrayRef<int64_t>()),
          .name = op.getName().value_or(""),
          .fillsWithZero =
              !isa_and_present<IntegerAttr, FloatAttr>(op.getFillAttr()) ||
              !bitsOfNumber(op.getFillAttr()),
          .picksRows = bool(op.getRows())};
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

CopyDescription ConvertLayoutOp::describeTransfer() {
  return {.shape = getType().getShape(),
          .source = sideOf(getSource()),
          .destination = sideOf(getResult()),
          .name = getName().value_or("")};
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
    return valid != 0 && valid > -kMaxOffset && valid <= extent;
  };
  if (!std::ranges::equal(copy.valid, copy.shape, fits))
    return makeError("the valid extents {0} are not a part of the shape {1}",
                     shapeToString(copy.valid), shapeToString(copy.shape));
  return llvm::Error::success();
}

static llvm::Error verifyInstruction(const CopyDescription &copy) {
  static constexpr std::array<StringRef, 9> names = {
      "auto", "ld-st", "cp.async.ca", "cp.async.cg", "matrix",
      "tma",  "spans", "sectors",     "shifted"};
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
  Shape written(copy.shape);
  for (auto [extent, valid] : llvm::zip(written, copy.valid))
    if (masked && valid > 0)
      extent = valid;
  if (llvm::Error error =
          verifyInjective(cornerLayout(type.getMemoryTile(), written)))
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

static llvm::Error verifyFill(const CopyDescription &copy, TypedAttr fill) {
  if (copy.valid.empty())
    return makeError("has a fill value, but no valid extents");
  if (!isa<IntegerAttr, FloatAttr>(fill) ||
      fill.getType() != copy.source.elementType)
    return makeError(
        "the fill value {0} is not a number of the source's type, {1}", fill,
        copy.source.elementType);
  return llvm::Error::success();
}

static llvm::Error verifyRows(const CopyDescription &copy, TileType rows) {
  if (copy.source.space != TileSpace::Global &&
      copy.destination.space != TileSpace::Global)
    return makeError("can pick rows only in global memory");
  if (!rows.getElementType().isSignlessInteger(32) &&
      !rows.getElementType().isSignlessInteger(64))
    return makeError("row indices are i32 or i64, not {0}",
                     rows.getElementType());
  LayoutAttrInterface shard = copy.split;
  for (const CopySide &side : {copy.source, copy.destination})
    if (side.space == TileSpace::Register)
      shard = side.layout;
  if (rows.getShape() != copy.shape || rows.getLayout() != shard)
    return makeError(
        "the row indices are {0} under {1}, but the copy is {2} under {3}",
        shapeToString(rows.getShape()), rows.getLayout(),
        shapeToString(copy.shape), shard);
  return llvm::Error::success();
}

template <typename OpT>
static LogicalResult verifyCopy(OpT op) {
  CopyDescription copy = op.describeTransfer();
  size_t runTime = llvm::count_if(copy.valid, [](int64_t n) { return n < 0; });
  if (runTime != op.getExtents().size())
    return op.emitOpError("has ")
           << runTime << " run-time valid extents, but "
           << op.getExtents().size() << " operands for them";
  if ((op.getFill() && failed(diagnose(op, verifyFill(copy, *op.getFill())))) ||
      (op.getRows() &&
       failed(diagnose(op, verifyRows(copy, op.getRows().getType())))))
    return failure();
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

LogicalResult ConvertLayoutOp::verify() {
  return failure(failed(diagnose(*this, verifyShapes(describeTransfer()))) ||
                 failed(diagnose(*this, verifyRegisterTile(
                                            *this, getSource().getType()))) ||
                 failed(diagnose(*this, verifyRegisterTile(*this, getType()))));
}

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
