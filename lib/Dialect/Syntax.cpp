//===- Syntax.cpp - Positions and lists, as ops write them ----------------===//

#include "Syntax.h"

#include "mlir/IR/Builders.h"

using namespace mlir;

ParseResult tf::parseStart(OpAsmParser &parser, StartSyntax &start) {
  OpAsmParser::UnresolvedOperand index;
  OptionalParseResult hasIndex = parser.parseOptionalOperand(index);
  if (!hasIndex.has_value())
    return parser.parseInteger(start.offset);
  if (failed(*hasIndex))
    return failure();
  start.index = index;
  if (succeeded(parser.parseOptionalStar())) {
    SMLoc location = parser.getCurrentLocation();
    if (parser.parseInteger(start.step))
      return failure();
    if (start.step < 1)
      return parser.emitError(location, "a step must be positive, but is ")
             << start.step;
  }
  if (succeeded(parser.parseOptionalPlus()))
    return parser.parseInteger(start.offset);
  return success();
}

void tf::printStart(OpAsmPrinter &printer, Value index, int64_t step,
                    int64_t offset) {
  if (!index) {
    printer << offset;
    return;
  }
  printer << index << " * " << step;
  if (offset)
    printer << " + " << offset;
}

ParseResult tf::parseList(OpAsmParser &parser, DenseI64ArrayAttr &list,
                          bool allowWhole) {
  SmallVector<int64_t> values;
  if (parser.parseCommaSeparatedList(
          AsmParser::Delimiter::Square, [&]() -> ParseResult {
            int64_t &value = values.emplace_back(ShapedType::kDynamic);
            if (allowWhole && succeeded(parser.parseOptionalQuestion()))
              return success();
            return parser.parseInteger(value);
          }))
    return failure();
  list = parser.getBuilder().getDenseI64ArrayAttr(values);
  return success();
}

void tf::printList(OpAsmPrinter &printer, ArrayRef<int64_t> values) {
  printer << " [";
  llvm::interleaveComma(values, printer, [&](int64_t value) {
    if (ShapedType::isDynamic(value))
      printer << '?';
    else
      printer << value;
  });
  printer << ']';
}
