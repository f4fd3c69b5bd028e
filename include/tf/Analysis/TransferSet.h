//===- TransferSet.h - The copies under an op, equal ones grouped ---------===//

#ifndef TF_ANALYSIS_TRANSFERSET_H
#define TF_ANALYSIS_TRANSFERSET_H

#include "tf/Dialect/Interfaces.h"
#include "tf/Transfer/Transfer.h"

namespace tf {

/// Lets work that depends on the transfer alone be done once for equal copies,
/// and in parallel for different ones.
class TransferSet {
public:
  /// One copy op.
  struct Site {
    TransferOpInterface op;
    const Target *target;
    /// It is below groupCount(). Copies of a group have equal transfers and
    /// targets.
    size_t group;
  };

  /// The copies under `root` that `wanted` accepts, each for targetOf(copy,
  /// `targetSpelling`). Reports a bad target, and a kernel whose shared memory
  /// does not fit its target.
  static mlir::FailureOr<TransferSet>
  collect(mlir::Operation *root, llvm::StringRef targetSpelling,
          llvm::function_ref<bool(const CopyDescription &)> wanted = nullptr);

  /// All that transferOf reads of `op`, and the target. Copies with the same
  /// key form a group.
  static std::string groupKey(mlir::Operation *op, const CopyDescription &copy,
                              const Target &target);

  /// The copies are in program order.
  llvm::ArrayRef<Site> copies() const { return all; }
  size_t groupCount() const { return firstOfGroup.size(); }

  /// Calls `work` once for each group, from any thread. Reports its errors in
  /// program order, at each copy of the group.
  mlir::LogicalResult
  forEachGroup(llvm::function_ref<llvm::Error(size_t group, const Transfer &,
                                              const Target &)>
                   work) const;

private:
  std::vector<Site> all;
  std::vector<size_t> firstOfGroup;
};

} // namespace tf

#endif // TF_ANALYSIS_TRANSFERSET_H
