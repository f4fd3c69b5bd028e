//===- Start.cpp - The syntax of a position -------------------------------===//

#include "Start.h"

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
