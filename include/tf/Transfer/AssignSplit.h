//===- AssignSplit.h - Choosing which thread moves what -------------------===//

#ifndef TF_TRANSFER_ASSIGNSPLIT_H
#define TF_TRANSFER_ASSIGNSPLIT_H

#include "tf/Transfer/Transfer.h"

namespace tf {

/// The cheapest split found for a copy between two memories, over at most
/// `transfer.blockThreads` threads.
llvm::Expected<ShardLayout> assignSplit(const Transfer &transfer,
                                        const Target &target);

} // namespace tf

#endif // TF_TRANSFER_ASSIGNSPLIT_H
