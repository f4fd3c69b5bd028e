//===- Types.h - The tile type --------------------------------------------===//

#ifndef TF_DIALECT_TYPES_H
#define TF_DIALECT_TYPES_H

#include "tf/Dialect/Attributes.h"

#include "mlir/IR/BuiltinTypes.h"

#define GET_TYPEDEF_CLASSES
#include "tf/Dialect/Types.h.inc"

namespace tf {

/// Fails unless tiles can have elements of this type.
llvm::Error verifyElementType(mlir::Type type);

/// The alignment of one element, which is a byte at least.
int64_t elementAlignBytes(mlir::Type elementType);

/// Fails unless this is a power of two, from one element up to a limit.
llvm::Error verifyAlignment(int64_t alignBytes, mlir::Type elementType);

} // namespace tf

#endif // TF_DIALECT_TYPES_H
