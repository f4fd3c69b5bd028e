//===- Ranges.h - The ranges of a kernel's integers -----------------------===//
//
// The rules for each op are MLIR's, through InferIntRangeInterface. They are
// applied in one walk, because MLIR's IntegerRangeAnalysis would run the dead
// code and constant analyses too, and a report should cost no more than
// parsing.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_ANALYSIS_VALUES_RANGES_H
#define TF_LIB_ANALYSIS_VALUES_RANGES_H

#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace tf {

/// Ranges that follow from constants and from the launch's shape. A value that
/// a loop carries, or that a branch picks, may be anything.
class Ranges {
public:
  explicit Ranges(mlir::Operation *root);

  std::optional<mlir::ConstantIntRanges> lookup(mlir::Value value) const;
  /// Whether the range is one number, as that of `thread_id / 128` is in a
  /// block of 128 threads.
  bool isConstant(mlir::Value value) const;

private:
  /// Infers the ranges of the op's results from those of the ops before it.
  void add(mlir::Operation *op);

  llvm::DenseMap<mlir::Value, mlir::IntegerValueRange> ranges;
};

} // namespace tf

#endif // TF_LIB_ANALYSIS_VALUES_RANGES_H
