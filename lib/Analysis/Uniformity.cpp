//===- Uniformity.cpp - Copies are the whole block's ----------------------===//

#include "Uniformity.h"

#include "tf/Dialect/Ops.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace tf;

static bool steersCopy(Operation *user) {
  if (isa<scf::IfOp>(user))
    return user
        ->walk([](TransferOpInterface) { return WalkResult::interrupt(); })
        .wasInterrupted();
  return isa<GlobalOp, TileViewOpInterface, CopyOp, AsyncCopyOp, LoadOp,
             StoreOp>(user);
}

LogicalResult tf::verifyUniformCopies(Operation *root) {
  llvm::SetVector<Value> varying;
  root->walk([&](Operation *op) {
    if (isa<gpu::ThreadIdOp, gpu::LaneIdOp, gpu::GlobalIdOp>(op))
      varying.insert(op->getResult(0));
  });
  for (size_t next = 0; next < varying.size(); ++next) {
    for (Operation *user : varying[next].getUsers()) {
      if (steersCopy(user))
        return user->emitOpError(
            "depends on the thread's id, but all threads of a block make a "
            "copy "
            "together; say which thread moves what in a shard layout");
      if (!user->getNumRegions() && isPure(user))
        for (Value result : user->getResults())
          if (result.getType().isIntOrIndex())
            varying.insert(result);
    }
  }
  return success();
}
