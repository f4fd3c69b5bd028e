//===- Lexer.h - The tokens of PTX ----------------------------------------===//

#ifndef TF_LIB_PTX_READER_LEXER_H
#define TF_LIB_PTX_READER_LEXER_H

#include "llvm/ADT/StringRef.h"

namespace tf::ptx {

struct Token {
  enum Kind : uint8_t {
    End,
    /// A name or an opcode, dots included: `%tid.x`, `ld.shared::cta.b32`.
    Word,
    /// One dotted word: `.align`.
    Directive,
    Number,
    /// With its quotes.
    String,
    Punctuation
  };
  Kind kind = End;
  llvm::StringRef text;
  int line = 1;
};

class Lexer {
public:
  explicit Lexer(llvm::StringRef text);
  Token next();

private:
  void skipSpaceAndComments();
  size_t wordLength(bool withDots) const;
  size_t numberLength() const;
  size_t stringLength() const;

  llvm::StringRef rest;
  int line = 1;
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_READER_LEXER_H
