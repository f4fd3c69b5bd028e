//===- RequestedCopy.cpp - A planned kernel's request, as a kernel --------===//

#include "RequestedCopy.h"

#include "tf/Dialect/Ops.h"
#include "tf/Dialect/RequestedCopy.h"
#include "tf/Run/Evaluate.h"

#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace tf;

static SmallVector<Operation *, 1> opsMarked(gpu::GPUFuncOp kernel,
                                             StringRef mark) {
  SmallVector<Operation *, 1> marked;
  kernel.walk([&](Operation *op) {
    if (op->hasAttr(mark))
      marked.push_back(op);
  });
  return marked;
}

FailureOr<OwningOpRef<gpu::GPUFuncOp>>
tf::requestedCopyOf(gpu::GPUFuncOp kernel) {
  if (opsMarked(kernel, kRequestedSourceAttrName).empty() &&
      opsMarked(kernel, kRequestedDestinationAttrName).empty())
    return OwningOpRef<gpu::GPUFuncOp>();

  OwningOpRef<gpu::GPUFuncOp> request = kernel.clone();
  auto sources = opsMarked(*request, kRequestedSourceAttrName),
       destinations = opsMarked(*request, kRequestedDestinationAttrName);
  if (sources.size() != 1 || destinations.size() != 1 ||
      !request->getBody().hasOneBlock() ||
      sources[0]->getParentOp() != *request ||
      destinations[0]->getParentOp() != *request)
    return emitError(kernel.getLoc(), "a planned copy needs one ")
           << kRequestedSourceAttrName << " and one "
           << kRequestedDestinationAttrName << ", outside any loop or branch";

  request->removeKnownBlockSizeAttr();
  request->removeKnownGridSizeAttr();
  Block &body = request->front();
  OpBuilder builder = OpBuilder::atBlockTerminator(&body);
  auto copy = CopyOp::create(
      builder, destinations[0]->getLoc(), sources[0]->getResult(0),
      destinations[0]->getResult(0), /*split=*/ShardAttr(),
      /*via=*/StringAttr(), /*width=*/IntegerAttr(),
      destinations[0]->getAttrOfType<DenseI64ArrayAttr>(
          kRequestedDestinationAttrName),
      /*extents=*/ValueRange(), /*fill=*/TypedAttr(), /*rows=*/Value(),
      /*name=*/StringAttr());
  for (Operation *next = copy->getPrevNode(); next;)
    if (Operation *op = std::exchange(next, next->getPrevNode());
        op->use_empty())
      op->erase();
  if (failed(mlir::verify(copy)))
    return failure();
  if (!isKernelOfCopies(*request))
    return emitError(kernel.getLoc(),
                     "the host cannot work out where the tiles of the "
                     "requested copy lie");
  return request;
}
