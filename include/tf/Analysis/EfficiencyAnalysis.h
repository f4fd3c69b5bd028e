//===- EfficiencyAnalysis.h - The figures of every copy -------------------===//

#ifndef TF_ANALYSIS_EFFICIENCYANALYSIS_H
#define TF_ANALYSIS_EFFICIENCYANALYSIS_H

#include "tf/Analysis/TransferSet.h"
#include "tf/Dialect/Attributes.h"
#include "tf/Transfer/Analyze.h"

namespace tf {

/// It reads types and layouts only, never a tf.efficiency attribute.
class EfficiencyAnalysis {
public:
  /// Analyzes the copies under `root`, and reports those that are bad.
  static mlir::FailureOr<EfficiencyAnalysis> run(mlir::Operation *root,
                                                 llvm::StringRef targetSpelling,
                                                 AnalysisOptions options);

  llvm::ArrayRef<TransferSet::Copy> copies() const { return set.copies(); }
  /// All but the place, the names, the description and the trip counts.
  const TransferResult &resultOf(const TransferSet::Copy &copy) const {
    return groupResults[copy.group];
  }
  EfficiencyAttr attributeOf(const TransferSet::Copy &copy) const {
    return groupAttributes[copy.group];
  }

  /// The whole result, with one transfer for each of copies(). Fails if they
  /// have different targets.
  llvm::Expected<Result> toResult() const;

private:
  TransferSet set;
  std::string targetSpelling;
  mlir::Operation *root = nullptr;
  std::vector<TransferResult> groupResults;
  std::vector<EfficiencyAttr> groupAttributes;
};

EfficiencyAttr toAttribute(mlir::MLIRContext *context,
                           const Efficiency &efficiency, const Target &target);

} // namespace tf

#endif // TF_ANALYSIS_EFFICIENCYANALYSIS_H
