//===- OperandReader.cpp - Reads operands and constant expressions --------===//

#include "OperandReader.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <bit>

using namespace tf::ptx;
using llvm::StringRef;
using llvm::Twine;

Token OperandReader::take() {
  Token taken = token;
  if (!atEnd())
    token = lexer.next();
  return taken;
}

bool OperandReader::consume(StringRef text) {
  if (token.text != text)
    return false;
  take();
  return true;
}

void OperandReader::expect(StringRef text) {
  if (!consume(text))
    failExpecting("'" + text + "'");
}

StringRef OperandReader::expectWord(StringRef what) {
  if (token.kind != Token::Word)
    failExpecting(what);
  return take().text;
}

int64_t OperandReader::expectCount(StringRef what, int64_t largest) {
  uint64_t count = 0;
  if (token.text.getAsInteger(0, count) || count > uint64_t(largest)) {
    failExpecting(what + " of at most " + Twine(largest));
    return 0;
  }
  take();
  return count;
}

void OperandReader::fail(const Twine &message) {
  if (failure.empty()) {
    failure = message.str();
    failureLine = token.line;
  }
  token = {Token::End, "", token.line};
}

void OperandReader::failExpecting(const Twine &what) {
  if (atEnd())
    return fail("expected " + what + ", but the text ends");
  std::string found;
  llvm::raw_string_ostream os(found);
  llvm::printEscapedString(token.text.take_front(40), os);
  fail("expected " + what + ", but found '" + found + "'");
}

bool OperandReader::checkNesting(int depth) {
  if (depth > kMaxNesting)
    fail("nesting passes the limit of " + Twine(kMaxNesting) + " levels");
  return depth <= kMaxNesting;
}

Operand OperandReader::readNumber() {
  StringRef text = token.text;
  Operand number;
  bool malformed = false;
  if (text.consume_front_insensitive("0f")) {
    number.kind = Operand::Single;
    malformed = text.size() != 8 || text.getAsInteger(16, number.value);
  } else if (text.consume_front_insensitive("0d")) {
    number.kind = Operand::Double;
    malformed = text.size() != 16 || text.getAsInteger(16, number.value);
  } else if (text.rtrim('U').getAsInteger(0, number.value)) {
    double real = 0;
    malformed = text.find_first_of(".eE") == StringRef::npos ||
                !llvm::to_float(text, real);
    number.kind = Operand::Double;
    number.value = std::bit_cast<uint64_t>(real);
  }
  if (malformed)
    failExpecting("a number of at most 64 bits");
  take();
  return number;
}

Operand OperandReader::readUnary(int depth) {
  if (!checkNesting(depth))
    return {};
  if (token.kind == Token::Number)
    return readNumber();
  if (token.kind == Token::Word)
    return {.kind = Operand::Name, .name = take().text};
  if (consume("(")) {
    Operand inner = readExpression(depth + 1);
    expect(")");
    return inner;
  }
  if (!llvm::is_contained({"-", "+", "!", "~"}, token.text)) {
    failExpecting("an operand");
    return {};
  }
  char op = take().text[0];
  Operand operand = readUnary(depth + 1);
  if (op == '+')
    return operand;
  if (operand.kind == Operand::Integer)
    operand.value = op == '-'   ? -operand.value
                    : op == '~' ? ~operand.value
                                : !operand.value;
  else if (operand.kind == Operand::Name)
    operand.negated = !operand.negated;
  else
    operand.value ^= uint64_t{1} << (operand.kind == Operand::Single ? 31 : 63);
  return operand;
}

Operand OperandReader::combine(StringRef op, Operand left,
                               const Operand &right) {
  if (op == "|" && left.kind == Operand::Name && right.kind == Operand::Name)
    return {.kind = Operand::Pair, .elements = {left, right}};
  bool offsetsName = left.kind == Operand::Name && (op == "+" || op == "-");
  if (right.kind != Operand::Integer ||
      (left.kind != Operand::Integer && !offsetsName)) {
    fail("'" + op + "' needs constant integers");
    return {};
  }
  uint64_t a = left.value, b = right.value;
  if (op == "/" || op == "%") {
    if (!b) {
      fail("a constant expression divides by zero");
      return {};
    }
    left.value =
        op == "%" ? a % b : uint64_t(__int128(int64_t(a)) / int64_t(b));
    return left;
  }
  left.value = llvm::StringSwitch<uint64_t>(op)
                   .Case("+", a + b)
                   .Case("-", a - b)
                   .Case("*", a * b)
                   .Case("<<", a << (b & 63))
                   .Case(">>", int64_t(a) >> (b & 63))
                   .Case("&", a & b)
                   .Case("^", a ^ b)
                   .Default(a | b);
  return left;
}

Operand OperandReader::readExpression(int depth, int lowestPrecedence) {
  Operand left = readUnary(depth);
  while (token.kind == Token::Punctuation) {
    int precedence = llvm::StringSwitch<int>(token.text)
                         .Case("|", 1)
                         .Case("^", 2)
                         .Case("&", 3)
                         .Cases({"<<", ">>"}, 4)
                         .Cases({"+", "-"}, 5)
                         .Cases({"*", "/", "%"}, 6)
                         .Default(0);
    if (precedence < lowestPrecedence)
      break;
    StringRef op = take().text;
    Operand right = readExpression(depth + 1, precedence + 1);
    left = combine(op, std::move(left), right);
  }
  return left;
}

Operand OperandReader::readOperand(int depth) {
  if (!checkNesting(depth))
    return {};
  if (consume("["))
    return {.kind = Operand::Address, .elements = readOperands("]", depth + 1)};
  if (inCall && consume("("))
    return {.kind = Operand::List, .elements = readOperands(")", depth + 1)};
  if (consume("{")) {
    Operand vector{.kind = Operand::Vector,
                   .elements = readOperands("}", depth + 1)};
    if (!consume("|"))
      return vector;
    return {.kind = Operand::Pair, .elements = {vector, readUnary(depth)}};
  }
  Operand operand = readExpression(depth);
  // Initializers hold generic(name), and 0xFF00(name) for a byte of a pointer.
  if (!inCall && consume("("))
    return {.kind = Operand::List, .elements = readOperands(")", depth + 1)};
  return operand;
}

std::vector<Operand> OperandReader::readOperands(StringRef closer, int depth) {
  std::vector<Operand> operands;
  if (consume(closer))
    return operands;
  do
    operands.push_back(readOperand(depth));
  while (consume(","));
  expect(closer);
  return operands;
}
