//===- Surroundings.cpp - What the IR around a copy says about it ---------===//

#include "tf/Analysis/Surroundings.h"

#include "tf/Support/Error.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace tf;

llvm::Expected<const Target &> tf::targetOf(Operation *op, StringRef spelling) {
  if (!spelling.empty())
    return lookupTarget(spelling);
  SmallVector<StringRef, 1> chips = declaredChipsOf(op);
  if (chips.empty()) {
    auto module = isa<gpu::GPUModuleOp>(op)
                      ? cast<gpu::GPUModuleOp>(op)
                      : op->getParentOfType<gpu::GPUModuleOp>();
    if (!module || !module.getTargetsAttr())
      return defaultTarget();
    return makeError("the module's target is {0}, but only NVIDIA GPUs "
                     "(#nvvm.target) are modelled",
                     module.getTargetsAttr()[0]);
  }
  if (chips.size() > 1)
    return makeError("the module has the targets {0}; pick one with target=",
                     llvm::join(chips, ", "));
  return lookupTarget(chips.front());
}

StringRef tf::kernelNameOf(Operation *op) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  return function ? function.getName() : "";
}

SourceLocation tf::sourceLocationOf(Location location) {
  auto position = dyn_cast<FileLineColRange>(location);
  if (!position)
    position = location->findInstanceOf<FileLineColRange>();
  if (!position)
    return {};
  return {position.getFilename().str(), int(position.getStartLine()),
          int(position.getStartColumn())};
}

Value tf::bufferOf(Value value) {
  // A graph region may hold a cycle of views.
  llvm::SmallPtrSet<Operation *, 8> seen;
  while (auto view = value.getDefiningOp<ViewLikeOpInterface>()) {
    if (!seen.insert(view).second)
      break;
    value = view.getViewSource();
  }
  return value;
}

static std::string nameOfArgument(BlockArgument argument) {
  Operation *owner = argument.getOwner()->getParentOp();
  ArrayRef<BlockArgument> attributions;
  if (auto function = dyn_cast<gpu::GPUFuncOp>(owner))
    attributions = function.getWorkgroupAttributions();
  else if (auto launch = dyn_cast<gpu::LaunchOp>(owner))
    attributions = launch.getWorkgroupAttributions();
  if (const auto *found = llvm::find(attributions, argument);
      found != attributions.end())
    return "workgroup" + std::to_string(found - attributions.begin());
  return isa<FunctionOpInterface>(owner)
             ? "arg" + std::to_string(argument.getArgNumber())
             : "";
}

std::string BufferNames::nameOf(Value tile) {
  if (!tile)
    return "";
  Value buffer = bufferOf(tile);
  if (auto name = dyn_cast_if_present<StringAttr>(
          argumentAttribute(buffer, TileFerryDialect::kNameAttrName)))
    return name.str();
  if (auto argument = dyn_cast<BlockArgument>(buffer))
    return nameOfArgument(argument);
  if (auto global = buffer.getDefiningOp<memref::GetGlobalOp>())
    return global.getName().str();
  auto allocation = buffer.getDefiningOp<AllocSharedOp>();
  if (!allocation)
    return "";
  if (std::optional<StringRef> name = allocation.getName())
    return name->str();
  if (!allocationNumbers.contains(allocation)) {
    int number = 0;
    for (AllocSharedOp each : allocation->getBlock()->getOps<AllocSharedOp>())
      allocationNumbers[each] = number++;
  }
  return "shared" + std::to_string(allocationNumbers[allocation]);
}
