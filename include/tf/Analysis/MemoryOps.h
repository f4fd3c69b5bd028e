//===- MemoryOps.h - Which ops of any dialect touch which memory ----------===//

#ifndef TF_ANALYSIS_MEMORYOPS_H
#define TF_ANALYSIS_MEMORYOPS_H

#include "mlir/IR/Operation.h"

namespace tf {

enum class MemorySpace : uint8_t { Global, Shared, Private, Constant, Unknown };

/// The memory that a memref or an LLVM pointer points into. A memref that names
/// no space is global, unless it is a view of a memref.alloca.
MemorySpace memorySpaceOf(mlir::Value address);

/// Whether `op` itself may read or write data in memory. Barriers, fences and
/// waits do not, nor does an op only because its regions or its callee's body
/// do. An op that says nothing of its effects may.
bool movesBytes(mlir::Operation *op);

} // namespace tf

#endif // TF_ANALYSIS_MEMORYOPS_H
