//===- Scalars.h - A kernel's index arithmetic, on the host ---------------===//

#ifndef TF_LIB_RUN_SCALARS_H
#define TF_LIB_RUN_SCALARS_H

#include "tf/Dialect/Ops.h"
#include "tf/Run/Arguments.h"

namespace tf {

/// The values of integers and indices. Each op is worked out by its own folder.
class Scalars {
public:
  Scalars(mlir::gpu::GPUFuncOp kernel, llvm::ArrayRef<HostArgument> arguments);

  /// Whether `op` is arithmetic on integers and indices alone.
  static bool isArithmetic(mlir::Operation *op);

  /// Fails if an operand has no value, or if the result is undefined.
  mlir::LogicalResult evaluate(mlir::Operation *op);

  bool has(mlir::Value value) const { return values.contains(value); }
  /// Requires has(value).
  int64_t operator[](mlir::Value value) const { return values.at(value); }
  void set(mlir::Value value, int64_t number) { values[value] = number; }

  /// The leaves of each of the tile's modes, with their run-time entries filled
  /// in. Requires values for those, and fails on one that breaks a promise.
  llvm::Expected<llvm::SmallVector<Leaves, 4>> modesOf(GlobalOp op) const;

private:
  /// Sign-extended.
  llvm::DenseMap<mlir::Value, int64_t> values;
};

} // namespace tf

#endif // TF_LIB_RUN_SCALARS_H
