//===- Side.cpp - One side of a copy, from text ---------------------------===//
//
//   side = [space] [label:] (tensor | name [shape] | split) {slice | key=value}
//
//===----------------------------------------------------------------------===//

#include "Side.h"

#include "Tensor.h"
#include "TensorCore.h"
#include "Triton/TritonLayouts.h"
#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Model/Notes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tf {

SwizzleUnit parseSwizzleUnit(Parser &parser) {
  if (parser.consume("bytes") || parser.consume("byte"))
    return SwizzleUnit::Bytes;
  if (!parser.consume("elements") && !parser.consume("element"))
    parser.failExpected("bytes or elements");
  return SwizzleUnit::Elements;
}

namespace {

class SideReader {
public:
  SideReader(StringRef text, const SideContext &context)
      : parser(text), context(context) {
    side.type = context.type;
  }

  Expected<Side> read() {
    std::optional<Space> space =
        context.isSplit ? Space::Register : parseSpace();
    if (context.layout && !context.isSplit) {
      if (Error error = context.layout->verify())
        return error;
      finishMemory({*context.layout}, space);
      return parser.finish(std::move(side));
    }
    skipLabel();
    if (atTritonType(parser))
      readTriton(space);
    else if (space == Space::Register || (!space && atSplit()))
      readRegisters();
    else
      readMemory(space);
    return parser.finish(std::move(side));
  }

private:
  std::optional<Space> parseSpace() {
    Parser ahead = parser;
    std::optional<Space> space = lookupSpace(ahead.parseWord());
    if (space) {
      parser = ahead;
      parser.consume(":");
    }
    return space;
  }

  /// The next word if it starts with a letter, or else nothing.
  StringRef peekName() const {
    StringRef word = Parser(parser).parseWord();
    return !word.empty() && isAlpha(word[0]) ? word : "";
  }

  /// Skips the "sA:" or "sA =" that people print before a value.
  void skipLabel() {
    if (peekName().empty() || atSplit())
      return;
    Parser ahead = parser;
    ahead.parseWord();
    if (ahead.consume(":") || ahead.consume("="))
      parser = ahead;
  }

  bool atFragmentName() const {
    StringRef name = peekName();
    return (name.contains('.') || name.contains_insensitive("mma_")) &&
           !lookupSharedAtom(name);
  }

  bool atSplit() {
    constexpr StringRef kStarts[] = {"Tiled Copy",      "Tiler_MN",  "Tiler MN",
                                     "ThrCopy",         "Tiled MMA", "ThrMMA",
                                     "Thr Layout VMNK", "mesh ("};
    return atFragmentName() ||
           any_of(kStarts, [&](StringRef start) { return parser.peek(start); });
  }

  /// The element size, which `what` cannot do without.
  int needBits(const Twine &what) {
    if (side.type)
      return side.type->bits;
    parser.fail(what + " needs the element type; give --dtype");
    return 8;
  }

  void readRegisters() {
    side.operand.space = Space::Register;
    if (parser.atEnd() && !context.isSplit)
      return;
    if (atFragmentName())
      readFragment();
    else if (std::optional<TiledMma> mma = parseTiledMma(parser))
      readOperandOf(*mma);
    else if (std::optional<Split> copy = parseTiledCopy(parser))
      side.split = std::move(*copy);
    else
      side.split = Split{parser.parseShardLayout()};
  }

  void readFragment() {
    StringRef name = parser.parseWord();
    Shape atoms;
    if (parser.consume("atoms ="))
      atoms = Layout::tuple(parseTiler(parser)).shape();
    side.split = parser.check(lookupFragment(name, needBits(name), atoms));
  }

  void readOperandOf(const TiledMma &mma) {
    std::optional<MmaOperand> operand = context.operand;
    if (parser.consume("operand ="))
      operand = parseMmaOperand(parser);
    if (!operand && !context.isSource)
      parser.fail("a TiledMMA has the operands A, B and C; say which with "
                  "--operand, or with operand=A after it");
    if (!operand)
      side.notes.emplace_back("the source is taken as the MMA's accumulator");
    if (parser.failed())
      return;
    side.split = parser.check(splitOf(mma, operand.value_or(MmaOperand::C)));
    side.split->isPasted = true;
  }

  Tensor parseNamedLayout(const SharedAtom &atom) {
    parser.parseWord();
    if (!parser.peek("("))
      parser.failExpected("the shape to tile " + atom.name() + " to");
    Shape shape = parser.parseShape();
    Layout layout =
        parser.check(tileToShape(atom.layout(needBits(atom.name())), shape));
    return {{coalesceModes(layout), atom.byteSwizzle()},
            SwizzleUnit::Bytes,
            false,
            Space::Shared};
  }

  void readMemory(std::optional<Space> space) {
    if (atFragmentName())
      parser.fail("'" + peekName() +
                  "' names no layout in memory; those are "
                  "wgmma.k or wgmma.mn with .sw128, .sw64, .sw32 or .inter");
    std::optional<SharedAtom> atom = lookupSharedAtom(peekName());
    finishMemory(atom ? parseNamedLayout(*atom) : parseTensor(parser), space);
  }

