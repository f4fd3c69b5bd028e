//===- AccessSet.h - The figures of upstream's loads and stores -----------===//

#ifndef TF_ANALYSIS_ACCESSSET_H
#define TF_ANALYSIS_ACCESSSET_H

#include "tf/Dialect/Kernel.h"
#include "tf/Model/Result.h"

#include "mlir/IR/Operation.h"

namespace tf {

/// The ops in GPU code that may move bytes, except those with a
/// TransferOpInterface. docs/reference/upstream.md has the rules.
struct AccessSet {
  /// One op, and how often it runs.
  struct Site {
    mlir::Operation *op;
    /// The index of its result in `groups`.
    size_t group;
    /// The buffers that the op reads and writes. Either may be null.
    mlir::Value read, written;
    int64_t staticTrips = 1;
    std::optional<int64_t> executionsPerLaunch;
  };
  struct Group {
    const Target *target;
    /// It has all but the place, the names, the description and the trip
    /// counts.
    TransferResult result;
  };

  /// The sites are in program order.
  std::vector<Site> accesses;
  std::vector<Group> groups;

  /// Reports a bad target. What cannot be analyzed is Uncosted, not an error.
  /// `defaultBlock` is for kernels whose block the IR does not give.
  static mlir::FailureOr<AccessSet>
  analyze(mlir::Operation *root, llvm::StringRef targetSpelling,
          bool withCauses, std::optional<LaunchExtents> defaultBlock);
};

} // namespace tf

#endif // TF_ANALYSIS_ACCESSSET_H
