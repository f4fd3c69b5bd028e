//===- ViewOps.cpp - Other ways to see a tile in memory -------------------===//

#include "Masking.h"
#include "Syntax.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Dialect/Ops.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace tf;

#define GET_OP_CLASSES
#include "tf/Dialect/ViewOps.cpp.inc"

void TileFerryDialect::registerViewOps() {
  addOperations<
#define GET_OP_LIST
#include "tf/Dialect/ViewOps.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// What all views share
//===----------------------------------------------------------------------===//

llvm::Expected<View> TileViewOpInterface::getView() {
  auto source = cast<TileType>(getViewedTile().getType());
  auto result = cast<TileType>((*this)->getResult(0).getType());
  if (source.getSpace() != result.getSpace() ||
      source.getElementType() != result.getElementType())
    return makeError(
        "a view of {0} {1} cannot be {2} {3}",
        stringifyTileSpace(source.getSpace()), source.getElementType(),
        stringifyTileSpace(result.getSpace()), result.getElementType());
  llvm::Expected<View> view = applyTo(source.getMemoryTile());
  if (!view)
    return view;
  return weakenView(std::move(*view), result.getMemoryTile());
}

static LogicalResult verifyView(TileViewOpInterface op) {
  return diagnose(op, op.getView().takeError());
}

/// Parses `attr-dict : type (-> type)?`, and infers a missing result type.
static ParseResult
parseViewTypes(OpAsmParser &parser, OperationState &state,
               OpAsmParser::UnresolvedOperand source,
               function_ref<llvm::Expected<View>(const MemoryTile &)> apply) {
  TileType sourceType;
  if (parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(sourceType) ||
      parser.resolveOperand(source, sourceType, state.operands))
    return failure();
  if (succeeded(parser.parseOptionalArrow()))
    return parser.parseType(state.types.emplace_back());
  auto fail = [&] { return parser.emitError(parser.getNameLoc()); };
  if (!sourceType.inMemory())
    return fail() << "needs a tile in memory, but has " << sourceType;
  llvm::Expected<View> view = apply(sourceType.getMemoryTile());
  if (!view)
    return fail() << llvm::toString(view.takeError());
  state.addTypes(sourceType.withMemoryTile(view->tile));
  return success();
}

static void printViewTypes(OpAsmPrinter &printer, Operation *op) {
  printer.printOptionalAttrDict(op->getDiscardableAttrDictionary().getValue());
  printer << " : " << op->getOperand(0).getType() << " -> "
          << op->getResult(0).getType();
}

//===----------------------------------------------------------------------===//
// tf.window
//===----------------------------------------------------------------------===//

static llvm::Expected<View> applyWindow(const MemoryTile &source,
                                        const WindowOp::Properties &window) {
  size_t rank = window.extents.size();
  if (size_t(window.offsets.size()) != rank ||
      size_t(window.steps.size()) != rank)
    return makeError("the window has {0} starts, but {1} extents",
                     window.offsets.size(), rank);
  SmallVector<WindowRange> ranges;
  for (size_t i : llvm::seq(rank)) {
    ranges.push_back({window.offsets[i], window.steps[i]});
    if (ShapedType::isStatic(window.extents[i]))
      ranges.back().extent = window.extents[i];
  }
  if (window.drop)
    for (int64_t dimension : window.drop.asArrayRef()) {
      if (uint64_t(dimension) >= rank)
        return makeError("dimension {0} cannot be dropped: the window has {1}",
                         dimension, rank);
      ranges[dimension].drop = true;
    }
  return windowView(source, ranges);
}

llvm::Expected<View> WindowOp::applyTo(const MemoryTile &source) {
  return applyWindow(source, getProperties());
}

ParseResult WindowOp::parse(OpAsmParser &parser, OperationState &state) {
  auto &window = state.getOrAddProperties<Properties>();
  OpAsmParser::UnresolvedOperand source;
  SmallVector<StartSyntax> starts;
  if (parser.parseOperand(source) ||
      parser.parseCommaSeparatedList(
          AsmParser::Delimiter::Square,
          [&] { return parseStart(parser, starts.emplace_back()); }) ||
      parseList(parser, window.extents, /*allowWhole=*/true) ||
      (succeeded(parser.parseOptionalKeyword("drop")) &&
       parseList(parser, window.drop)))
    return failure();

  SmallVector<OpAsmParser::UnresolvedOperand> indices;
  Shape steps, offsets;
  for (auto [i, start] : llvm::enumerate(starts)) {
    if (start.index)
      indices.push_back(*start.index);
    bool countsWindows =
        start.index && !start.step && i < size_t(window.extents.size());
    if (countsWindows && start.offset)
      return parser.emitError(start.index->location,
                              "an index with an offset needs its step, as in ")
             << start.index->name << " * " << window.extents[i] << " + "
             << start.offset;
    steps.push_back(countsWindows ? window.extents[i] : start.step);
    offsets.push_back(start.offset);
  }
  Builder &builder = parser.getBuilder();
  window.steps = builder.getDenseI64ArrayAttr(steps);
  window.offsets = builder.getDenseI64ArrayAttr(offsets);
  auto apply = [&](const MemoryTile &tile) {
    return applyWindow(tile, window);
  };
  return failure(
      parseViewTypes(parser, state, source, apply) ||
      parser.resolveOperands(indices, builder.getIndexType(), state.operands));
}

void WindowOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getSource() << '[';
  auto index = getIndices().begin();
  llvm::interleaveComma(
      llvm::zip_equal(getSteps(), getOffsets()), printer, [&](auto start) {
        auto [step, offset] = start;
        printStart(printer, step ? *index++ : Value(), step, offset);
      });
  printer << ']';
  printList(printer, getExtents());
  if (getDrop()) {
    printer << " drop";
    printList(printer, *getDrop());
  }
  printViewTypes(printer, *this);
}

