//===- OpRules.cpp - How each kind of op treats the threads of a block ----===//

#include "OpRules.h"

#include "tf/Analysis/Aliasing.h"
#include "tf/Analysis/MemoryOps.h"
#include "tf/Analysis/ValueAnalysis.h"
#include "tf/Dialect/Kernel.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tf;

namespace {

bool isOfDialect(Operation *op, ArrayRef<StringRef> names) {
  return llvm::is_contained(names, op->getName().getDialectNamespace());
}

bool describesBlock(Operation *op) {
  using namespace NVVM;
  return isa<gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp, gpu::ClusterIdOp,
             gpu::ClusterDimOp, gpu::ClusterBlockIdOp, gpu::ClusterDimBlocksOp,
             gpu::NumSubgroupsOp, gpu::SubgroupSizeOp>(op) ||
         isa<BlockIdXOp, BlockIdYOp, BlockIdZOp, BlockDimXOp, BlockDimYOp,
             BlockDimZOp, GridDimXOp, GridDimYOp, GridDimZOp, GridIdOp,
             WarpSizeOp, WarpDimOp, SmDimOp>(op) ||
         isa<ClusterIdXOp, ClusterIdYOp, ClusterIdZOp, ClusterDimXOp,
             ClusterDimYOp, ClusterDimZOp, ClusterDimBlocksXOp,
             ClusterDimBlocksYOp, ClusterDimBlocksZOp, BlockInClusterIdXOp,
             BlockInClusterIdYOp, BlockInClusterIdZOp, ClusterId, ClusterDim>(
             op);
}

/// Whether the op gives one result to all the threads that run it.
bool reducesOverBlock(Operation *op) {
  if (auto barrier = dyn_cast<NVVM::BarrierOp>(op))
    return !barrier.getNumberOfThreads();
  if (isa<gpu::AllReduceOp>(op))
    return true;
  auto reduce = dyn_cast<gpu::SubgroupReduceOp>(op);
  return reduce && !reduce.getClusterSize() &&
         blockSizeOf(op).value_or(LaunchExtents{{0, 0, 0}}).count() ==
             kWarpLanes;
}

/// Whether every thread has the same element at each of its values. `placeOf`
/// tells elements apart by their index in the tile.
bool threadsHoldTheSame(TileType tile, function_ref<int64_t(int64_t)> placeOf) {
  const ShardLayout &shard = tile.getShard();
  if (shard.blocks() > 1)
    return false;
  auto placeAt = [&](int64_t thread, int64_t value) {
    std::optional<int64_t> index =
        shard.indexOf(tile.getShape(), thread, value);
    return index ? std::optional(placeOf(*index)) : std::nullopt;
  };
  for (int64_t value : llvm::seq(shard.values(tile.getShape())))
    for (int64_t thread : llvm::seq<int64_t>(1, shard.threads()))
      if (placeAt(thread, value) != placeAt(0, value))
        return false;
  return true;
}

bool isReplicated(TileType tile) {
  return threadsHoldTheSame(tile, [](int64_t index) { return index; });
}

bool loadsTheSame(LoadOp load) {
  const ComposedLayout &memory = load.getSource().getType().getMemoryLayout();
  if (!memory.isStatic() || load.getValid() || load.getRows())
    return isReplicated(load.getType());
  return threadsHoldTheSame(load.getType(),
                            [&](int64_t index) { return memory(index); });
}

UniformityRule following(MutableArrayRef<OpOperand> operands,
                         bool needsUniformControl = false) {
  return {false, llvm::to_vector<4>(llvm::make_pointer_range(operands)),
          needsUniformControl};
}

UniformityRule divergent() { return {.diverges = true}; }

UniformityRule ruleOfExchange(ConvertLayoutOp exchange) {
  TileType source = exchange.getSource().getType();
  if (!isReplicated(exchange.getType()))
    return divergent();
  if (holdsElementsOnce(source.getShard()))
    return following({}, /*needsUniformControl=*/true);
  return isReplicated(source) ? following(exchange->getOpOperands())
                              : divergent();
}

/// The rule of an op in which each lane takes operand 0 from some lane of its
/// warp.
UniformityRule ruleOfShuffle(Operation *op) {
  std::optional<LaunchExtents> block = blockSizeOf(op);
  auto shuffle = dyn_cast<gpu::ShuffleOp>(op);
  bool broadcasts =
      !shuffle || (shuffle.getMode() == gpu::ShuffleMode::IDX &&
                   isConstantIntValue(shuffle.getWidth(), kWarpLanes));
  if (broadcasts && block && block->count() <= kWarpLanes)
    return following(op->getOpOperands().drop_front(), true);
  return following(op->getOpOperands().take_front(), true);
}

} // namespace

