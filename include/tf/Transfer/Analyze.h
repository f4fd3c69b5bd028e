//===- Analyze.h - From a transfer to its figures -------------------------===//

#ifndef TF_TRANSFER_ANALYZE_H
#define TF_TRANSFER_ANALYZE_H

#include "tf/Model/Result.h"
#include "tf/Transfer/Transfer.h"

namespace tf {

struct AnalysisOptions {
  /// Fill `causes` and `samples`.
  bool causes = true;
  /// Fill `picture`.
  bool picture = false;
  /// Someone else will compile the copy: fill `choiceLeftToUs` and
  /// `alternatives`.
  bool alternatives = false;
  /// Decide `contiguousAndConflictFree`, which may take a walk over the tile.
  bool verdict = true;
};

/// Fills the instruction, the efficiency and what `options` asks for. The
/// caller knows the rest: place, names, description and trip counts. Fails on a
/// bad transfer, and on a pinned instruction or width that breaks a rule.
llvm::Expected<TransferResult> analyzeTransfer(const Transfer &transfer,
                                               const Target &target,
                                               AnalysisOptions options = {});

} // namespace tf

#endif // TF_TRANSFER_ANALYZE_H
