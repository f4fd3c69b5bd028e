//===- Attributes.cpp - Layouts and figures as attributes -----------------===//

#include "tf/Dialect/Attributes.h"

#include "tf/Layout/Notation.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace tf;

Decimal Decimal::nearest(double value) {
  int64_t units = std::llround(value * kUnitsInOne);
  double rounded = double(units) / kUnitsInOne;
  if (units % kUnitsInOne == 0 && rounded != value)
    units += rounded < value ? 1 : -1;
  return {units};
}

namespace tf {

static FailureOr<std::optional<Decimal>> parseDecimal(AsmParser &parser) {
  constexpr double kLargestFigure = 1e9;
  SMLoc location = parser.getCurrentLocation();
  int64_t whole = 0;
  OptionalParseResult isWhole = parser.parseOptionalInteger(whole);
  double value = double(whole);
  if (isWhole.has_value() ? *isWhole : parser.parseFloat(value))
    return failure();
  if (!(value >= 0 && value <= kLargestFigure))
    return parser.emitError(location, "figure is out of range: ") << value;
  return std::optional(Decimal::nearest(value));
}

static void printDecimal(AsmPrinter &printer, Decimal decimal) {
  std::string text = llvm::formatv("{0:f4}", decimal.toDouble());
  printer << StringRef(text).rtrim('0').rtrim('.');
}

static FailureOr<std::optional<bool>> parseVerdict(AsmParser &parser) {
  if (succeeded(parser.parseOptionalKeyword("true")))
    return std::optional(true);
  if (parser.parseKeyword("false", " or 'true'"))
    return failure();
  return std::optional(false);
}

} // namespace tf

#define GET_ATTRDEF_CLASSES
#include "tf/Dialect/Attributes.cpp.inc"

void TileFerryDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "tf/Dialect/Attributes.cpp.inc"
      >();
}

llvm::Expected<ComposedLayout> LayoutAttr::toMemoryLayout(ArrayRef<int64_t>,
                                                          int) const {
  return getValue();
}

llvm::Expected<ShardLayout> ShardAttr::toShardLayout(ArrayRef<int64_t>) const {
  return getValue();
}

template <typename AttrT, typename ValueT>
static Attribute wrap(DialectAsmParser &parser, llvm::Expected<ValueT> value) {
  if (value)
    return AttrT::get(parser.getContext(), *value);
  parser.emitError(parser.getNameLoc(), llvm::toString(value.takeError()));
  return {};
}

Attribute TileFerryDialect::parseAttribute(DialectAsmParser &parser,
                                           Type type) const {
  auto [keyword, body] = parser.getFullSymbolSpec().split('<');
  body.consume_back(">");
  if (keyword == "layout")
    return wrap<LayoutAttr>(parser, parseComposedLayout(body));
  if (keyword == "shard")
    return wrap<ShardAttr>(parser, parseShardLayout(body));

  Attribute attribute;
  if (!generatedAttributeParser(parser, &keyword, type, attribute).has_value())
    parser.emitError(parser.getNameLoc(), "unknown attribute #tf.")
        << keyword << "; expected layout, shard or efficiency";
  return attribute;
}

void TileFerryDialect::printAttribute(Attribute attribute,
                                      DialectAsmPrinter &printer) const {
  if (auto layout = dyn_cast<LayoutAttr>(attribute))
    printer << "layout<" << toString(layout.getValue()) << '>';
  else if (auto shard = dyn_cast<ShardAttr>(attribute))
    printer << "shard<" << toString(shard.getValue()) << '>';
  else
    (void)generatedAttributePrinter(attribute, printer);
}

uint64_t tf::bitsOfNumber(Attribute number) {
  if (auto real = dyn_cast<FloatAttr>(number))
    return real.getValue().bitcastToAPInt().zextOrTrunc(64).getZExtValue();
  return cast<IntegerAttr>(number).getValue().zextOrTrunc(64).getZExtValue();
}
