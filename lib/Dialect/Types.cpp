//===- Types.cpp - The tile type ------------------------------------------===//

#include "tf/Dialect/Types.h"

#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tf;

#define GET_TYPEDEF_CLASSES
#include "tf/Dialect/Types.cpp.inc"

void TileFerryDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "tf/Dialect/Types.cpp.inc"
      >();
}

llvm::Error tf::verifyElementType(Type type) {
  if (isa<Float64Type, Float32Type, Float16Type, BFloat16Type, Float8E4M3FNType,
          Float8E5M2Type, Float4E2M1FNType>(type))
    return llvm::Error::success();
  auto integer = dyn_cast<IntegerType>(type);
  if (integer && !integer.isSigned() &&
      llvm::is_contained({4U, 8U, 16U, 32U, 64U}, integer.getWidth()))
    return llvm::Error::success();
  return makeError("a tile cannot hold {0}; expected f64, f32, f16, bf16, "
                   "f8E4M3FN, f8E5M2, f4E2M1FN, i4 to i64 or ui4 to ui64",
                   type);
}

int64_t tf::elementAlignBytes(Type elementType) {
  return llvm::divideCeil(elementType.getIntOrFloatBitWidth(), 8);
}

llvm::Error tf::verifyAlignment(int64_t alignBytes, Type elementType) {
  constexpr int64_t kMaxAlignBytes = int64_t{1} << 30;
  int64_t least = elementAlignBytes(elementType);
  if (alignBytes >= least && alignBytes <= kMaxAlignBytes &&
      llvm::isPowerOf2_64(alignBytes))
    return llvm::Error::success();
  return makeError("alignment {0} is not a power of two from {1} to {2}",
                   alignBytes, least, kMaxAlignBytes);
}

static Shape shapeOf(const Layout &layout) {
  return llvm::map_to_vector<4>(layout.modes(), [](const Layout &mode) {
    Entry size = mode.size();
    return size.isStatic() ? size.factor() : ShapedType::kDynamic;
  });
}

static std::string dimensionsToString(ArrayRef<int64_t> shape) {
  auto extentToString = [](int64_t extent) {
    return ShapedType::isDynamic(extent) ? "?" : std::to_string(extent);
  };
  return llvm::join(llvm::map_range(shape, extentToString), "x");
}

static llvm::Error verifyTile(ArrayRef<int64_t> shape, Type elementType,
                              TileSpace space, LayoutAttrInterface layout,
                              int64_t alignBytes) {
  if (llvm::Error error = verifyElementType(elementType))
    return error;
  if (shape.empty())
    return makeError("a tile needs at least one dimension");
  if (space != TileSpace::Global && ShapedType::isDynamicShape(shape))
    return makeError("only a global tile may have run-time extents, but this "
                     "{0} tile is {1}",
                     stringifyTileSpace(space), dimensionsToString(shape));

  if (space == TileSpace::Register) {
    auto shard = dyn_cast_if_present<ShardAttr>(layout);
    if (!shard)
      return makeError("a register tile needs a #tf.shard");
    if (alignBytes)
      return makeError("a register tile has no alignment");
    return shard.getValue().verify(shape);
  }

  auto memory = dyn_cast_if_present<LayoutAttr>(layout);
  if (!memory)
    return makeError("a tile in memory needs a #tf.layout");
  if (llvm::Error error = memory.getValue().verify())
    return error;
  if (Shape own = shapeOf(memory.getValue().layout); ArrayRef(own) != shape)
    return makeError("the tile has shape {0}, but its layout {1} has shape {2}",
                     dimensionsToString(shape), toString(memory.getValue()),
                     dimensionsToString(own));
  return verifyAlignment(alignBytes, elementType);
}

LogicalResult TileType::verify(function_ref<InFlightDiagnostic()> emitError,
                               ArrayRef<int64_t> shape, Type elementType,
                               TileSpace space, LayoutAttrInterface layout,
                               int64_t alignBytes) {
  if (llvm::Error error =
          verifyTile(shape, elementType, space, layout, alignBytes))
    return emitError() << llvm::toString(std::move(error));
  return success();
}

Type TileType::parse(AsmParser &parser) {
  Shape shape;
  Type elementType;
  if (parser.parseLess() || parser.parseDimensionList(shape) ||
      parser.parseType(elementType) || parser.parseComma())
    return {};
  FailureOr<TileSpace> space = FieldParser<TileSpace>::parse(parser);
  LayoutAttrInterface layout;
  if (failed(space) || parser.parseComma() || parser.parseAttribute(layout))
    return {};
  int64_t alignBytes = 0;
  if (*space != TileSpace::Register && elementType.isIntOrFloat())
    alignBytes = elementAlignBytes(elementType);
  if (succeeded(parser.parseOptionalComma()) &&
      (parser.parseKeyword("align") || parser.parseEqual() ||
       parser.parseInteger(alignBytes)))
    return {};
  if (parser.parseGreater())
    return {};
  return parser.getChecked<TileType>(parser.getContext(), ArrayRef(shape),
                                     elementType, *space, layout, alignBytes);
}

void TileType::print(AsmPrinter &printer) const {
  printer << '<' << dimensionsToString(getShape()) << 'x' << getElementType()
          << ", " << stringifyTileSpace(getSpace()) << ", " << getLayout();
  if (inMemory() && getAlignBytes() != elementAlignBytes(getElementType()))
    printer << ", align = " << getAlignBytes();
  printer << '>';
}

bool TileType::hasStaticShape() const {
  return ShapedType::isStaticShape(getShape());
}

const ComposedLayout &TileType::getMemoryLayout() const {
  return llvm::cast<LayoutAttr>(getLayout()).getValue();
}

MemoryTile TileType::getMemoryTile() const {
  return {getMemoryLayout(), getElementBits(), getAlignBytes()};
}

TileType TileType::withMemoryTile(const MemoryTile &tile) const {
  return get(getContext(), shapeOf(tile.layout.layout), getElementType(),
             getSpace(), LayoutAttr::get(getContext(), tile.layout),
             tile.alignBytes);
}

const ShardLayout &TileType::getShard() const {
  return llvm::cast<ShardAttr>(getLayout()).getValue();
}

VectorType TileType::getThreadVectorType() const {
  Type element = getElementType();
  if (element.isInteger())
    element = IntegerType::get(getContext(), getElementBits());
  return VectorType::get(getShard().values(getShape()), element);
}
