//===- PrintedSplits.cpp - Reading a printed TiledCopy or TiledMMA --------===//
//
// CuTe C++ and the Python DSL print the same fields under different labels.
//
//===----------------------------------------------------------------------===//

#include "Split.h"

#include "tf/Explain/ElementType.h"
#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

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

/// How many of a thread's first values are neighbours in the atom.
static int64_t contiguousValuesOf(const Layout &side) {
  Leaf first = coalesce(side.modes().back()).leaves().front();
  return first.stride == Entry(1) ? first.extent.factor() : 1;
}

/// Whether all threads of an atom name the same elements, as in tensor memory.
static bool isSharedByThreads(const Layout &side) {
  const Layout &threads = side.modes().front();
  return threads.size() != Entry(1) && threads.offsetRange().second == 0;
}

/// A TiledCopy's layout counts each atom's threads and values as `reference`
/// does. The result counts them as `side` does, like CuTe's tidfrg_S and
/// tidfrg_D.
static Expected<Layout> mapFromReference(const Layout &tiled,
                                         const Layout &reference,
                                         const Layout &side) {
  if (coalesceModes(reference) == coalesceModes(side))
    return tiled;
  Shape atom = reference.shape();
  Layout inverse = rightInverse(reference);
  if (tiled.rank() != 2 || tiled.shape()[0] % atom[0] ||
      tiled.shape()[1] % atom[1] || side.shape()[0] != atom[0] ||
      side.offsetRange().first < 0 ||
      side.offsetRange().second >= inverse.size().factor())
    return makeError("the tiled layout {0} cannot be mapped from the atom's "
                     "reference {1} to its registers {2}",
                     toString(tiled), toString(reference), toString(side));
  Expected<Layout> divided =
      zippedDivide(tiled, {Layout(atom[0], 1), Layout(atom[1], 1)});
  if (!divided)
    return divided;
  Expected<Layout> within = compose(inverse, side);
  if (within)
    within = compose(divided->modes()[0], *within);
  if (!within)
    return within;
  const Layout &atoms = divided->modes()[1];
  return coalesceModes(
      Layout::tuple({Layout::tuple({within->modes()[0], atoms.modes()[0]}),
                     Layout::tuple({within->modes()[1], atoms.modes()[1]})}));
}

static Layout parseAtomLayout(Parser &parser) {
  Layout layout = parseStaticLayout(parser);
  if (layout.rank() == 2)
    return layout;
  parser.fail("the atom's " + toString(layout) + " is no thread-value layout");
  return Layout::flat({{1, 0}, {1, 0}});
}

/// Also changes `tiled` into the layout of the atom's registers.
static CopyAtom parseCopyAtom(Parser &parser, Layout &tiled) {
  int64_t threads = parseField(parser, "ThrID", "ThrID").size().factor();
  expectLabel(parser, "ValLayoutSrc", "TV Layout Src");
  Layout source = parseAtomLayout(parser);
  expectLabel(parser, "ValLayoutDst", "TV Layout Dst");
  Layout destination = parseAtomLayout(parser);
  // Where the sides differ, a thread names a whole row in memory, and holds
  // shorter pieces in its registers.
  bool writesRegisters =
      contiguousValuesOf(destination) <= contiguousValuesOf(source);
  const Layout &registers = writesRegisters ? destination : source,
               &memory = writesRegisters ? source : destination;
  // The Python DSL prints no reference. CuTe takes the side in tensor memory,
  // or else that in registers.
  Layout reference = isSharedByThreads(memory) ? memory : registers;
  if (consumeLabel(parser, "ValLayoutRef", "TV Layout Ref"))
    reference = parseAtomLayout(parser);
  bool sidesDiffer = coalesce(source) != coalesce(destination);
  if (sidesDiffer &&
      (threads == 1 || isSharedByThreads(registers) ||
       contiguousValuesOf(registers) == contiguousValuesOf(memory)))
    parser.fail("the atom's source and destination differ, but neither is "
                "known to be in registers; give the thread-value layout");
  if (!parser.failed())
    tiled = parser.check(mapFromReference(tiled, reference, registers));

  CopyAtom atom;
  if (consumeLabel(parser, "ValueType", "Value type")) {
    StringRef type = parser.parseWord();
    if (!type.ends_with("b") ||
        type.drop_back().getAsInteger(10, atom.valueBits))
      atom.valueBits = parser.check(parseElementType(type)).bits;
    parser.check(elementTypeOfSize(atom.valueBits));
  }
  atom.usesTensorMemory = sidesDiffer && isSharedByThreads(memory);
  atom.isMatrix = sidesDiffer && !atom.usesTensorMemory;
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
    split.atom = parseCopyAtom(parser, split.shard.threadValue.layout);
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
