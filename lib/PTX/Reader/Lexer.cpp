//===- Lexer.cpp - The tokens of PTX --------------------------------------===//

#include "Lexer.h"

#include "llvm/ADT/StringExtras.h"

using namespace tf::ptx;
using llvm::StringRef;

static bool isNameCharacter(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '$';
}

Lexer::Lexer(StringRef text) : rest(text) {
  rest.consume_front("\xEF\xBB\xBF");
}

void Lexer::skipSpaceAndComments() {
  while (!rest.empty()) {
    size_t length = 1;
    if (rest.starts_with("//") || rest[0] == '#')
      length = rest.find('\n');
    else if (rest.starts_with("/*"))
      length = std::min(rest.find("*/", 2), rest.size()) + 2;
    // Compilers' APIs count the final NUL as part of the text.
    else if (!llvm::isSpace(rest[0]) && rest[0] != '\0')
      return;
    line += rest.take_front(length).count('\n');
    rest = rest.substr(length);
  }
}

size_t Lexer::wordLength(bool withDots) const {
  size_t length = 1;
  while (length < rest.size()) {
    if (isNameCharacter(rest[length]) || (withDots && rest[length] == '.'))
      ++length;
    else if (rest.substr(length).starts_with("::"))
      length += 2;
    else
      break;
  }
  return length;
}

size_t Lexer::numberLength() const {
  size_t length = wordLength(/*withDots=*/true);
  StringRef mantissa = rest.take_front(length - 1);
  bool signedExponent = llvm::toLower(rest[length - 1]) == 'e' &&
                        mantissa.ltrim("0123456789.").empty() &&
                        rest.substr(length, 1).find_first_of("+-") == 0;
  if (signedExponent)
    length += 1 + rest.substr(length + 1).take_while(llvm::isDigit).size();
  return length;
}

/// 0 if the line ends first.
size_t Lexer::stringLength() const {
  for (size_t i = 1; i < rest.size() && rest[i] != '\n'; ++i) {
    if (rest[i] == '"')
      return i + 1;
    i += rest[i] == '\\';
  }
  return 0;
}

Token Lexer::next() {
  skipSpaceAndComments();
  auto take = [&](Token::Kind kind, size_t length) {
    Token token{kind, rest.take_front(length), line};
    rest = rest.substr(length);
    return token;
  };
  if (rest.empty())
    return take(Token::End, 0);
  char first = rest[0];
  bool nameFollows = rest.size() > 1 && isNameCharacter(rest[1]);
  if (llvm::isDigit(first))
    return take(Token::Number, numberLength());
  if (isNameCharacter(first) || (first == '%' && nameFollows))
    return take(Token::Word, wordLength(/*withDots=*/true));
  if (first == '.' && nameFollows)
    return take(Token::Directive, wordLength(/*withDots=*/false));
  if (size_t length = first == '"' ? stringLength() : 0)
    return take(Token::String, length);
  bool isShift = rest.starts_with("<<") || rest.starts_with(">>");
  return take(Token::Punctuation, isShift ? 2 : 1);
}
