//===- TransferSet.cpp - The copies under an op, equal ones grouped -------===//

#include "tf/Analysis/TransferSet.h"

#include "tf/Analysis/Surroundings.h"
#include "tf/Analysis/TransferOf.h"
#include "tf/Analysis/ValueAnalysis.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Target/LaunchRules.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace tf;

// Types and attributes are unique in their context, so their addresses stand
// for them.
std::string TransferSet::groupKey(Operation *op, const CopyDescription &copy,
                                  const Target &target) {
  std::optional<LaunchExtents> block = blockSizeOf(op);
  SmallVector<int64_t, 24> words = {
      intptr_t(&target),         block ? block->count() : -1,
      copy.asynchronous,         intptr_t(copy.split.getAsOpaquePointer()),
      copy.widthBytes,           int64_t(copy.shape.size()),
      int64_t(copy.valid.size())};
  words.append({copy.fillsWithZero, copy.picksRows});
  for (const CopySide &side : {copy.source, copy.destination})
    words.append({int64_t(side.space), side.alignBytes,
                  intptr_t(side.elementType.getAsOpaquePointer()),
                  intptr_t(side.layout.getAsOpaquePointer())});
  llvm::append_range(words, copy.shape);
  llvm::append_range(words, copy.valid);
  return (StringRef(reinterpret_cast<const char *>(words.data()),
                    words.size_in_bytes()) +
          copy.via)
      .str();
}

static llvm::Error verifyLaunch(Operation *kernel, const Target &target) {
  if (std::optional<LaunchExtents> block = blockSizeOf(kernel))
    if (llvm::Error error = verifyBlockShape(block->extents, target))
      return error;
  if (std::optional<LaunchExtents> grid = gridSizeOf(kernel))
    if (llvm::Error error = verifyGridShape(grid->extents))
      return error;
  return placeSharedMemory(kernel, target).takeError();
}

/// The target of `op`; null, and reported, if it or the kernel is bad.
static const Target *checkedTarget(Operation *op, StringRef spelling) {
  llvm::Expected<const Target &> target = targetOf(op, spelling);
  if (!target) {
    emitError(op->getLoc(), llvm::toString(target.takeError()));
    return nullptr;
  }
  Operation *kernel = kernelOf(op);
  if (kernel && failed(diagnose(kernel, verifyLaunch(kernel, *target))))
    return nullptr;
  return &*target;
}

FailureOr<TransferSet>
TransferSet::collect(Operation *root, StringRef targetSpelling,
                     function_ref<bool(const CopyDescription &)> wanted) {
  // An unknown target is an error even where no copy would use it.
  auto checkModule = [&](gpu::GPUModuleOp module) {
    return checkedTarget(module, targetSpelling) ? WalkResult::skip()
                                                 : WalkResult::interrupt();
  };
  if (!checkedTarget(root, targetSpelling) ||
      root->walk<WalkOrder::PreOrder>(checkModule).wasInterrupted())
    return failure();

  TransferSet set;
  llvm::StringMap<size_t> groups;
  DenseMap<Operation *, const Target *> targetOfKernel;
  WalkResult walk =
      root->walk<WalkOrder::PreOrder>([&](TransferOpInterface op) {
        Operation *kernel = kernelOf(op);
        const Target *&target =
            targetOfKernel[kernel ? kernel : op->getParentOp()];
        if (!target)
          target = checkedTarget(op, targetSpelling);
        if (!target)
          return WalkResult::interrupt();
        CopyDescription copy = op.describeTransfer();
        if (wanted && !wanted(copy))
          return WalkResult::advance();
        auto [group, isNew] =
            groups.try_emplace(groupKey(op, copy, *target), groups.size());
        if (isNew)
          set.firstOfGroup.push_back(set.all.size());
        set.all.push_back({op, target, group->second});
        return WalkResult::advance();
      });
  if (walk.wasInterrupted() || failed(verifyUniformCopies(root)))
    return failure();
  return set;
}

LogicalResult TransferSet::forEachGroup(
    function_ref<llvm::Error(size_t, const Transfer &, const Target &)> work)
    const {
  if (all.empty())
    return success();
  std::vector<std::optional<std::string>> errors(groupCount());
  parallelFor(all.front().op->getContext(), 0, groupCount(), [&](size_t group) {
    const Site &copy = all[firstOfGroup[group]];
    llvm::Expected<Transfer> transfer = transferOf(copy.op);
    if (llvm::Error error = transfer ? work(group, *transfer, *copy.target)
                                     : transfer.takeError())
      errors[group] = llvm::toString(std::move(error));
  });
  LogicalResult outcome = success();
  for (const Site &copy : all)
    if (errors[copy.group])
      outcome = copy.op->emitOpError(*errors[copy.group]);
  return outcome;
}
