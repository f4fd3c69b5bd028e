//===- Parser.cpp - The grammar of layouts --------------------------------===//

#include "tf/Layout/Parser.h"

#include "tf/Layout/Notation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>
#include <climits>

using namespace llvm;

namespace tf {

static int clampToInt(int64_t value) {
  return std::clamp<int64_t>(value, INT_MIN, INT_MAX);
}

Shape Parser::parseShape() {
  if (!consume("("))
    return {parseInteger()};
  Shape shape;
  parseList(")", [&] { shape.push_back(parseInteger()); });
  return shape;
}

bool Parser::openTuple(int depth) {
  if (depth == kMaxLayoutDepth && peek("("))
    fail(formatv("the layout nests deeper than the limit of {0} levels",
                 kMaxLayoutDepth));
  return consume("(");
}

bool Parser::consumeWildcard() {
  Parser ahead = *this;
  return (ahead.parseWord() == "_" && !ahead.peek("-") && consume("_")) ||
         consume("None");
}

Selection Parser::parseSelection(int depth) {
  Selection selection;
  if (openTuple(depth))
    parseList(")",
              [&] { selection.modes.push_back(parseSelection(depth + 1)); });
  else if (!consumeWildcard())
    selection.index = parseInteger();
  return selection;
}

/// One side of shape:stride, as a layout whose extents are the entries.
Layout Parser::parseTree(int depth, int &leaves) {
  if (!openTuple(depth)) {
    if (++leaves > kMaxLayoutLeaves)
      fail(formatv("the layout has more leaves than the limit of {0}",
                   kMaxLayoutLeaves));
    return {parseEntry(), 0};
  }
  std::vector<Layout> modes;
  parseList(")", [&] { modes.push_back(parseTree(depth + 1, leaves)); });
  return Layout::tuple(std::move(modes));
}

static bool nestAlike(const Layout &left, const Layout &right) {
  if (left.isLeaf() || right.isLeaf())
    return left.isLeaf() == right.isLeaf();
  return std::ranges::equal(left.modes(), right.modes(), nestAlike);
}

Layout Parser::withStrides(const Layout &shape, const Layout &strides) {
  if (!nestAlike(shape, strides)) {
    fail(formatv("the shape {0} and the stride {1} do not nest alike",
                 StringRef(toString(shape)).split(':').first,
                 StringRef(toString(strides)).split(':').first));
    return {};
  }
  Leaves entries = strides.leaves();
  const Leaf *next = entries.begin();
  return shape.mapLeaves(
      [&](const Leaf &leaf) { return Layout(leaf.extent, next++->extent); });
}

Layout Parser::parseLayout(bool stridesOptional) {
  bool isRepr = consume("Layout (");
  int extents = 0, strides = 0;
  Layout layout = parseTree(0, extents);
  if (consume(isRepr ? "," : ":")) {
    layout = withStrides(layout, parseTree(0, strides));
  } else if (stridesOptional) {
    Entry stride = 1;
    layout = layout.mapLeaves([&](const Leaf &leaf) {
      return Layout(leaf.extent, std::exchange(stride, stride * leaf.extent));
    });
  } else {
    failExpected(isRepr ? "',' and the strides" : "':' and the strides");
  }
  if (isRepr)
    expect(")");
  check(layout.verify());
  return failed() ? Layout() : layout;
}

Swizzle Parser::parseSwizzleParameters(StringRef separator) {
  int bits = clampToInt(parseInteger());
  expect(separator);
  int base = clampToInt(parseInteger());
  expect(separator);
  int shift = clampToInt(parseInteger());
  return check(Swizzle::fromParameters({bits, base, shift}));
}

std::optional<Swizzle> Parser::parseOptionalSwizzle() {
  if (consume("SW_"))
    return parseSwizzleParameters("_");
  if (consume("Xor <")) {
    SmallVector<int64_t> bases;
    parseList(">", [&] { bases.push_back(parseInteger()); });
    return check(Swizzle::fromBases(bases));
  }
  bool isRepr = consume("Swizzle (");
  if (!isRepr && !consume("Sw <") && !consume("S <") && !consume("Swizzle <") &&
      !consume("cute::Swizzle <"))
    return std::nullopt;
  Swizzle swizzle = parseSwizzleParameters(",");
  expect(isRepr ? ")" : ">");
  return swizzle;
}

ComposedLayout Parser::parseUnderSwizzle(const Swizzle &swizzle,
                                         bool stridesOptional) {
  ComposedLayout result{{}, swizzle};
  if (!peek("(") && !peek("Layout")) {
    // An entry is an offset only if an `o` follows it.
    StringRef start = rest;
    Entry first = parseEntry();
    Entry second = first.isStatic() && consume("+") ? parseEntry() : Entry(0);
    if (consumeCompose()) {
      for (Entry term : {first, second})
        (term.isStatic() ? result.offset : result.offsetDivisor) +=
            term.factor();
    } else if (!failed()) {
      rest = start;
    }
  }
  result.layout = parseLayout(stridesOptional);
  check(result.verify());
  return failed() ? ComposedLayout() : result;
}

ComposedLayout Parser::parseComposedLayout(bool stridesOptional) {
  bool isRepr = consume("ComposedLayout (");
  bool unitless = atUnitlessSwizzle();
  std::optional<Swizzle> swizzle = parseOptionalSwizzle();
  if (unitless && !swizzle->isIdentity())
    fail("S<B,M,S> may act on bytes or on elements; write Sw<B,M,S>, which "
         "acts on elements");
  if (!isRepr) {
    if (swizzle && !consumeCompose())
      failExpected("'o'");
    return parseUnderSwizzle(swizzle.value_or(Swizzle()), stridesOptional);
  }
  if (!swizzle)
    failExpected("a swizzle");
  ComposedLayout result{{}, swizzle.value_or(Swizzle())};
  expect(",");
  result.offset = parseInteger();
  expect(",");
  result.layout = parseLayout();
  expect(")");
  check(result.verify());
  return failed() ? ComposedLayout() : result;
}

static MeshAxis parseMeshAxis(Parser &parser) {
  MeshAxis axis{MeshAxis::Level::Lane};
  if (parser.consume("warp") || parser.consume("warps"))
    axis.level = MeshAxis::Level::Warp;
  else if (parser.consume("block") || parser.consume("blocks"))
    axis.level = MeshAxis::Level::Block;
  else if (!parser.consume("lane") && !parser.consume("lanes"))
    parser.failExpected("lane, warp or block");
  parser.expect("=");
  axis.extent = parser.parseInteger();
  return axis;
}

static std::optional<int> parseMeshBinding(Parser &parser) {
  if (parser.consume("broadcast"))
    return std::nullopt;
  if (!parser.consume("split ("))
    parser.failExpected("split(LEAF) or broadcast");
  int leaf = clampToInt(parser.parseInteger());
  parser.expect(")");
  return leaf;
}

ShardLayout Parser::parseMesh() {
  SmallVector<MeshAxis> mesh;
  parseList(")", [&] { mesh.push_back(parseMeshAxis(*this)); });
  ComposedLayout layout = parseComposedLayout(/*stridesOptional=*/true);
  SmallVector<std::optional<int>> bindings;
  expect("[");
  parseList("]", [&] { bindings.push_back(parseMeshBinding(*this)); });
  if (bindings.size() != mesh.size())
    fail(formatv("each of the mesh's {0} axes needs a split or a broadcast, "
                 "but the list has {1}",
                 mesh.size(), bindings.size()));
  for (auto [axis, binding] : zip(mesh, bindings))
    axis.splitLeaf = binding;
  return check(shardOverMesh(mesh, layout));
}

ShardLayout Parser::parseShardLayout() {
  ShardLayout shard =
      consume("mesh (") ? parseMesh() : ShardLayout{parseComposedLayout()};
  if (consume("tiler"))
    shard.tiler = parseShape();
  if (consume("view"))
    shard.view = parseLayout();
  return shard;
}

} // namespace tf
