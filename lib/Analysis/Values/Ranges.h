//===- Ranges.h - The ranges of a kernel's integers -----------------------===//

#ifndef TF_LIB_ANALYSIS_VALUES_RANGES_H
#define TF_LIB_ANALYSIS_VALUES_RANGES_H

#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace tf {

/// Ranges that follow from constants and from the launch's shape. A value that
/// a loop carries, or that a branch picks, may be anything.
class Ranges {
public:
  /// Infers the ranges of the op's results from those of the ops added so far.
  void add(mlir::Operation *op);
  /// Whether the range is one number, as that of `thread_id / 128` is in a
  /// block of 128 threads.
  bool isConstant(mlir::Value value) const;

private:
  llvm::DenseMap<mlir::Value, mlir::IntegerValueRange> ranges;
};

} // namespace tf

#endif // TF_LIB_ANALYSIS_VALUES_RANGES_H
