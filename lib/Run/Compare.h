//===- Compare.h - Holding a launch's buffers to those of a reference -----===//

#ifndef TF_LIB_RUN_COMPARE_H
#define TF_LIB_RUN_COMPARE_H

#include "tf/Run/Arguments.h"

#include "llvm/ADT/SmallBitVector.h"

namespace tf {

/// Knows how far two right results of a kernel may differ.
class Comparison {
public:
  /// `forms` have the same arguments. What any of them may change is allowed.
  explicit Comparison(llvm::ArrayRef<mlir::gpu::GPUFuncOp> forms);

  /// Says how the first wrong buffer is wrong; empty if none is.
  std::string compare(const HostArguments &found,
                      const HostArguments &expected);

  /// Whether some compared element was right only to within rounding.
  bool allowedRounding() const { return usedTolerance; }

private:
  void addAtomic(mlir::gpu::GPUFuncOp kernel, mlir::Operation *op);
  std::string compare(const HostArgument &found, const HostArgument &expected,
                      double tolerance);

  /// A plain copy keeps every bit of a NaN, but other ops need not.
  bool allowsAnyNaN = false;
  /// The arguments that hold sums of atomics, which round in any order.
  llvm::SmallBitVector isAtomicSum;
  bool usedTolerance = false;
};

} // namespace tf

#endif // TF_LIB_RUN_COMPARE_H
