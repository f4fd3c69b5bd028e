//===- Barriers.h - The barriers that a new split needs -------------------===//
//
// A thread may read what it wrote itself, with no barrier between. Once a copy
// deals its elements to other threads, that is a race.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_TRANSFORMS_BARRIERS_H
#define TF_LIB_TRANSFORMS_BARRIERS_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/SetVector.h"

namespace tf {

/// The copies that need a barrier before them once `copies` all take one new
/// split. Nothing if their memory is reached in ways that cannot be followed.
std::optional<llvm::SetVector<mlir::Operation *>>
barriersForNewSplit(const llvm::SetVector<mlir::Operation *> &copies);

} // namespace tf

#endif // TF_LIB_TRANSFORMS_BARRIERS_H
