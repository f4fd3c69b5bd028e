//===- KernelBuilder.h - From transfers and planned copies to ops ---------===//
//
// The inverse of transferOf: it makes the tile types and the copy op that a
// Transfer describes.
//
//===----------------------------------------------------------------------===//

#ifndef TF_KERNEL_KERNELBUILDER_H
#define TF_KERNEL_KERNELBUILDER_H

#include "tf/Dialect/Ops.h"
#include "tf/Transfer/Transfer.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace tf {

struct PlannedCopy;

class KernelBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// Inserts before `op`, which must be in a gpu.func, and at its location.
  explicit KernelBuilder(mlir::Operation *op);

  /// Names a value for the printer, unless it has a location in a user's file.
  mlir::Value named(const llvm::Twine &name, mlir::Value value);

  /// Each index constant is created once, at the start of the kernel.
  mlir::Value constant(int64_t number);
  template <typename BinaryOp>
  mlir::Value apply(mlir::Value left, int64_t right) {
    return BinaryOp::create(*this, left, constant(right));
  }

  TileType tileType(llvm::ArrayRef<int64_t> shape, const Operand &operand,
                    mlir::Type elementType);

  /// Creates the op for `copy`, of which at least one side is in memory. For a
  /// load, `destination` is null and the result has the type `loaded`.
  /// `extents` has one value for each run-time entry of `copy.valid`.
  mlir::Operation *createTransfer(const Transfer &copy, mlir::Value source,
                                  mlir::Value destination, TileType loaded = {},
                                  mlir::ValueRange extents = {});

  void setLaunchShape(int threads, int64_t blocks);

protected:
  mlir::gpu::GPUFuncOp kernel;

private:
  llvm::DenseMap<int64_t, mlir::Value> constants;
};

/// Marks two tiles as the sides of the copy that their kernel stands for (see
/// RequestedCopy.h). `valid` is empty if all of them is to be copied.
void markAsRequested(mlir::Value source, mlir::Value destination,
                     llvm::ArrayRef<int64_t> valid = {});

/// Replaces a copy between two whole tensors with the ops of its plan, and
/// gives its kernel the plan's launch shape. The arith and scf dialects must be
/// loaded.
void replaceWithPlan(CopyOp copy, const PlannedCopy &plan);

} // namespace tf

#endif // TF_KERNEL_KERNELBUILDER_H
