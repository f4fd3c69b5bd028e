//===- UniformCopies.cpp - Refusing copies that are not the whole block's -===//

#include "tf/Analysis/Surroundings.h"
#include "tf/Analysis/ValueAnalysis.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tf;

namespace {

LogicalResult refuse(Operation *op, StringRef relation, Operation *source) {
  InFlightDiagnostic error = op->emitOpError(relation);
  bool isThreadId = isa<gpu::ThreadIdOp, gpu::LaneIdOp, gpu::GlobalIdOp,
                        gpu::LaunchOp, NVVM::ThreadIdXOp, NVVM::ThreadIdYOp,
                        NVVM::ThreadIdZOp, NVVM::LaneIdOp>(source);
  error << (isThreadId ? " the thread's id"
                       : " something that may differ between threads")
        << ", but all threads of a block make a copy together; say which "
           "thread moves what in a shard layout. The difference comes from '"
        << source->getName() << "'";
  if (SourceLocation place = sourceLocationOf(source->getLoc()); place.line)
    error << " at line " << place.line;
  return error;
}

/// Whether the operand says where the copy's memory is, or how much is valid.
bool locatesMemory(OpOperand &operand, const CopyDescription &copy) {
  Value value = operand.get();
  for (const CopySide *side : {&copy.source, &copy.destination})
    if (value == side->value)
      return side->space != TileSpace::Register;
  return value.getType().isIndex();
}

LogicalResult verifyCopy(TransferOpInterface op, const ValueAnalysis &values) {
  if (Operation *source = values.divergenceAt(op))
    return refuse(op, "is under a branch or a loop that depends on", source);
  CopyDescription copy = op.describeTransfer();
  for (OpOperand &operand : op->getOpOperands()) {
    Operation *source = values.divergenceOf(operand);
    if (!source || !locatesMemory(operand, copy))
      continue;
    // The view at which a tile begins to differ is the place to mend.
    Operation *first = op;
    for (OpOperand *use = &operand; values.divergenceOf(*use);
         use = &first->getOpOperand(0)) {
      Operation *view = use->get().getDefiningOp();
      if (!isa_and_present<TileViewOpInterface, GlobalOp>(view))
        break;
      first = view;
    }
    return refuse(first, "depends on", source);
  }
  return success();
}

} // namespace

LogicalResult tf::verifyUniformCopies(Operation *root) {
  ValueAnalysis values(root);
  WalkResult walk = root->walk([&](TransferOpInterface op) {
    return WalkResult(verifyCopy(op, values));
  });
  return failure(walk.wasInterrupted());
}
