//===- Uniformity.h - Divergence through data and control flow ------------===//

#ifndef TF_LIB_ANALYSIS_VALUES_UNIFORMITY_H
#define TF_LIB_ANALYSIS_VALUES_UNIFORMITY_H

#include "Ranges.h"

#include "mlir/Analysis/DataFlowFramework.h"

namespace tf {

/// The solved dataflow analysis. ValueAnalysis states what the queries mean.
class Uniformity {
public:
  Uniformity(mlir::Operation *root, const Ranges &ranges);

  bool isUniform(mlir::Value value) const;
  mlir::Operation *divergenceOf(mlir::OpOperand &operand) const;
  mlir::Operation *divergenceAt(mlir::Operation *op);

private:
  mlir::DataFlowSolver solver;
};

} // namespace tf

#endif // TF_LIB_ANALYSIS_VALUES_UNIFORMITY_H
