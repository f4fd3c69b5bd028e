//===- Driver.cpp - The layout algebra, one request a line ----------------===//
//
// Reads "operation layout..." and prints the resulting layout or "error ...",
// for compare.py.
//
//===----------------------------------------------------------------------===//

#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Layout/Parser.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace tf;

static Expected<Layout> applyBinary(StringRef name, const Layout &left,
                                    const Layout &right) {
  if (name == "composition")
    return compose(left, right);
  if (name == "complement")
    return complement(left, right.size());
  if (name == "logical_divide")
    return logicalDivide(left, right);
  if (name == "zipped_divide")
    return zippedDivide(left, right.modes());
  if (name == "logical_product")
    return logicalProduct(left, right);
  if (name == "zipped_product")
    return zippedProduct(left, right.modes());
  return createStringError("unknown operation");
}

static std::string answer(Parser &parser) {
  StringRef name = parser.parseWord();
  ComposedLayout first = parser.parseComposedLayout();
  if (name == "evaluate") {
    Shape offsets;
    for (int64_t index = 0; index < first.layout.size().factor(); ++index)
      offsets.push_back(first(index));
    return tupleToString(offsets);
  }
  if (name == "slice")
    return toString(parser.check(slice(first, parser.parseSelection())));
  if (name == "coalesce")
    return toString(coalesce(first.layout));
  if (name == "right_inverse")
    return toString(rightInverse(first.layout));
  if (name == "left_inverse")
    return toString(parser.check(leftInverse(first.layout)));
  return toString(
      parser.check(applyBinary(name, first.layout, parser.parseLayout())));
}

int main() {
  auto input = ExitOnError()(errorOrToExpected(MemoryBuffer::getSTDIN()));
  for (StringRef line : split(input->getBuffer().trim(), '\n')) {
    Parser parser(line);
    Expected<std::string> text = parser.finish(answer(parser));
    outs() << (text ? *text : "error " + toString(text.takeError())) << '\n';
  }
}
