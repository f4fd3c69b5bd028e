//===- Launches.cpp - GPU code, and the host's launches of it -------------===//

#include "tf/Analysis/Launches.h"

#include "tf/Dialect/Dialect.h"
#include "tf/Dialect/Kernel.h"
#include "tf/Dialect/Outlining.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace tf;

KernelLaunches tf::findLaunches(Operation *root) {
  KernelLaunches launches;
  SymbolTableCollection symbols;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
      if (Operation *kernel =
              symbols.lookupNearestSymbolFrom(op, launch.getKernel()))
        launches[kernel].push_back(launch);
    return isa<gpu::GPUModuleOp>(op) ? WalkResult::skip()
                                     : WalkResult::advance();
  });
  return launches;
}

/// What the host knows of a buffer that it passes to a kernel.
static int64_t hostAlignBytes(Value buffer) {
  /// The CUDA driver aligns each of its allocations to this.
  constexpr int64_t kAllocationAlignBytes = 256;
  if (auto cast = buffer.getDefiningOp<memref::CastOp>();
      cast && isa<MemRefType>(cast.getSource().getType()))
    return hostAlignBytes(cast.getSource());
  if (auto promise = buffer.getDefiningOp<memref::AssumeAlignmentOp>())
    return std::max<int64_t>(promise.getAlignment(),
                             hostAlignBytes(promise.getMemref()));
  if (buffer.getDefiningOp<gpu::AllocOp>())
    return kAllocationAlignBytes;
  int64_t promised = promisedAlignBytes(buffer);
  if (auto allocation = buffer.getDefiningOp<memref::AllocOp>())
    return std::max<int64_t>(promised, allocation.getAlignment().value_or(1));
  return promised;
}

LogicalResult tf::inheritAlignments(Operation *root) {
  KernelLaunches launches = findLaunches(root);
  WalkResult walk = root->walk([&](GlobalOp global) -> WalkResult {
    if (!mayInheritAlignment(global.getBuffer()))
      return success();
    auto argument = cast<BlockArgument>(global.getBuffer());
    auto kernel = cast<gpu::GPUFuncOp>(argument.getOwner()->getParentOp());
    std::optional<int64_t> least;
    for (gpu::LaunchFuncOp launch : launches.lookup(kernel))
      least = std::min(
          least.value_or(INT64_MAX),
          hostAlignBytes(launch.getKernelOperand(argument.getArgNumber())));
    kernel.setArgAttr(
        argument.getArgNumber(), TileFerryDialect::kAlignAttrName,
        Builder(root->getContext())
            .getI64IntegerAttr(least.value_or(promisedAlignBytes(argument))));
    for (Operation *user : argument.getUsers())
      if (isa<GlobalOp>(user) && failed(mlir::verify(user)))
        return failure();
    return success();
  });
  return failure(walk.wasInterrupted());
}

Operation *tf::findThreadOp(Operation *function) {
  Operation *found = nullptr;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<gpu::LaunchOp>(op))
      return WalkResult::skip();
    StringRef name = op->getName().getStringRef();
    if (!isa<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::GlobalIdOp, gpu::LaneIdOp,
             gpu::BarrierOp, gpu::ShuffleOp, gpu::AllReduceOp,
             gpu::DynamicSharedMemoryOp, TransferOpInterface>(op) &&
        !name.starts_with("gpu.subgroup_") && !name.starts_with("nvvm.") &&
        (!name.starts_with("nvgpu.") || name == "nvgpu.tma.create.descriptor"))
      return WalkResult::advance();
    found = op;
    return WalkResult::interrupt();
  });
  return found;
}

bool tf::isMarkedAsKernel(Operation *function) {
  return function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()) ||
         function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName());
}

namespace {

using Functions = llvm::SetVector<Operation *>;
using Edges = DenseMap<Operation *, SmallVector<Operation *, 2>>;

void addReachable(Functions &functions, const Edges &edges) {
  for (size_t next = 0; next < functions.size(); ++next)
    functions.insert_range(edges.lookup(functions[next]));
}

} // namespace

DenseMap<Operation *, GpuCode> tf::findGpuCode(Operation *root) {
  DenseMap<Operation *, GpuCode> code;
  Functions outside;
  Edges callers, callees;
  SymbolTableCollection symbols;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool isFunction = isa<FunctionOpInterface>(op);
    if (isFunction && op->getParentOfType<gpu::GPUModuleOp>()) {
      code[op] = isMarkedAsKernel(op) ? GpuCode::Kernel : GpuCode::Callee;
      return WalkResult::skip();
    }
    if (isa<gpu::LaunchOp>(op) ||
        (isFunction &&
         (isMarkedAsKernel(op) || blockSizeOf(op) || findThreadOp(op))))
      outside.insert(op);
    auto call = dyn_cast<CallOpInterface>(op);
    Operation *callee = call ? call.resolveCallableInTable(&symbols) : nullptr;
    if (Operation *caller = callee ? kernelOf(op) : nullptr) {
      callers[callee].push_back(caller);
      callees[caller].push_back(callee);
    }
    return WalkResult::advance();
  });
  // What calls GPU code is GPU code, and so is all that either calls.
  addReachable(outside, callers);
  addReachable(outside, callees);
  for (Operation *op : outside)
    code[op] = callers.contains(op) ? GpuCode::Callee : GpuCode::Kernel;
  return code;
}
