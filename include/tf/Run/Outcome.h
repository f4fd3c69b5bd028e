//===- Outcome.h - What a run found, as text and as JSON ------------------===//

#ifndef TF_RUN_OUTCOME_H
#define TF_RUN_OUTCOME_H

#include "tf/Run/Run.h"

#include "llvm/Support/JSON.h"

namespace tf {

void printOutcome(llvm::raw_ostream &os, const RunOutcome &outcome,
                  const RunOptions &options);

/// docs/reference/tf-run.md lists the keys.
llvm::json::Object toJson(const RunOutcome &outcome, const RunOptions &options);

} // namespace tf

#endif // TF_RUN_OUTCOME_H
