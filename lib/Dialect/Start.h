//===- Start.h - The syntax of a position ---------------------------------===//

#ifndef TF_LIB_DIALECT_START_H
#define TF_LIB_DIALECT_START_H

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

} // namespace tf

#endif // TF_LIB_DIALECT_START_H
