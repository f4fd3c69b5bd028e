//===- Ops.h - The ops of the dialect -------------------------------------===//

#ifndef TF_DIALECT_OPS_H
#define TF_DIALECT_OPS_H

#include "tf/Dialect/Types.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

#define GET_OP_CLASSES
#include "tf/Dialect/BufferOps.h.inc"
#define GET_OP_CLASSES
#include "tf/Dialect/ViewOps.h.inc"
#define GET_OP_CLASSES
#include "tf/Dialect/CopyOps.h.inc"

#endif // TF_DIALECT_OPS_H
