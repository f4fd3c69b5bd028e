//===- ValueAnalysis.h - What is known of a kernel's values ---------------===//
//
// This is the one source of uniformity, ranges and trip counts in IR.
//
// A value is uniform if the threads of a block that compute it together all get
// the same result. An op is reached uniformly if all threads of the block run
// it equally often. The analysis is sound for kernels without data races: what
// it cannot prove to be uniform, it takes to diverge.
//
//===----------------------------------------------------------------------===//

#ifndef TF_ANALYSIS_VALUEANALYSIS_H
#define TF_ANALYSIS_VALUEANALYSIS_H

#include "tf/Dialect/Kernel.h"

#include "mlir/Interfaces/InferIntRangeInterface.h"

#include <memory>

namespace tf {

/// How often one block of a launch runs an op.
struct TripCount {
  /// The product of the static trip counts around the op, saturating.
  int64_t staticTrips = 1;
  /// Whether every block runs the op exactly that often.
  bool isComplete = true;

  /// The executions by all blocks, if the count is complete and the grid known.
  std::optional<int64_t> timesGrid(std::optional<LaunchExtents> grid) const;
};

/// Describes the IR under one op, for as long as that is unchanged. A call of a
/// function outside that op gives divergent results. Each part of the analysis
/// runs when it is first needed, so one thread at a time may ask.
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

  /// The bounds of a scalar integer, where MLIR can infer them from constants
  /// and from the launch's shape.
  std::optional<mlir::ConstantIntRanges> rangeOf(mlir::Value value) const;

  /// For an op that all threads of a block run together, such as a copy.
  TripCount tripCountOf(mlir::Operation *op) const;
  /// The trip count times the grid that the kernel states, if both are static.
  std::optional<int64_t> executionsPerLaunch(mlir::Operation *op) const;

private:
  struct Parts;
  std::unique_ptr<Parts> parts;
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
