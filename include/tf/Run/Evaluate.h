//===- Evaluate.h - A kernel of copies, run on the host -------------------===//

#ifndef TF_RUN_EVALUATE_H
#define TF_RUN_EVALUATE_H

#include "tf/Run/Arguments.h"

namespace tf {

/// Whether `kernel` has nothing but tiles, views, copies and their waits, in
/// scf.for and scf.if, with index arithmetic that all of a block's threads
/// share.
bool isKernelOfCopies(mlir::gpu::GPUFuncOp kernel);

/// Gives the buffers what a launch must leave in them, one element at a time
/// and with no plan. Returns how many elements went to global memory. A copy
/// that leaves its buffer is an error, which has been emitted.
mlir::FailureOr<int64_t> evaluateCopies(mlir::gpu::GPUFuncOp kernel,
                                        const runtime::Signature &launch,
                                        HostArguments &arguments);

} // namespace tf

#endif // TF_RUN_EVALUATE_H
