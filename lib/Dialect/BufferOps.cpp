//===- BufferOps.cpp - Where tiles in memory come from --------------------===//

#include "Masking.h"
#include "Syntax.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Dialect/Kernel.h"
#include "tf/Dialect/Outlining.h"
#include "tf/Layout/Corner.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

#include <numeric>

using namespace mlir;
using namespace tf;

static ParseResult
parseBufferOffset(OpAsmParser &parser,
                  std::optional<OpAsmParser::UnresolvedOperand> &index,
                  IntegerAttr &step, IntegerAttr &offset) {
  if (failed(parser.parseOptionalLSquare()))
    return success();
  StartSyntax start;
  if (parseStart(parser, start))
    return failure();
  index = start.index;
  if (index)
    step = parser.getBuilder().getI64IntegerAttr(start.step ? start.step : 1);
  if (start.offset)
    offset = parser.getBuilder().getI64IntegerAttr(start.offset);
  return parser.parseRSquare();
}

static void printBufferOffset(OpAsmPrinter &printer, GlobalOp op, Value index,
                              IntegerAttr, IntegerAttr) {
  if (!index && !op.getOffset())
    return;
  printer << '[';
  printStart(printer, index, op.getStep(), op.getOffset());
  printer << ']';
}

#define GET_OP_CLASSES
#include "tf/Dialect/BufferOps.cpp.inc"

void TileFerryDialect::registerBufferOps() {
  addOperations<
#define GET_OP_LIST
#include "tf/Dialect/BufferOps.cpp.inc"
      >();
}

static bool isGlobalSpace(Attribute space) {
  if (auto named = dyn_cast_if_present<gpu::AddressSpaceAttr>(space))
    return named.getValue() == gpu::AddressSpace::Global;
  if (auto number = dyn_cast_if_present<IntegerAttr>(space))
    return number.getValue() == unsigned(NVVM::NVVMMemorySpace::Global);
  return !space;
}

static llvm::Error verifyBuffer(GlobalOp op) {
  auto argument = dyn_cast<BlockArgument>(op.getBuffer());
  if (!argument || !argument.getOwner()->isEntryBlock() ||
      !isa<FunctionOpInterface>(argument.getOwner()->getParentOp()))
    return makeError("needs a buffer that is an argument of the kernel");
  MemRefType buffer = op.getBuffer().getType();
  if (!buffer.getLayout().isIdentity() ||
      !isGlobalSpace(buffer.getMemorySpace()))
    return makeError("needs a dense buffer in global memory, but has {0}",
                     Type(buffer));
  Type held = buffer.getElementType(), wanted = op.getType().getElementType();
  if (held != wanted &&
      !(wanted.isInteger() &&
        held.isSignlessInteger(op.getType().getElementBits())))
    return makeError("the buffer holds {0}, but the tile holds {1}", held,
                     wanted);
  return llvm::Error::success();
}

static llvm::Error verifyEntries(GlobalOp op) {
  const ComposedLayout &layout = op.getType().getMemoryLayout();
  if (layout.offsetDivisor)
    return makeError("layout {0} has a run-time offset; write it in brackets "
                     "after the buffer",
                     toString(layout));
  SmallVector<Entry> entries = runTimeEntries(layout.layout);
  if (entries.size() != op.getEntries().size())
    return makeError("layout {0} has {1} run-time entries, but {2} are given",
                     toString(layout), entries.size(), op.getEntries().size());
  for (auto [entry, operand] : llvm::zip_equal(entries, op.getEntries()))
    if (std::optional<int64_t> value = getConstantIntValue(operand))
      if (*value % entry.factor())
        return makeError("entry {0} is given {1}, which is no multiple of {2}",
                         toString(entry), *value, entry.factor());
  return llvm::Error::success();
}

static llvm::Error verifyBase(GlobalOp op) {
  int64_t step = op.getStep(), offset = op.getOffset();
  if (bool(op.getIndex()) != (step != 0))
    return makeError("needs a step exactly when it has an index");
  for (int64_t value : {step, offset})
    if (value < 0 || value >= kMaxOffset)
      return makeError("offset or step {0} is not between 0 and {1}", value,
                       kMaxOffset - 1);
  TileType type = op.getType();
  int64_t promised = promisedAlignBytes(op.getBuffer());
  if (mayInheritAlignment(op.getBuffer()))
    promised = std::max(promised, type.getAlignBytes());
  int64_t left =
      alignmentAfter(promised, std::gcd(step, offset), type.getElementBits());
  if (type.getAlignBytes() <= left)
    return llvm::Error::success();
  if (!left)
    return makeError("the tile's base may lie within a byte");
  if (left == promised)
    return makeError("the tile cannot be aligned to {0} B: its buffer promises "
                     "only {1} B (tf.align)",
                     type.getAlignBytes(), promised);
  return makeError("the tile cannot be aligned to {0} B: its offset leaves {1} "
                   "B of the buffer's {2} B",
                   type.getAlignBytes(), left, promised);
}

static llvm::Error verifyFootprint(GlobalOp op) {
  if (!op.getType().getMemoryLayout().isStatic())
    return llvm::Error::success();
  auto [first, last] =
      cornerLayout(op.getType().getMemoryTile(), touchedExtents(op.getResult()))
          .offsetRange();
  first += int64_t(op.getOffset());
  last += int64_t(op.getOffset());
  if (first < 0 && !op.getIndex())
    return makeError("the tile reaches element {0}, before its buffer", first);
  MemRefType buffer = op.getBuffer().getType();
  if (buffer.hasStaticShape() && last >= buffer.getNumElements())
    return makeError(
        "the tile reaches element {0}, but its buffer has only {1}", last,
        buffer.getNumElements());
  return llvm::Error::success();
}

LogicalResult GlobalOp::verify() {
  for (auto rule : {verifyBuffer, verifyEntries, verifyBase, verifyFootprint})
    if (failed(diagnose(*this, rule(*this))))
      return failure();
  return success();
}

static bool isLastAllocation(Operation *op) {
  while ((op = op->getNextNode()))
    if (isa<AllocSharedOp>(op))
      return false;
  return true;
}

LogicalResult AllocSharedOp::verify() {
  Operation *kernel = kernelOf(*this);
  if (!kernel || kernel != (*this)->getParentOp() ||
      !(*this)->getBlock()->isEntryBlock())
    return emitOpError("must stand directly in the entry block of a kernel");
  const ComposedLayout &layout = getType().getMemoryLayout();
  if (!layout.isStatic())
    return emitOpError("needs a static layout, but has ") << toString(layout);
  if (int64_t first = layout.offsetRange().first; first < 0)
    return emitOpError("the tile reaches element ")
           << first << ", before its buffer";

  // The last one checks the sum: by then all are verified.
  if (!isLastAllocation(*this))
    return success();
  for (StringRef chip : declaredChipsOf(*this)) {
    llvm::Expected<const Target &> target = lookupTarget(chip);
    // An unknown chip is for the passes to refuse: an option may replace it.
    if (!target)
      llvm::consumeError(target.takeError());
    else if (failed(diagnose(*this,
                             placeSharedMemory(kernel, *target).takeError())))
      return failure();
  }
  return success();
}
