//===- Outlining.cpp - What upstream's kernel outlining leaves open -------===//

#include "tf/Dialect/Outlining.h"

#include "tf/Dialect/Dialect.h"
#include "tf/Dialect/Kernel.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;

bool tf::mayInheritAlignment(Value buffer) {
  auto argument = dyn_cast<BlockArgument>(buffer);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return false;
  auto kernel = dyn_cast<gpu::GPUFuncOp>(argument.getOwner()->getParentOp());
  if (!kernel || !kernel.isKernel() ||
      argument.getArgNumber() >= kernel.getNumArguments() ||
      argumentAttribute(buffer, TileFerryDialect::kAlignAttrName))
    return false;
  auto host = kernel->getParentOfType<ModuleOp>();
  return host && host->hasAttr(gpu::GPUDialect::getContainerModuleAttrName());
}
