//===- ParserTokens.cpp - The parser's words, numbers and failures --------===//

#include "tf/Layout/Parser.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace tf {

Parser::Parser(StringRef text) : text(text), rest(text) {
  if (text.size() > kMaxNotationBytes)
    fail(formatv("the text has {0} bytes, over the limit of {1}", text.size(),
                 kMaxNotationBytes));
}

void Parser::skipSpace() {
  // Text copied from a web page brings no-break and zero-width spaces along.
  do
    rest = rest.ltrim();
  while (rest.consume_front("\u00A0") || rest.consume_front("\u200B") ||
         rest.consume_front("\uFEFF"));
}

bool Parser::consume(StringRef token) {
  skipSpace();
  StringRef start = rest;
  bool matches = all_of(split(token, ' '), [&](StringRef part) {
    skipSpace();
    return rest.consume_front_insensitive(part);
  });
  if (matches && !(isAlpha(token.back()) && !rest.empty() && isAlpha(rest[0])))
    return true;
  rest = start;
  return false;
}

bool Parser::peek(StringRef token) {
  skipSpace();
  StringRef start = rest;
  bool matches = consume(token);
  rest = start;
  return matches;
}

void Parser::expect(StringRef token) {
  if (!consume(token))
    failExpected("'" + token + "'");
}

StringRef Parser::parseWord() {
  skipSpace();
  StringRef word = rest.take_while(
      [](char next) { return isAlnum(next) || next == '_' || next == '.'; });
  rest = rest.drop_front(word.size());
  return word;
}

bool Parser::atEnd() {
  skipSpace();
  return rest.empty();
}

int64_t Parser::parseInteger() {
  consume("_");
  bool negative = consume("-") || consume("−");
  StringRef digits = rest.take_while(isDigit);
  int64_t value = 1;
  if (digits.empty())
    failExpected("a number");
  else if (digits.getAsInteger(10, value) || value >= kMaxOffset)
    failExpected(formatv("a number that does not overflow the limit of 2^{0}",
                         Log2_64(kMaxOffset)));
  if (failed())
    return 1;
  rest = rest.drop_front(digits.size());
  if (rest.starts_with("@"))
    fail("a stride such as 1@0 belongs to a coordinate tensor, which has no "
         "addresses; give the layout of the tensor in memory");
  return negative ? -value : value;
}

Entry Parser::parseEntry() {
  if (!consume("?"))
    return parseInteger();
  int64_t divisor = 1;
  if (consume("{")) {
    if (consume("i32") || consume("i64"))
      consume(",");
    if (consume("div ="))
      divisor = parseInteger();
    if (divisor < 1)
      fail(formatv("div={0} is not positive", divisor));
    expect("}");
  }
  return Entry::runTime(failed() ? 1 : divisor);
}

void Parser::parseList(StringRef close, function_ref<void()> item) {
  do
    item();
  while (consume(",") && !peek(close));
  if (!consume(close))
    failExpected("',' or '" + close + "'");
}

void Parser::failExpected(const Twine &what) {
  if (failed())
    return;
  skipSpace();
  StringRef before = text.drop_back(rest.size());
  std::string place = "column " + utostr(before.size() - before.rfind('\n'));
  if (text.trim().contains('\n'))
    place = "line " + utostr(before.count('\n') + 1) + ", " + place;
  constexpr size_t kShownBytes = 24;
  StringRef found =
      rest.take_front(kShownBytes).take_until([](unsigned char next) {
        return next < ' ';
      });
  std::string shown = json::isUTF8(found) ? found.str() : json::fixUTF8(found);
  fail("expected " + what + " at " + place + ", found " +
       (rest.empty()    ? "the end"
        : found.empty() ? "a control character"
                        : "'" + shown + "'"));
}

void Parser::fail(const Twine &message) {
  if (!failure)
    failure = message.str();
  rest = {};
}

void Parser::check(Error error) {
  if (error)
    fail(toString(std::move(error)));
}

} // namespace tf
