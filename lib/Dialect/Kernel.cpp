//===- Kernel.cpp - What a kernel states about its launch -----------------===//

#include "tf/Dialect/Kernel.h"

#include "tf/Support/Error.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace tf;

int64_t LaunchExtents::count() const {
  uint64_t product = 1;
  for (uint64_t extent : extents)
    product = llvm::SaturatingMultiply(product, extent);
  return std::min<uint64_t>(product, INT64_MAX);
}

Operation *tf::kernelOf(Operation *op) {
  while (op && !isa<gpu::LaunchOp, FunctionOpInterface>(op))
    op = op->getParentOp();
  return op;
}

static std::optional<LaunchExtents> constantExtents(gpu::KernelDim3 values) {
  std::optional<int64_t> x = getConstantIntValue(values.x),
                         y = getConstantIntValue(values.y),
                         z = getConstantIntValue(values.z);
  if (!x || !y || !z)
    return std::nullopt;
  return LaunchExtents{{*x, *y, *z}};
}

/// gpu.func has the attribute as its own, and other functions borrow it.
static std::optional<LaunchExtents> statedExtents(Operation *function,
                                                  StringRef borrowedName) {
  if (!function)
    return std::nullopt;
  StringRef name = isa<gpu::GPUFuncOp>(function)
                       ? borrowedName.split('.').second
                       : borrowedName;
  auto stated = function->getAttrOfType<DenseI32ArrayAttr>(name);
  if (!stated || stated.size() != 3)
    return std::nullopt;
  return LaunchExtents{{stated[0], stated[1], stated[2]}};
}

std::optional<LaunchExtents> tf::blockSizeOf(Operation *op) {
  Operation *kernel = kernelOf(op);
  if (auto launch = dyn_cast_if_present<gpu::LaunchOp>(kernel))
    return constantExtents(launch.getBlockSizeOperandValues());
  return statedExtents(kernel, "gpu.known_block_size");
}

std::optional<LaunchExtents> tf::gridSizeOf(Operation *op) {
  Operation *kernel = kernelOf(op);
  if (auto launch = dyn_cast_if_present<gpu::LaunchOp>(kernel))
    return constantExtents(launch.getGridSizeOperandValues());
  return statedExtents(kernel, "gpu.known_grid_size");
}

SmallVector<StringRef, 1> tf::declaredChipsOf(Operation *op) {
  auto module = dyn_cast<gpu::GPUModuleOp>(op);
  if (!module)
    module = op->getParentOfType<gpu::GPUModuleOp>();
  SmallVector<StringRef, 1> chips;
  if (!module || !module.getTargetsAttr())
    return chips;
  for (Attribute attribute : module.getTargetsAttr())
    if (auto target = dyn_cast<NVVM::NVVMTargetAttr>(attribute))
      if (!llvm::is_contained(chips, target.getChip()))
        chips.push_back(target.getChip());
  return chips;
}

Attribute tf::argumentAttribute(Value value, StringRef name) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return {};
  auto function =
      dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  if (!function || argument.getArgNumber() >= function.getNumArguments())
    return {};
  return function.getArgAttr(argument.getArgNumber(), name);
}

int64_t tf::promisedAlignBytes(Value buffer) {
  if (auto bytes = dyn_cast_if_present<IntegerAttr>(
          argumentAttribute(buffer, TileFerryDialect::kAlignAttrName)))
    return bytes.getValue().getSExtValue();
  return elementAlignBytes(cast<MemRefType>(buffer.getType()).getElementType());
}

static int64_t bytesOf(int64_t elements, int elementBits) {
  return llvm::divideCeil(elements * elementBits, 8);
}

static int64_t slotAlignBytes(const SharedPlacement::Slot &slot) {
  TileType type = AllocSharedOp(slot.allocation).getType();
  return std::max(
      type.getAlignBytes(),
      bytesOf(type.getMemoryLayout().swizzle.period(), type.getElementBits()));
}

static uint64_t attributionBytes(Operation *kernel) {
  auto function = dyn_cast<gpu::GPUFuncOp>(kernel);
  if (!function)
    return 0;
  uint64_t total = 0;
  for (BlockArgument attribution : function.getWorkgroupAttributions()) {
    auto type = dyn_cast<MemRefType>(attribution.getType());
    if (type && type.hasStaticShape() && type.getElementType().isIntOrFloat())
      total = llvm::SaturatingMultiplyAdd<uint64_t>(
          type.getNumElements(), elementAlignBytes(type.getElementType()),
          total);
  }
  return total;
}

llvm::Expected<SharedPlacement> tf::placeSharedMemory(Operation *kernel,
                                                      const Target &target,
                                                      int64_t workspaceBytes) {
  SharedPlacement placement;
  Region &body = kernel->getRegion(0);
  if (body.empty())
    return placement;
  for (AllocSharedOp allocation : body.front().getOps<AllocSharedOp>()) {
    TileType type = allocation.getType();
    int64_t elements = type.getMemoryLayout().offsetRange().second + 1;
    placement.slots.push_back(
        {allocation, 0, bytesOf(elements, type.getElementBits())});
  }

  auto order = llvm::to_vector(llvm::make_pointer_range(placement.slots));
  llvm::sort(order, [](const auto *first, const auto *second) {
    return std::pair(-slotAlignBytes(*first), first) <
           std::pair(-slotAlignBytes(*second), second);
  });
  uint64_t limitBytes = target.sharedBytesPerBlock.value;
  for (SharedPlacement::Slot *slot : order) {
    int64_t alignBytes = slotAlignBytes(*slot);
    if (uint64_t(alignBytes) > limitBytes)
      return makeError("a shared tile must be aligned to {0} B, but a block "
                       "has only {1} B of shared memory on {2}",
                       alignBytes, limitBytes, target.name);
    slot->offsetBytes = llvm::alignTo(placement.totalBytes, alignBytes);
    // The clamp is far above every limit, and keeps the sum from wrapping.
    placement.totalBytes =
        std::min(slot->offsetBytes + slot->sizeBytes, kMaxOffset << 4);
    placement.alignBytes = std::max(placement.alignBytes, alignBytes);
  }
  if (workspaceBytes) {
    int64_t alignBytes = target.wavefrontBytes();
    placement.workspaceOffsetBytes =
        llvm::alignTo(placement.totalBytes, alignBytes);
    placement.totalBytes = placement.workspaceOffsetBytes + workspaceBytes;
    placement.alignBytes = std::max(placement.alignBytes, alignBytes);
  }
  uint64_t neededBytes = llvm::SaturatingAdd<uint64_t>(
      placement.totalBytes, attributionBytes(kernel));
  if (neededBytes > limitBytes)
    return makeError("the kernel needs {0} B of shared memory, but a block has "
                     "at most {1} B on {2}",
                     neededBytes, limitBytes, target.name);
  return placement;
}
