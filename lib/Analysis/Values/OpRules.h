//===- OpRules.h - How each kind of op treats the threads of a block ------===//

#ifndef TF_LIB_ANALYSIS_VALUES_OPRULES_H
#define TF_LIB_ANALYSIS_VALUES_OPRULES_H

#include "mlir/IR/Operation.h"

namespace tf {

/// What must be uniform for the result of an op to be uniform.
struct UniformityRule {
  /// The result may differ between threads in any case.
  bool diverges = false;
  /// The operands that must be uniform.
  llvm::SmallVector<mlir::OpOperand *, 4> operands;
  /// The op must also be reached uniformly, because its result depends on when
  /// it runs or on which threads run it.
  bool needsUniformControl = false;
};

/// The op of `result` must be no call and no control flow. An op that is not
/// known diverges.
UniformityRule uniformityRuleOf(mlir::OpResult result);

/// Whether each thread runs the op's regions for itself, as only the operands
/// of the op and of its terminators direct.
bool isSequentialControlFlow(mlir::Operation *op);

/// Whether `value` is an allocation of which each thread has its own.
bool isPrivateBuffer(mlir::Value value);

/// The buffer that an ordinary store writes, or null for any other op.
mlir::Value storedBufferOf(mlir::Operation *op);

} // namespace tf

#endif // TF_LIB_ANALYSIS_VALUES_OPRULES_H
