//===- Tensor.cpp - Layouts in memory, as CuTe prints them ----------------===//
//
// A swizzle before a pointer, or within it, acts on bytes; one after it, or
// before an offset, on elements:
//
//   bytes     Sw<3,4,3> o smem_ptr[16b](unset) o L
//             Sw<3,4,3>_smem_ptr[16b](0x400) o L
//             tensor<ptr<f16, smem, align<1024>, S<3,4,3>> o L>
//   elements  smem_ptr[16b](0x400) o Sw<3,3,3> o _0 o L
//   either    S<3,4,3> o 0 o L
//
//===----------------------------------------------------------------------===//

#include "Tensor.h"

#include "TensorCore.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace llvm;

namespace tf {

std::optional<Space> lookupSpace(StringRef word) {
  return StringSwitch<std::optional<Space>>(word.lower())
      .Cases({"global", "gmem"}, Space::Global)
      .Cases({"shared", "smem"}, Space::Shared)
      .Cases({"register", "registers", "reg", "rmem"}, Space::Register)
      .Default(std::nullopt);
}

static void parseAddress(Parser &parser, Tensor &tensor) {
  if (parser.consume("unset") || parser.consume("( nil )"))
    return;
  Parser start = parser;
  // A pointer to elements under a byte ends in ".INDEX".
  StringRef digits = parser.parseWord();
  digits.consume_front_insensitive("0x");
  uint64_t address = 0;
  if (digits.split('.').first.getAsInteger(16, address)) {
    parser = start;
    parser.failExpected("an address");
  }
  tensor.address = address;
}

static void setSpace(Parser &parser, StringRef word, Tensor &tensor) {
  tensor.hasPointer = true;
  tensor.space = lookupSpace(word);
  if (word.equals_insensitive("tmem"))
    parser.fail("tensor memory is not modelled");
}

/// "smem_ptr[16b](0x400)", if that is next.
static bool parseCppPointer(Parser &parser, Tensor &tensor) {
  Parser ahead = parser;
  StringRef word = ahead.parseWord().ltrim('_');
  if (!word.ends_with_insensitive("ptr") || !ahead.consume("["))
    return false;
  parser = ahead;
  setSpace(parser, word.split('_').first, tensor);
  tensor.type = parser.check(elementTypeOfSize(parser.parseInteger()));
  parser.expect("b ] (");
  parseAddress(parser, tensor);
  parser.expect(")");
  return true;
}

/// "f16, smem, align<128>, S<3,4,3>", and then `close`.
static void parsePythonPointer(Parser &parser, StringRef close,
                               Tensor &tensor) {
  tensor.type = parser.check(parseElementType(parser.parseWord()));
  parser.expect(",");
  parser.parseList(close, [&] {
    if (parser.consume("align <")) {
      tensor.alignBytes = parser.parseInteger();
      parser.expect(">");
    } else if (std::optional<Swizzle> swizzle = parser.parseOptionalSwizzle()) {
      tensor.layout.swizzle = *swizzle;
    } else {
      setSpace(parser, parser.parseWord(), tensor);
    }
  });
}

static void expectCompose(Parser &parser) {
  if (!parser.consumeCompose())
    parser.failExpected("'o'");
}

/// What follows a pointer, whose own swizzle is in `tensor` already.
static void parseAfterPointer(Parser &parser, Tensor &tensor) {
  expectCompose(parser);
  Swizzle swizzle = tensor.layout.swizzle;
  if (!swizzle.isIdentity())
    tensor.unit = SwizzleUnit::Bytes;
  if (std::optional<Swizzle> inner = parser.parseOptionalSwizzle()) {
    if (!swizzle.isIdentity() && !inner->isIdentity())
      parser.fail("the tensor has two swizzles, on its pointer and on its "
                  "layout; only one is supported");
    swizzle = swizzle.isIdentity() ? *inner : swizzle;
    expectCompose(parser);
  }
  tensor.layout = parser.parseUnderSwizzle(swizzle);
}

static bool parsePythonTensor(Parser &parser, Tensor &tensor) {
  if (parser.consume("tensor ( raw_ptr (")) {
    parseAddress(parser, tensor);
    parser.expect(":");
    parsePythonPointer(parser, ")", tensor);
    parseAfterPointer(parser, tensor);
    if (parser.consume(", data ="))
      parser.skipPast(')');
    else
      parser.expect(")");
    return true;
  }
  if (!parser.consume("tensor <"))
    return false;
  if (parser.consume("ptr <")) {
    parsePythonPointer(parser, ">", tensor);
  } else {
    parseAddress(parser, tensor);
    parser.expect("@");
    setSpace(parser, parser.parseWord(), tensor);
  }
  parseAfterPointer(parser, tensor);
  parser.expect(">");
  return true;
}

Tensor parseTensor(Parser &parser) {
  Tensor tensor;
  if (parser.peek("ArithTuple"))
    parser.fail("a coordinate tensor has no addresses; give the layout of the "
                "tensor in memory");
  if (parsePythonTensor(parser, tensor))
    return tensor;
  if (parser.peek("ComposedLayout"))
    return {parser.parseComposedLayout()};

  bool unitless = parser.atUnitlessSwizzle();
  std::optional<Swizzle> swizzle = parser.parseOptionalSwizzle();
  bool composed = !swizzle || parser.consumeCompose();
  tensor.layout.swizzle = swizzle.value_or(Swizzle());
  if (parseCppPointer(parser, tensor)) {
    parseAfterPointer(parser, tensor);
    return tensor;
  }
  if (!composed)
    parser.failExpected("'o'");
  // Older CuTe C++ prints S<B,M,S> too, but with a static offset.
  if (unitless && !parser.peek("_0 o"))
    tensor.unit.reset();
  tensor.layout = parser.parseUnderSwizzle(tensor.layout.swizzle);
  return tensor;
}

/// What a base is taken to be aligned to, if the text does not say.
static int64_t defaultAlignBytes(Space space) {
  return space == Space::Global ? 256 : 1024;
}

void alignAsPrinted(Tensor &tensor) {
  if (tensor.address && !tensor.alignBytes)
    tensor.alignBytes =
        int64_t(MinAlign(*tensor.address, defaultAlignBytes(Space::Global)));
}

/// Moves the base back to a multiple of `operand.alignBytes`.
static Error applyAddress(const Tensor &tensor, Operand &operand,
                          std::vector<std::string> &notes) {
  int64_t pastBytes = *tensor.address % operand.alignBytes;
  if (pastBytes * 8 % operand.elementBits)
    return makeError("the address {0:x} is not aligned for elements of {1} "
                     "bits",
                     *tensor.address, operand.elementBits);
  int64_t past = pastBytes * 8 / operand.elementBits;
  notes.push_back(formatv("the {0} tensor is taken to start as printed, {1} B "
                          "past a multiple of {2} B; align= overrides that",
                          spaceName(operand.space), pastBytes,
                          operand.alignBytes));
  // A swizzle on elements starts over at the base, wherever that is.
  if (tensor.unit == SwizzleUnit::Bytes ||
      past % operand.layout.swizzle.period() == 0)
    operand.layout.offset += past;
  else
    operand.alignBytes = MinAlign(pastBytes, 0);
  return Error::success();
}

Expected<Operand> placeTensor(const Tensor &tensor, Space space,
                              std::vector<std::string> &notes) {
  Operand operand{space, tensor.type ? tensor.type->bits : 0, tensor.layout};
  int64_t periodBytes = 1;
  if (tensor.unit == SwizzleUnit::Bytes) {
    periodBytes = tensor.layout.swizzle.period();
    if (Error error =
            swizzleOnElements(tensor.layout.swizzle, operand.elementBits)
                .moveInto(operand.layout.swizzle))
      return error;
  }
  int64_t alignBytes = tensor.alignBytes.value_or(defaultAlignBytes(space));
  if (alignBytes < 1 || !isPowerOf2_64(alignBytes))
    return makeError("the alignment {0} is not a power of two", alignBytes);
  if (alignBytes * 8 < operand.elementBits)
    return makeError("the alignment {0} is less than an element of {1} bits",
                     alignBytes, operand.elementBits);
  operand.alignBytes = std::max(alignBytes, periodBytes);

  if (tensor.address && !tensor.alignBytes) {
    if (Error error = applyAddress(tensor, operand, notes))
      return error;
    return operand;
  }
  if (!tensor.alignBytes)
    notes.push_back(formatv("{0} memory is taken as {1} B aligned, since no "
                            "align= is given",
                            spaceName(space), alignBytes));
  // A swizzle on bytes follows the address, so the tile may start partway in.
  if (alignBytes < periodBytes)
    operand.layout.offsetDivisor = std::gcd(
        operand.layout.offsetDivisor, alignBytes * 8 / operand.elementBits);
  return operand;
}

} // namespace tf
