//===- TritonText.cpp - Triton's types and encodings, as it prints them ---===//

#include "TritonText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tf {

bool atTritonType(Parser parser) {
  // CuTe's Python DSL prints tensor<ptr<...> and Tensor<0xADDRESS@...>.
  if (parser.consume("tensor <"))
    return !parser.peek("ptr") && !parser.peek("(") &&
           !parser.parseWord().starts_with_insensitive("0x");
  return parser.peek("#") || parser.peek("!");
}

namespace {

constexpr int kMaxParents = 8;

class TritonReader {
public:
  explicit TritonReader(Parser &parser) : parser(parser) {}

  TritonType read() {
    TritonType type;
    while (atAliasDefinition()) {
      parser.expect("#");
      StringRef name = parser.parseWord();
      parser.expect("=");
      TritonEncoding encoding = parseEncoding(0);
      if (encoding.name != "shared_memory")
        type.encoding = encoding;
      aliases[name] = std::move(encoding);
    }
    if (parser.consume("tensor <") || consumeMemDesc())
      parseTypeBody(type);
    else if (parser.peek("#") || aliases.empty())
      type.encoding = parseEncoding(0);
    return type;
  }

private:
  bool atAliasDefinition() const {
    Parser ahead = parser;
    return ahead.consume("#") && !ahead.parseWord().empty() && ahead.peek("=");
  }

  bool consumeMemDesc() {
    if (!parser.consume("!"))
      return false;
    if (!parser.parseWord().ends_with_insensitive(".memdesc"))
      parser.fail(
          "of Triton's types, only tensor and !ttg.memdesc have a layout");
    parser.expect("<");
    return true;
  }

  /// Reads "32x64xf16" or "32x64", and returns what follows the extents.
  StringRef parseExtents(Shape &shape) {
    StringRef word = parser.parseWord();
    for (int64_t extent; !word.empty() && isDigit(word[0]);) {
      if (word.consumeInteger(10, extent))
        break;
      shape.push_back(extent);
      word.consume_front_insensitive("x");
    }
    if (shape.empty())
      parser.fail("a Triton type starts with its extents, as in 32x64xf16");
    return word;
  }

  void parseTypeBody(TritonType &type) {
    StringRef element = parseExtents(type.shape);
    // A tensor of pointers has the layout of what is loaded through it.
    if (element.empty() && parser.consume("! tt.ptr <")) {
      element = parser.parseWord();
      parser.skipPast('>');
    }
    if (!parser.failed())
      type.element = parser.check(parseElementType(element));
    if (!parser.consume(","))
      parser.fail("the type has no encoding; take it from the TTGIR");
    type.encoding = parseEncoding(0);
    while (parser.consume(",")) {
      if (parser.consume("#"))
        parser.parseWord();
      else if (!parser.consume("mutable"))
        parseExtents(type.allocatedShape);
    }
    parser.expect(">");
  }

  TritonEncoding parseEncoding(int depth) {
    parser.expect("#");
    StringRef word = parser.parseWord();
    auto [dialect, name] = word.split('.');
    if (name.empty()) {
      if (!aliases.contains(word))
        parser.fail(formatv("#{0} is an alias; put the line '#{0} = ...' from "
                            "the top of the TTGIR before it",
                            word));
      return aliases.lookup(word);
    }
    TritonEncoding encoding{name.lower()};
    if (!dialect.equals_insensitive("ttg") &&
        !dialect.equals_insensitive("triton_gpu"))
      parser.fail("#" + word + " is none of Triton's #ttg encodings");
    if (encoding.name == "shared_memory")
      return encoding;
    parser.expect("<");
    if (parser.consume("["))
      parser.parseList("]", [&] {
        int64_t interval = parser.parseInteger();
        parser.expect(": +");
        encoding.paddings.emplace_back(interval, parser.parseInteger());
      });
    parser.expect("{");
    parser.parseList("}", [&] { parseField(encoding, depth); });
    while (parser.consume(","))
      parseField(encoding, depth);
    parser.expect(">");
    return encoding;
  }

  Shape parseRow() {
    Shape row;
    if (!parser.consume("]"))
      parser.parseList("]", [&] { row.push_back(parser.parseInteger()); });
    return row;
  }

  std::vector<Shape> parseValue() {
    if (parser.consume("true"))
      return {Shape{1}};
    if (parser.consume("false"))
      return {Shape{0}};
    if (!parser.consume("["))
      return {Shape{parser.parseInteger()}};
    std::vector<Shape> rows;
    if (parser.consume("]"))
      return rows;
    if (!parser.peek("["))
      return {parseRow()};
    parser.parseList("]", [&] {
      parser.expect("[");
      rows.push_back(parseRow());
    });
    return rows;
  }

  void parseField(TritonEncoding &encoding, int depth) {
    StringRef key = parser.parseWord();
    parser.expect("=");
    if (!key.equals_insensitive("parent")) {
      if (!encoding.fields.emplace(key.lower(), parseValue()).second)
        parser.fail("#ttg." + encoding.name + " has " + key + " twice");
      return;
    }
    if (depth < kMaxParents)
      encoding.parent =
          std::make_shared<TritonEncoding>(parseEncoding(depth + 1));
    // Aliases nest without recursion here.
    for (const TritonEncoding *each = &encoding; each;
         each = each->parent.get())
      if (++depth > kMaxParents)
        return parser.fail(
            formatv("encodings nest over {0} deep", kMaxParents));
  }

  Parser &parser;
  StringMap<TritonEncoding> aliases;
};

} // namespace

TritonType parseTritonType(Parser &parser) {
  return TritonReader(parser).read();
}

} // namespace tf
