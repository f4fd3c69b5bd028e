//===- Preconditions.cpp - What the lowering needs of the IR around tiles -===//

#include "Preconditions.h"

#include "tf/Analysis/Calls.h"
#include "tf/Analysis/Launches.h"
#include "tf/Analysis/TransferOf.h"
#include "tf/Analysis/ValueAnalysis.h"
#include "tf/Dialect/Dialect.h"
#include "tf/Dialect/Kernel.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace tf;

namespace {

/// Those of `kernel`, and then those of the functions that it reaches.
template <typename OpT>
SmallVector<OpT> opsRunBy(Operation *kernel, SymbolTableCollection &symbols) {
  SmallVector<OpT> ops;
  forEachOpRunBy(kernel, symbols, [&](Operation *op) {
    if (auto found = dyn_cast<OpT>(op))
      ops.push_back(found);
  });
  return ops;
}

/// A copy that sees no block size is planned for the threads of its own layout.
/// In any other block it would drop elements, or stray outside its tiles.
/// Returns the threads that the kernel needs, or 0 if any number will do.
FailureOr<int64_t> threadsNeededBy(gpu::GPUFuncOp kernel,
                                   SymbolTableCollection &symbols) {
  std::optional<LaunchExtents> block = blockSizeOf(kernel);
  int64_t threads = block ? block->count() : 0;
  for (TransferOpInterface copy :
       opsRunBy<TransferOpInterface>(kernel, symbols)) {
    if (block && kernelOf(copy) == kernel)
      continue;
    if (std::optional<LaunchExtents> own = blockSizeOf(copy);
        block && own && own->extents != block->extents)
      return copy->emitOpError("stands in a function that states another block "
                               "than the kernel '")
             << kernel.getName() << "', which calls it";
    // The copy's own pattern reports its other faults.
    std::optional<Transfer> transfer =
        llvm::expectedToOptional(transferOf(copy));
    if (!transfer)
      continue;
    if (!threads)
      threads = transfer->blockThreads;
    if (threads != transfer->blockThreads)
      return copy->emitOpError("is written for a block of ")
             << transfer->blockThreads << " threads, but the kernel '"
             << kernel.getName() << "' runs it with " << threads
             << "; state the block with known_block_size, or with "
                "gpu.known_block_size on a func.func";
  }
  return threads;
}

LogicalResult checkLaunch(gpu::LaunchFuncOp launch, gpu::GPUFuncOp kernel,
                          int64_t threads) {
  gpu::KernelDim3 size = launch.getBlockSizeOperandValues();
  auto block = getConstantIntValues({size.x, size.y, size.z});
  if (!block || !threads)
    return success();
  LaunchExtents launched{{(*block)[0], (*block)[1], (*block)[2]}};
  std::optional<LaunchExtents> stated = blockSizeOf(kernel);
  if (stated ? stated->extents == launched.extents
             : threads == launched.count())
    return success();
  InFlightDiagnostic error = launch.emitOpError("has a block of (")
                             << ArrayRef(*block) << "), but the kernel '"
                             << kernel.getName();
  if (stated)
    return error << "' states (" << ArrayRef(stated->extents) << ")";
  return error << "' is written for " << threads << " threads";
}

bool isTile(Type type) { return isa<TileType>(type); }

LogicalResult checkOp(Operation *op, SymbolTableCollection &symbols,
                      const KernelLaunches &launches) {
  if (auto function = dyn_cast<gpu::GPUFuncOp>(op)) {
    if (llvm::any_of(function.getArgumentTypes(), isTile) ||
        llvm::any_of(function.getResultTypes(), isTile))
      return op->emitOpError("cannot take or return a tile; give a kernel a "
                             "memref for tf.global, and make any other "
                             "function a func.func");
    if (!function.isKernel())
      return success();
    FailureOr<int64_t> threads = threadsNeededBy(function, symbols);
    if (failed(threads))
      return failure();
    for (gpu::LaunchFuncOp launch : launches.lookup(op))
      if (failed(checkLaunch(launch, function, *threads)))
        return failure();
  }
  // Only a kernel's launch is told how much shared memory to provide.
  if (isa<AllocSharedOp>(op)) {
    auto kernel = dyn_cast<gpu::GPUFuncOp>(op->getParentOp());
    if (!kernel || !kernel.isKernel())
      return op->emitOpError("must stand in a gpu.func kernel to be lowered; "
                             "pass the tile to its function, or outline its "
                             "launch");
  }
  return success();
}

} // namespace

LogicalResult tf::checkLoweringPreconditions(Operation *root) {
  if (failed(verifyUniformCopies(root)))
    return failure();
  SymbolTableCollection symbols;
  KernelLaunches launches = findLaunches(root);
  return failure(root->walk([&](Operation *op) {
                       return WalkResult(checkOp(op, symbols, launches));
                     })
                     .wasInterrupted());
}

LogicalResult tf::checkDynamicSharedMemory(Operation *root) {
  SymbolTableCollection symbols;
  auto check = [&](gpu::GPUFuncOp kernel) -> WalkResult {
    if (!kernel->hasAttr(TileFerryDialect::kSharedBytesAttrName))
      return success();
    auto rivals = opsRunBy<gpu::DynamicSharedMemoryOp>(kernel, symbols);
    if (rivals.empty())
      return success();
    return rivals.front().emitOpError(
        "would overlap the kernel's shared tiles and scratch, which lie in "
        "dynamic shared memory too; use a workgroup attribution");
  };
  return failure(root->walk(check).wasInterrupted());
}
