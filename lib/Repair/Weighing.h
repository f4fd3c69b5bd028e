//===- Weighing.h - Whether a change is worth making ----------------------===//

#ifndef TF_LIB_REPAIR_WEIGHING_H
#define TF_LIB_REPAIR_WEIGHING_H

#include "tf/Repair/Changes.h"
#include "tf/Transfer/Plan.h"

namespace tf {

/// What some copies cost in each case that may come about when they run.
struct CopyCost {
  /// With run-time values at their best, at their worst, and at their best
  /// while L1 serves whatever a load fetches again.
  double best = 0, worst = 0, cached = 0;
  double wastedBytes = 0;
  /// An exchange, or a barrier, can cost more than is counted.
  int exchanges = 0;
  int asynchronousCopies = 0;
  /// Summed over the requests.
  double storedLines = 0;

  CopyCost &operator+=(const CopyCost &other);
  CopyCost operator*(int64_t times) const;
  double mean() const { return (best + worst) / 2; }
  /// Whether this is surely better than `before`, and by enough.
  bool improvesOn(const CopyCost &before) const;
};

/// Of one execution, with an open split closed as the lowering would. Nothing
/// if the copy is not legal.
std::optional<CopyCost> weigh(const Transfer &transfer, const Target &target);

/// The figures alone; nothing if the copy is not legal.
std::optional<TransferResult> analyzeQuickly(const Transfer &transfer,
                                             const Target &target);

inline bool picksRows(const Transfer &transfer) {
  return transfer.source.hasPickedRows || transfer.destination.hasPickedRows;
}

/// Whether the copy has a split, which any other over its threads may replace.
inline bool canResplit(const Transfer &transfer) {
  return transfer.split && transfer.split->blocks() == 1 &&
         !picksRows(transfer);
}

/// Keeps the best of some changes to the same copies.
class BestChange {
public:
  BestChange(const CopyProgram &program, llvm::ArrayRef<size_t> copies);

  /// Whether the copies waste nothing as they are.
  bool isClean() const { return !before || !before->wastedBytes; }
  /// Whether they would after the best change so far.
  bool isSolved() const { return least && !least->wastedBytes; }
  /// Returns whether `change` is the best so far.
  bool offer(Change change);
  std::optional<Change> take() { return std::exchange(winner, {}); }

private:
  const CopyProgram &program;
  std::optional<CopyCost> before, least;
  std::optional<Change> winner;
};

} // namespace tf

#endif // TF_LIB_REPAIR_WEIGHING_H
