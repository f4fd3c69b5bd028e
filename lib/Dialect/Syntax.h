//===- Syntax.h - Positions and lists, as ops write them ------------------===//

#ifndef TF_LIB_DIALECT_SYNTAX_H
#define TF_LIB_DIALECT_SYNTAX_H

#include "mlir/IR/OpImplementation.h"

namespace tf {

/// `4`, `%index`, `%index * 8` or `%index * 8 + 4`.
struct StartSyntax {
  std::optional<mlir::OpAsmParser::UnresolvedOperand> index;
  /// 0 where it is not written.
  int64_t step = 0;
  int64_t offset = 0;
};

mlir::ParseResult parseStart(mlir::OpAsmParser &parser, StartSyntax &start);

/// `index` may be null.
void printStart(mlir::OpAsmPrinter &printer, mlir::Value index, int64_t step,
                int64_t offset);

/// Parses `[1, 2]`, and with `allowWhole` also `[1, ?]`.
mlir::ParseResult parseList(mlir::OpAsmParser &parser,
                            mlir::DenseI64ArrayAttr &list,
                            bool allowWhole = false);

/// Prints a space first.
void printList(mlir::OpAsmPrinter &printer, llvm::ArrayRef<int64_t> values);

} // namespace tf

#endif // TF_LIB_DIALECT_SYNTAX_H
