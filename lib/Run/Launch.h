//===- Launch.h - One launch, on the GPU or the CPU -----------------------===//

#ifndef TF_LIB_RUN_LAUNCH_H
#define TF_LIB_RUN_LAUNCH_H

#include "tf/Run/Run.h"

namespace tf {

/// Fails, with the error that the runtime would give, on an argument that
/// breaks a promise.
llvm::Error checkArguments(const HostArguments &arguments);

/// Runs `kernel` on `arguments`, in place. Fails if it cannot be launched.
llvm::Expected<Observation> launch(const CompiledKernel &kernel,
                                   HostArguments &arguments,
                                   const RunOptions &options);

} // namespace tf

#endif // TF_LIB_RUN_LAUNCH_H
