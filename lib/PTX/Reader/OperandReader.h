//===- OperandReader.h - Reads operands and constant expressions ----------===//

#ifndef TF_LIB_PTX_READER_OPERANDREADER_H
#define TF_LIB_PTX_READER_OPERANDREADER_H

#include "Lexer.h"
#include "tf/PTX/Module.h"

namespace tf::ptx {

/// A cursor over tokens. The first failure is kept and ends the input, so that
/// callers need not test each step.
class OperandReader {
protected:
  explicit OperandReader(llvm::StringRef text)
      : lexer(text), token(lexer.next()) {}

  bool atEnd() const { return token.kind == Token::End; }
  Token take();
  bool consume(llvm::StringRef text);
  void expect(llvm::StringRef text);
  llvm::StringRef expectWord(llvm::StringRef what);
  /// A literal from 0 to `largest`.
  int64_t expectCount(llvm::StringRef what, int64_t largest);
  void fail(const llvm::Twine &message);
  void failExpecting(const llvm::Twine &what);
  /// Fails past kMaxNesting.
  bool checkNesting(int depth);

  Operand readOperand(int depth = 0);
  /// Operands between commas, and then `closer`.
  std::vector<Operand> readOperands(llvm::StringRef closer, int depth = 0);
  /// A constant, or a name plus a constant.
  Operand readExpression(int depth = 0, int lowestPrecedence = 1);

  Lexer lexer;
  Token token;
  /// In a call, parentheses make lists; elsewhere they group.
  bool inCall = false;
  std::string failure;
  int failureLine = 0;

private:
  Operand readNumber();
  Operand readUnary(int depth);
  Operand combine(llvm::StringRef op, Operand left, const Operand &right);
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_READER_OPERANDREADER_H