bool tf::isFunctionOfOperands(Operation *op) {
  // These, like the ops of other dialects, may read a special register or
  // another lane without touching memory.
  if (isa<LLVM::InlineAsmOp, LLVM::CallIntrinsicOp, CallOpInterface>(op))
    return false;
  return op->hasTrait<OpTrait::ConstantLike>() ||
         (!op->getNumRegions() && isMemoryEffectFree(op) &&
          (isa<ViewLikeOpInterface>(op) ||
           isOfDialect(op, {"affine", "arith", "builtin", "complex", "index",
                            "llvm", "math", "memref", "tf", "vector"})));
}

bool tf::isPlainLoad(Operation *op) {
  if (auto load = dyn_cast<LLVM::LoadOp>(op))
    return !load.getVolatile_() &&
           load.getOrdering() == LLVM::AtomicOrdering::not_atomic;
  return isa<memref::LoadOp, affine::AffineReadOpInterface, vector::LoadOp,
             vector::TransferReadOp, vector::MaskedLoadOp, vector::GatherOp,
             vector::ExpandLoadOp>(op);
}

Value tf::storedBufferOf(Operation *op) {
  if (isa<memref::StoreOp, affine::AffineWriteOpInterface, vector::StoreOp,
          vector::TransferWriteOp>(op))
    return op->getOperand(1);
  return nullptr;
}

bool tf::isPrivateBuffer(Value value) {
  if (value.getDefiningOp<memref::AllocaOp>())
    return memorySpaceOf(value) != MemorySpace::Shared;
  Operation *owner = value.getParentRegion()->getParentOp();
  if (auto function = dyn_cast<gpu::GPUFuncOp>(owner))
    return llvm::is_contained(function.getPrivateAttributions(), value);
  auto launch = dyn_cast<gpu::LaunchOp>(owner);
  return launch && llvm::is_contained(launch.getPrivateAttributions(), value);
}

bool tf::isSequentialControlFlow(Operation *op) {
  auto picksBlock = [](Attribute axis) {
    auto loop = dyn_cast<gpu::ParallelLoopDimMappingAttr>(axis);
    return isa<gpu::GPUBlockMappingAttr>(axis) ||
           (loop && !llvm::is_contained({gpu::Processor::ThreadX,
                                         gpu::Processor::ThreadY,
                                         gpu::Processor::ThreadZ},
                                        loop.getProcessor()));
  };
  if (auto mapping = op->getAttrOfType<ArrayAttr>("mapping");
      mapping && !llvm::all_of(mapping, picksBlock))
    return false;
  return op->getNumRegions() &&
         (isOfDialect(op, {"affine", "scf"}) ||
          isa<memref::AllocaScopeOp, vector::MaskOp>(op));
}

UniformityRule tf::uniformityRuleOf(OpResult result) {
  Operation *op = result.getOwner();
  if (isa<memref::GetGlobalOp>(op) &&
      memorySpaceOf(result) == MemorySpace::Private)
    return divergent();
  if (describesBlock(op) || isFunctionOfOperands(op) ||
      isa<AllocSharedOp, gpu::DynamicSharedMemoryOp, memref::AllocaOp>(op) ||
      (isa<memref::AllocOp>(op) &&
       memorySpaceOf(result) == MemorySpace::Shared))
    return following(op->getOpOperands());
  if (auto load = dyn_cast<LoadOp>(op);
      load ? loadsTheSame(load) : isPlainLoad(op))
    return following(op->getOpOperands(), /*needsUniformControl=*/true);
  if (auto exchange = dyn_cast<ConvertLayoutOp>(op))
    return ruleOfExchange(exchange);
  if (reducesOverBlock(op))
    return following({}, /*needsUniformControl=*/true);
  if (isa<gpu::ShuffleOp, gpu::SubgroupBroadcastOp>(op) &&
      result.getResultNumber() == 0)
    return ruleOfShuffle(op);
  return divergent();
}
