//===- EfficiencyAnalysis.h - The figures of every copy -------------------===//

#ifndef TF_ANALYSIS_EFFICIENCYANALYSIS_H
#define TF_ANALYSIS_EFFICIENCYANALYSIS_H

#include "tf/Analysis/AccessSet.h"
#include "tf/Analysis/TransferSet.h"
#include "tf/Dialect/Attributes.h"
#include "tf/Transfer/Analyze.h"

namespace tf {

/// Finds the figures of all that moves bytes under one op. It reads types and
/// layouts only, never a tf.efficiency attribute.
class EfficiencyAnalysis {
public:
  /// A copy, or one of upstream's loads and stores.
  struct Entry {
    mlir::Operation *op;
    /// Entries of a group have the same result.
    size_t group;
    /// Its index in the access set. A copy has none.
    std::optional<size_t> access;
  };

  /// Analyzes what is under `root`, and reports the copies that are bad.
  /// `defaultBlock` is for kernels whose block the IR does not give.
  static mlir::FailureOr<EfficiencyAnalysis>
  run(mlir::Operation *root, llvm::StringRef targetSpelling,
      AnalysisOptions options,
      std::optional<LaunchExtents> defaultBlock = std::nullopt);

  /// The entries are in program order.
  llvm::ArrayRef<Entry> entries() const { return all; }
  /// The result has all but the place, the names, the description and the trip
  /// counts.
  const TransferResult &resultOf(const Entry &entry) const {
    return groups[entry.group].result;
  }
  const Target &targetOf(const Entry &entry) const {
    return *groups[entry.group].target;
  }
  EfficiencyAttr attributeOf(const Entry &entry) const {
    return groupAttributes[entry.group];
  }

  /// The whole result, with one transfer for each of entries(). Fails if they
  /// have different targets.
  llvm::Expected<Result> toResult() const;

private:
  mlir::LogicalResult addCopies(AnalysisOptions options);
  mlir::LogicalResult addAccesses(AnalysisOptions options,
                                  std::optional<LaunchExtents> defaultBlock);

  std::string targetSpelling;
  mlir::Operation *root = nullptr;
  std::vector<Entry> all;
  std::vector<AccessSet::Site> accesses;
  std::vector<AccessSet::Group> groups;
  std::vector<EfficiencyAttr> groupAttributes;
};

EfficiencyAttr toAttribute(mlir::MLIRContext *context,
                           const Efficiency &efficiency, const Target &target);

} // namespace tf

#endif // TF_ANALYSIS_EFFICIENCYANALYSIS_H