  void readTriton(std::optional<Space> space) {
    TritonType type = parseTritonType(parser);
    bool isShared = type.encoding.isShared();
    side.operand.space = isShared ? Space::Shared : Space::Register;
    if (space && space != side.operand.space)
      parser.fail(
          formatv("#ttg.{0} is a layout of {1}", type.encoding.name,
                  isShared ? "shared memory" : "threads and registers"));
    // A tensor's layout also spreads what is loaded, converted or stored by it.
    if (!side.type)
      side.type = type.element;
    if (type.shape.empty())
      type.shape = parser.peek("(") ? parser.parseShape() : context.tile;
    if (type.shape.empty()) {
      side.needsTile = true;
      parser.skipPast('\0');
    } else if (isShared) {
      Tensor tensor = tensorOf(type, /*keepsStages=*/parser.peek("("), parser);
      if (tensor.layout.layout.rank() < type.shape.size())
        side.notes.emplace_back("the copy is taken to move the first buffer; "
                                "write a slice after the memdesc for another");
      if (hasTransposedBoxes(type.encoding))
        side.notes.emplace_back(kTransposedBoxesNote);
      tensor.type = type.element;
      finishMemory(std::move(tensor), space);
    } else {
      side.split = splitOf(type, parser);
    }
  }

  void finishMemory(Tensor tensor, std::optional<Space> space) {
    std::optional<SwizzleUnit> unit = context.swizzleUnit;
    while (parseSuffix(tensor, unit))
      continue;
    settleSpace(tensor, space);
    settleType(tensor);
    settleUnit(tensor, unit);
    if (parser.failed())
      return;
    side.isTensor = tensor.hasPointer;
    if (context.keepsPointer && tensor.space == Space::Global)
      alignAsPrinted(tensor);
    side.operand = parser.check(placeTensor(tensor, *tensor.space, side.notes));
  }

  bool parseSuffix(Tensor &tensor, std::optional<SwizzleUnit> &unit) {
    parser.consume(",");
    if (parser.peek("(")) {
      Selection selection = parser.parseSelection();
      tensor.layout = parser.check(slice(tensor.layout, selection));
    } else if (parser.consume("align =")) {
      tensor.alignBytes = parser.parseInteger();
      parser.consume("B");
    } else if (parser.consume("swizzle =")) {
      unit = parseSwizzleUnit(parser);
    } else {
      if (!parser.atEnd())
        parser.failExpected("a slice, align=BYTES, swizzle=UNIT or the end");
      return false;
    }
    return true;
  }

  void settleSpace(Tensor &tensor, std::optional<Space> space) {
    if (space && tensor.space && space != tensor.space)
      parser.fail(formatv("the side is said to be {0}, but its tensor is {1}",
                          spaceName(*space), spaceName(*tensor.space)));
    if (space)
      tensor.space = space;
    if (!tensor.space)
      parser.fail("the side must start with global, shared or register");
    if (tensor.space == Space::Register)
      parser.fail("a tensor in registers shows one thread's values alone; give "
                  "the thread-value layout, the TiledCopy or the TiledMMA");
  }

  void settleType(Tensor &tensor) {
    if (side.type && tensor.type && side.type->bits != tensor.type->bits)
      parser.fail(formatv("the pointer is to {0} elements, but this side's "
                          "type is {1}; --dtype is the source's type and --to "
                          "the destination's",
                          tensor.type->name, side.type->name));
    if (!side.type)
      side.type = tensor.type;
    tensor.type = side.type;
    if (tensor.address)
      needBits("a tensor with an address");
  }

  void settleUnit(Tensor &tensor, std::optional<SwizzleUnit> asked) {
    const Swizzle &swizzle = tensor.layout.swizzle;
    if (swizzle.isIdentity()) {
      tensor.unit = SwizzleUnit::Elements;
      return;
    }
    std::string name = toString(swizzle);
    bool onBytes = tensor.unit == SwizzleUnit::Bytes;
    if (asked && tensor.unit && asked != tensor.unit)
      parser.fail(formatv("{0} acts on {1} as written here, not on {2}; only "
                          "the spelling S<B,M,S> takes its unit from "
                          "--swizzle-unit or swizzle=",
                          name, onBytes ? "bytes" : "elements",
                          onBytes ? "elements" : "bytes"));
    if (tensor.unit == SwizzleUnit::Elements)
      noteLookalike(swizzle);
    if (!tensor.unit)
      tensor.unit = asked;
    if (tensor.unit == SwizzleUnit::Elements)
      return;
    if (needBits(name) != 8 && !tensor.unit)
      parser.fail("S" + name.substr(2) +
                  " is ambiguous: the CuTe DSL prints a swizzle on bytes and "
                  "one on elements alike. Give --swizzle-unit=bytes if the "
                  "kernel moves it to the pointer, as it does for wgmma and "
                  "TMA, or else --swizzle-unit=elements");
  }

  /// Warns of a byte swizzle's parameters where elements are meant.
  void noteLookalike(const Swizzle &swizzle) {
    if (!side.type || side.type->bits == 8)
      return;
    for (const SharedAtom &atom : allSharedAtoms())
      if (atom.kMajor && atom.byteSwizzle() == swizzle)
        side.notes.push_back(formatv(
            "{0} acts on elements here; the {1} B swizzle of wgmma and TMA "
            "would be {2}",
            toString(swizzle), atom.spanBits() / 8,
            toString(cantFail(swizzleOnElements(swizzle, side.type->bits)))));
  }

  Parser parser;
  const SideContext &context;
  Side side;
};

} // namespace

Expected<Side> parseSide(StringRef text, const SideContext &context) {
  return SideReader(text, context).read();
}

} // namespace tf
