//===- Notation.cpp - Layouts as text -------------------------------------===//

#include "tf/Layout/Notation.h"

#include "tf/Layout/Parser.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tf {

Expected<Layout> parseLayout(StringRef text) {
  Parser parser(text);
  return parser.finish(parser.parseLayout());
}

Expected<ComposedLayout> parseComposedLayout(StringRef text) {
  Parser parser(text);
  return parser.finish(parser.parseComposedLayout());
}

Expected<ShardLayout> parseShardLayout(StringRef text) {
  Parser parser(text);
  return parser.finish(parser.parseShardLayout());
}

static std::string joinNumbers(ArrayRef<int64_t> values, StringRef separator) {
  return join(map_range(values, itostr), separator);
}

std::string tupleToString(ArrayRef<int64_t> values) {
  return "(" + joinNumbers(values, ",") + ")";
}

std::string shapeToString(ArrayRef<int64_t> shape) {
  return joinNumbers(shape, "x");
}

std::string toString(Entry entry) {
  if (entry.isStatic())
    return itostr(entry.factor());
  return entry.factor() == 1 ? "?" : "?{div=" + itostr(entry.factor()) + "}";
}

static void appendTree(std::string &text, const Layout &layout,
                       Entry Leaf::*part) {
  if (layout.isLeaf()) {
    text += toString(layout.leaf().*part);
    return;
  }
  char separator = '(';
  for (const Layout &mode : layout.modes()) {
    text += std::exchange(separator, ',');
    appendTree(text, mode, part);
  }
  text += ')';
}

std::string toString(const Layout &layout) {
  std::string text;
  appendTree(text, layout, &Leaf::extent);
  text += ':';
  appendTree(text, layout, &Leaf::stride);
  return text;
}

std::string toString(const Swizzle &swizzle) {
  if (swizzle.isIdentity())
    return "Sw<0,0,0>";
  if (auto parameters = swizzle.parameters()) {
    auto [bits, base, shift] = *parameters;
    return "Sw<" + joinNumbers({bits, base, shift}, ",") + ">";
  }
  return "Xor<" + joinNumbers(swizzle.bases(), ",") + ">";
}

std::string toString(const ComposedLayout &layout) {
  std::string text;
  if (!layout.swizzle.isIdentity())
    text += toString(layout.swizzle) + " o ";
  if (layout.offset)
    text += itostr(layout.offset) + (layout.offsetDivisor ? "+" : " o ");
  if (layout.offsetDivisor)
    text += toString(Entry::runTime(layout.offsetDivisor)) + " o ";
  return text + toString(layout.layout);
}

std::string toString(const ShardLayout &shard) {
  std::string text = toString(shard.threadValue);
  if (!shard.tiler.empty())
    text += " tiler " + tupleToString(shard.tiler);
  if (shard.view)
    text += " view " + toString(*shard.view);
  return text;
}

} // namespace tf
