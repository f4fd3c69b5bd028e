//===- LaunchCopy.h - One cached kernel for one strided copy --------------===//

#ifndef TF_LIB_TENSORCOPY_LAUNCHCOPY_H
#define TF_LIB_TENSORCOPY_LAUNCHCOPY_H

#include "tf/TensorCopy/TensorCopy.h"

namespace tf {

/// The tensors must have one shape, share no memory, and have types that
/// nameOf knows.
llvm::Error launchCopy(const DeviceTensor &destination,
                       const DeviceTensor &source, void *stream,
                       runtime::KernelCache &cache);

} // namespace tf

#endif // TF_LIB_TENSORCOPY_LAUNCHCOPY_H
