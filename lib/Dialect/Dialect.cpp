//===- Dialect.cpp - The tf dialect ---------------------------------------===//

#include "tf/Dialect/ConversionRule.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Dialect/Ops.h"
#include "tf/Dialect/RequestedCopy.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace tf;

#include "tf/Dialect/AttrInterfaces.cpp.inc"
#include "tf/Dialect/Dialect.cpp.inc"
#include "tf/Dialect/Enums.cpp.inc"
#include "tf/Dialect/OpInterfaces.cpp.inc"

namespace {

/// Lets helpers that take tiles be inlined. Buffers stay in their own function.
struct Inliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final {
    return !isa<GlobalOp, AllocSharedOp>(op);
  }
};

bool isTensorMap(Attribute attribute) {
  constexpr int64_t kDimensionEntries = 5;
  auto map = dyn_cast<DictionaryAttr>(attribute);
  auto dimensions = map ? map.getAs<ArrayAttr>("dimensions") : nullptr;
  return dimensions && map.getAs<IntegerAttr>("buffer") &&
         map.getAs<IntegerAttr>("swizzle_bytes") &&
         llvm::all_of(dimensions, [](Attribute dimension) {
           auto entries = dyn_cast<DenseI64ArrayAttr>(dimension);
           return entries && entries.size() == kDimensionEntries;
         });
}

/// Whether each of `attribute`'s tensor maps has a pointer argument.
bool describesLastArguments(Operation *op, Attribute attribute) {
  auto maps = dyn_cast<ArrayAttr>(attribute);
  auto kernel = dyn_cast<FunctionOpInterface>(op);
  return maps && kernel && llvm::all_of(maps, isTensorMap) &&
         maps.size() <= kernel.getNumArguments() &&
         llvm::all_of(kernel.getArgumentTypes().take_back(maps.size()),
                      llvm::IsaPred<LLVM::LLVMPointerType>);
}

} // namespace

void TileFerryDialect::initialize() {
  registerAttributes();
  registerTypes();
  registerBufferOps();
  registerViewOps();
  registerCopyOps();
  addInterfaces<Inliner>();
}

static LogicalResult verifyRequestMark(Operation *op, NamedAttribute mark) {
  auto tile = op->getNumResults() == 1
                  ? dyn_cast<TileType>(op->getResult(0).getType())
                  : nullptr;
  if (!tile || tile.getSpace() != TileSpace::Global)
    return op->emitOpError("has ")
           << mark.getName() << ", but defines no global tile";
  bool takesExtents = mark.getName() == kRequestedDestinationAttrName;
  if (isa<UnitAttr>(mark.getValue()) ||
      (takesExtents && isa<DenseI64ArrayAttr>(mark.getValue())))
    return success();
  return op->emitOpError("needs no value")
         << (takesExtents ? ", or an array of i64 extents," : "") << " as "
         << mark.getName();
}

LogicalResult TileFerryDialect::verifyOperationAttribute(Operation *op,
                                                         NamedAttribute named) {
  if (named.getName() == kGridAttrName || named.getName() == kBlockAttrName) {
    auto extents = dyn_cast<DenseI32ArrayAttr>(named.getValue());
    if (!extents || extents.size() != 3)
      return op->emitOpError("needs three i32 extents as ") << named.getName();
    return success();
  }
  if (named.getName() == kSharedBytesAttrName) {
    if (!isa<IntegerAttr>(named.getValue()))
      return op->emitOpError("needs an integer as ") << named.getName();
    return success();
  }
  if (named.getName() == kTensorMapsAttrName) {
    if (!describesLastArguments(op, named.getValue()))
      return op->emitOpError("has a ")
             << named.getName() << " that does not describe its last arguments";
    return success();
  }
  if (named.getName() == kPrefetchAttrName) {
    auto bytes = dyn_cast<IntegerAttr>(named.getValue());
    auto copy = dyn_cast<TransferOpInterface>(op);
    if (!copy || copy.describeTransfer().source.space != TileSpace::Global ||
        !bytes ||
        !llvm::is_contained({64U, 128U, 256U},
                            bytes.getValue().getLimitedValue()))
      return op->emitOpError("may have ")
             << named.getName()
             << " only as 64, 128 or 256, on a copy from global memory";
    return success();
  }
  if (named.getName() == kRequestedSourceAttrName ||
      named.getName() == kRequestedDestinationAttrName)
    return verifyRequestMark(op, named);
  if (named.getName() == kConversionAttrName)
    return verifyConversionRule(op, named.getValue());
  if (named.getName() != kEfficiencyAttrName)
    return op->emitOpError("has the unknown attribute ") << named.getName();
  if (!isa<EfficiencyAttr>(named.getValue()))
    return op->emitOpError("needs a #tf.efficiency as ")
           << named.getName() << ", but has " << named.getValue();
  return success();
}

LogicalResult TileFerryDialect::verifyRegionArgAttribute(Operation *op,
                                                         unsigned regionIndex,
                                                         unsigned argumentIndex,
                                                         NamedAttribute named) {
  auto fail = [&] {
    return op->emitOpError("argument ")
           << argumentIndex << " has " << named.getName().strref() << " = "
           << named.getValue() << ": ";
  };
  if (named.getName() == kNameAttrName)
    return isa<StringAttr>(named.getValue()) ? success()
                                             : fail() << "expected a string";
  if (named.getName() != kAlignAttrName)
    return fail() << "expected tf.align or tf.name";

  auto function = dyn_cast<FunctionOpInterface>(op);
  auto buffer =
      function
          ? dyn_cast<MemRefType>(function.getArgumentTypes()[argumentIndex])
          : nullptr;
  if (!buffer || !buffer.getElementType().isIntOrFloat())
    return fail() << "only a memref of numbers has an alignment";
  auto bytes = dyn_cast<IntegerAttr>(named.getValue());
  if (!bytes || !bytes.getValue().isSignedIntN(64))
    return fail() << "expected a number of bytes";
  if (llvm::Error error = verifyAlignment(bytes.getValue().getSExtValue(),
                                          buffer.getElementType()))
    return fail() << llvm::toString(std::move(error));
  return success();
}