/// Checks the window at run-time indices of 0, the least that they can be.
static LogicalResult verifyBounds(WindowOp op) {
  Shape touched = touchedExtents(op.getResult());
  const int64_t *nextTouched = touched.begin();
  ArrayRef<int64_t> dropped = op.getDrop().value_or(ArrayRef<int64_t>());
  for (auto [dimension, offset, size] :
       llvm::enumerate(op.getOffsets(), op.getSource().getType().getShape())) {
    int64_t extent =
        llvm::is_contained(dropped, int64_t(dimension)) ? 1 : *nextTouched++;
    if (ShapedType::isStatic(size) && ShapedType::isStatic(extent) &&
        offset + extent > size)
      return op.emitOpError("the window ends at ")
             << offset + extent << " in dimension " << dimension
             << ", but the tile ends at " << size;
  }
  return success();
}

LogicalResult WindowOp::verify() {
  size_t stepped = getSteps().size() - llvm::count(getSteps(), 0);
  if (stepped != getIndices().size())
    return emitOpError("has ")
           << getIndices().size() << " indices for " << stepped << " steps";
  return failure(failed(verifyView(*this)) || failed(verifyBounds(*this)));
}

//===----------------------------------------------------------------------===//
// tf.permute, tf.reshape and tf.broadcast
//===----------------------------------------------------------------------===//

/// Parses a view that is `apply` with one list.
static ParseResult parseListView(
    OpAsmParser &parser, OperationState &state, DenseI64ArrayAttr &list,
    llvm::Expected<View> (*apply)(const MemoryTile &, ArrayRef<int64_t>)) {
  OpAsmParser::UnresolvedOperand source;
  if (parser.parseOperand(source) || parseList(parser, list))
    return failure();
  return parseViewTypes(parser, state, source, [&](const MemoryTile &tile) {
    return apply(tile, list);
  });
}

llvm::Expected<View> PermuteOp::applyTo(const MemoryTile &source) {
  return permuteView(source, getOrder());
}

ParseResult PermuteOp::parse(OpAsmParser &parser, OperationState &state) {
  return parseListView(
      parser, state, state.getOrAddProperties<Properties>().order, permuteView);
}

void PermuteOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getSource();
  printList(printer, getOrder());
  printViewTypes(printer, *this);
}

LogicalResult PermuteOp::verify() { return verifyView(*this); }

llvm::Expected<View> ReshapeOp::applyTo(const MemoryTile &source) {
  return reshapeView(source, getShape(), getRowMajor());
}

ParseResult ReshapeOp::parse(OpAsmParser &parser, OperationState &state) {
  auto &reshape = state.getOrAddProperties<Properties>();
  OpAsmParser::UnresolvedOperand source;
  if (parser.parseOperand(source) || parseList(parser, reshape.shape))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("row_major")))
    reshape.row_major = parser.getBuilder().getUnitAttr();
  return parseViewTypes(parser, state, source, [&](const MemoryTile &tile) {
    return reshapeView(tile, reshape.shape, bool(reshape.row_major));
  });
}

void ReshapeOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getSource();
  printList(printer, getShape());
  if (getRowMajor())
    printer << " row_major";
  printViewTypes(printer, *this);
}

LogicalResult ReshapeOp::verify() { return verifyView(*this); }

llvm::Expected<View> BroadcastOp::applyTo(const MemoryTile &source) {
  return broadcastView(source, getShape());
}

ParseResult BroadcastOp::parse(OpAsmParser &parser, OperationState &state) {
  return parseListView(parser, state,
                       state.getOrAddProperties<Properties>().shape,
                       broadcastView);
}

void BroadcastOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getSource();
  printList(printer, getShape());
  printViewTypes(printer, *this);
}

LogicalResult BroadcastOp::verify() { return verifyView(*this); }

//===----------------------------------------------------------------------===//
// tf.strided
//===----------------------------------------------------------------------===//

llvm::Expected<View> StridedOp::applyTo(const MemoryTile &source) {
  View view{getType().getMemoryTile()};
  for (const ComposedLayout &layout : {source.layout, view.tile.layout})
    if (!layout.isStatic() || !layout.swizzle.isIdentity())
      return makeError("needs static layouts with no swizzle, but has {0}",
                       toString(layout));
  auto [first, last] = view.tile.layout.offsetRange();
  auto [least, greatest] = source.layout.offsetRange();
  if (first < least || last > greatest)
    return makeError("reaches elements {0} to {1}, but its source has only {2} "
                     "to {3}",
                     first, last, least, greatest);
  int64_t step = getIndex() ? int64_t(getStep()) : 0;
  if (getIndex() && (step < 1 || step >= kMaxOffset))
    return makeError("step {0} is not between 1 and {1}", step, kMaxOffset - 1);
  view.tile.alignBytes =
      alignmentAfter(source.alignBytes, step, source.elementBits);
  if (!view.tile.alignBytes)
    return makeError("the tile's base may lie within a byte");
  if (step)
    view.terms.push_back({.index = 0, .step = step});
  view.termsMoveBase = true;
  return view;
}

LogicalResult StridedOp::verify() { return verifyView(*this); }
