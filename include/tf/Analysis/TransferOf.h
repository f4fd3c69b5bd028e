//===- TransferOf.h - From a copy op to a Transfer ------------------------===//

#ifndef TF_ANALYSIS_TRANSFEROF_H
#define TF_ANALYSIS_TRANSFEROF_H

#include "tf/Dialect/Interfaces.h"
#include "tf/Transfer/Transfer.h"

namespace tf {

/// The transfer that `op` makes. A kernel that states no block size is taken to
/// have the threads of the copy's shard layout; with an open split it has
/// `unstatedThreads`, and with none of those that fails.
llvm::Expected<Transfer> transferOf(TransferOpInterface op,
                                    int unstatedThreads = 0);

} // namespace tf

#endif // TF_ANALYSIS_TRANSFEROF_H
