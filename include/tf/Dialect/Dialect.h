//===- Dialect.h - The tf dialect -----------------------------------------===//

#ifndef TF_DIALECT_DIALECT_H
#define TF_DIALECT_DIALECT_H

#include "mlir/IR/Dialect.h"

#include "tf/Dialect/Dialect.h.inc"

#endif // TF_DIALECT_DIALECT_H
