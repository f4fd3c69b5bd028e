//===- PrintedSplits.cpp - Reading a printed TiledCopy or TiledMMA --------===//
//
// CuTe C++ and the Python DSL print the same fields under different labels.
//
//===----------------------------------------------------------------------===//

#include "Split.h"

#include "tf/Explain/ElementType.h"
#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"

using namespace llvm;

namespace tf {

static bool consumeLabel(Parser &parser, StringRef cpp, StringRef python) {
  if (!parser.consume(cpp) && !parser.consume(python))
    return false;
  parser.expect(":");
  return true;
}

static void expectLabel(Parser &parser, StringRef cpp, StringRef python) {
  if (!consumeLabel(parser, cpp, python))
    parser.failExpected("'" + cpp + ":'");
}

static Layout parseStaticLayout(Parser &parser, bool stridesOptional = false) {
  Layout layout = parser.parseLayout(stridesOptional);
  if (layout.isStatic())
    return layout;
  parser.fail(toString(layout) + " has a run-time entry, but must be static");
  return {};
}

static Layout parseField(Parser &parser, StringRef cpp, StringRef python) {
  expectLabel(parser, cpp, python);
  return parseStaticLayout(parser);
}

std::vector<Layout> parseTiler(Parser &parser) {
  std::vector<Layout> modes;
  auto parseMode = [&] {
    modes.push_back(parseStaticLayout(parser, /*stridesOptional=*/true));
  };
  if (parser.consume("("))
    parser.parseList(")", parseMode);
  else if (parser.consume("["))
    parser.parseList("]", parseMode);
  else
    do
      parseMode();
    while (parser.consume(",") || parser.consume("x") || parser.consume("×"));
  parser.check(Layout::compact(Layout::tuple(modes).shape()).verify());
  return modes;
}

MmaOperand parseMmaOperand(Parser &parser) {
  if (parser.consume("A"))
    return MmaOperand::A;
  if (parser.consume("B"))
    return MmaOperand::B;
  if (!parser.consume("C") && !parser.consume("D"))
    parser.failExpected("the operand A, B or C");
  return MmaOperand::C;
}

static CopyAtom parseCopyAtom(Parser &parser) {
  int64_t threads = parseField(parser, "ThrID", "ThrID").size().factor();
  Layout source = parseField(parser, "ValLayoutSrc", "TV Layout Src");
  Layout destination = parseField(parser, "ValLayoutDst", "TV Layout Dst");
  if (consumeLabel(parser, "ValLayoutRef", "TV Layout Ref"))
    parser.parseLayout();

  CopyAtom atom;
  if (consumeLabel(parser, "ValueType", "Value type")) {
    StringRef type = parser.parseWord();
    if (!type.ends_with("b") ||
        type.drop_back().getAsInteger(10, atom.valueBits))
      atom.valueBits = parser.check(parseElementType(type)).bits;
    parser.check(elementTypeOfSize(atom.valueBits));
  }
  atom.isMatrix = threads > 1 && coalesce(source) != coalesce(destination);
  // An atom that vectorizes by itself prints one value, with a stride of 0.
  if (source.leaves().back() != Leaf{1, 0})
    atom.values = std::min(source.shape().back(), destination.shape().back());
  return atom;
}

std::optional<Split> parseTiledCopy(Parser &parser) {
  // One thread's slice prints its index before the whole copy.
  if (parser.consume("ThrCopy ThrIdx :"))
    parser.parseInteger();
  if (!parser.consume("Tiled Copy") && !parser.peek("Tiler_MN") &&
      !parser.peek("Tiler MN"))
    return std::nullopt;
  Split split;
  split.isPasted = true;
  expectLabel(parser, "Tiler_MN", "Tiler MN");
  split.setTiler(parseTiler(parser));
  split.shard.threadValue.layout =
      parseField(parser, "TiledLayout_TV", "TV Layout tiled");
  if (parser.consume("Copy_Atom") || parser.consume("Copy Atom"))
    split.atom = parseCopyAtom(parser);
  return split;
}

std::optional<TiledMma> parseTiledMma(Parser &parser) {
  if (parser.consume("ThrMMA Thr VMNK :"))
    parser.parseSelection();
  if (!parser.consume("Tiled MMA") && !parser.peek("Thr Layout VMNK"))
    return std::nullopt;
  TiledMma mma;
  mma.threads = parseField(parser, "ThrLayoutVMNK", "Thr Layout VMNK");
  expectLabel(parser, "PermutationMNK", "Permutation MNK");
  StringRef separator = "(";
  for (std::optional<Layout> &mode : mma.permutation) {
    parser.expect(std::exchange(separator, ","));
    if (!parser.consumeWildcard())
      mode = parseStaticLayout(parser, /*stridesOptional=*/true);
  }
  parser.expect(")");
  if (!parser.consume("MMA Atom"))
    parser.expect("MMA_Atom");
  parseField(parser, "ThrID", "ThrID");
  expectLabel(parser, "Shape_MNK", "Shape MNK");
  mma.shape = parseStaticLayout(parser, /*stridesOptional=*/true).shape();
  if (mma.shape.size() != 3)
    parser.fail("the MMA's shape " + tupleToString(mma.shape) +
                " is not (M,N,K)");
  mma.fragments[0] = parseField(parser, "LayoutA_TV", "TV Layout A");
  mma.fragments[1] = parseField(parser, "LayoutB_TV", "TV Layout B");
  mma.fragments[2] = parseField(parser, "LayoutC_TV", "TV Layout C");
  return mma;
}

} // namespace tf
