//===- ValueAnalysis.h - What is known of a kernel's values ---------------===//
//
// A value is uniform if the threads of a block that compute it together all get
// the same result. An op is reached uniformly if all threads of the block run
// it equally often. The analysis is sound for kernels without data races: what
// it cannot prove to be uniform, it takes to diverge.
//
//===----------------------------------------------------------------------===//

#ifndef TF_ANALYSIS_VALUEANALYSIS_H
#define TF_ANALYSIS_VALUEANALYSIS_H

#include "mlir/IR/Operation.h"

#include <memory>

namespace mlir {
class DataFlowSolver;
} // namespace mlir

namespace tf {

/// Describes the IR under one op, for as long as that is unchanged. A call of a
/// function outside that op gives divergent results.
class ValueAnalysis {
public:
  explicit ValueAnalysis(mlir::Operation *root);
  ~ValueAnalysis();

  /// Whether `value` is uniform, whatever arguments its function is given.
  bool isUniform(mlir::Value value) const;

  /// The op that may make this operand differ between threads, or null. Callers
  /// that are not under the root are trusted to pass uniform arguments.
  mlir::Operation *divergenceOf(mlir::OpOperand &operand) const;
  /// The op that may keep some threads from reaching `op`, or null.
  mlir::Operation *divergenceAt(mlir::Operation *op) const;

private:
  std::unique_ptr<mlir::DataFlowSolver> solver;
};

/// Whether the op's results follow from its operands alone, and not from memory
/// or from the thread that runs it.
bool isFunctionOfOperands(mlir::Operation *op);

/// Whether the op is an ordinary load, which gives all threads that read one
/// address the same value.
bool isPlainLoad(mlir::Operation *op);

/// Reports the first copy under `root` that some threads of a block may not
/// reach, or whose tiles or valid extents may differ between them.
mlir::LogicalResult verifyUniformCopies(mlir::Operation *root);

} // namespace tf

#endif // TF_ANALYSIS_VALUEANALYSIS_H
