//===- Emit.h - A copy as a kernel in the tf dialect ----------------------===//

#ifndef TF_EXPLAIN_EMIT_H
#define TF_EXPLAIN_EMIT_H

#include "tf/Explain/Copy.h"
#include "tf/Planner/Tuning.h"

namespace tf {

/// The text of a module with one kernel, whose only transfer is the copy.
/// Global sides and run-time entries are its arguments. Registers are filled
/// with a constant, or folded into one stored word so that their loads stay.
llvm::Expected<std::string> emitKernel(const Copy &copy, const Target &target,
                                       const Tuning &tuning = defaultTuning());

} // namespace tf

#endif // TF_EXPLAIN_EMIT_H
