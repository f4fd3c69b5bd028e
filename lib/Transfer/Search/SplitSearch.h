//===- SplitSearch.h - The cheapest split, and the bound that it chases ---===//

#ifndef TF_LIB_TRANSFER_SEARCH_SPLITSEARCH_H
#define TF_LIB_TRANSFER_SEARCH_SPLITSEARCH_H

#include "Figures/PlanFigures.h"

namespace tf {

struct FoundSplit {
  ShardLayout split;
  Plan plan;
  /// Over all splits; it may be loose until tightenBound.
  Figures bound;
  bool attainsBound = false;
};

/// Requires a verified copy between two memories.
llvm::Expected<FoundSplit> searchSplits(const Transfer &transfer,
                                        const Target &target);

void tightenBound(FoundSplit &found, const Transfer &transfer,
                  const Target &target);

} // namespace tf

#endif // TF_LIB_TRANSFER_SEARCH_SPLITSEARCH_H
