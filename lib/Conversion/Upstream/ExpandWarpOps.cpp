//===- ExpandWarpOps.cpp - Reductions, shuffles and the ids of warps ------===//

#include "Atoms/Instructions.h"
#include "Elements.h"
#include "Expansions.h"
#include "LoweredTile.h"
#include "tf/Analysis/ValueAnalysis.h"

#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace tf;

namespace {

constexpr int64_t kAllLanes = -1;
/// Upstream's mark on a reduction that all threads reach. Other ops borrow it.
constexpr StringLiteral kUniform = "uniform";

bool isNumeric(Type type) {
  return isa<VectorType>(type) ? getElementTypeOrSelf(type).isIntOrFloat()
                               : type.isIntOrIndexOrFloat();
}

/// Passes each 32-bit word of `value`, whose type is numeric, through `move`.
Value mapWords(Emitter &emitter, Value value, function_ref<Value(Value)> move) {
  Type type = value.getType();
  if (type.isIndex())
    return arith::IndexCastOp::create(
        emitter, type,
        mapWords(emitter, fromIndex(emitter, value).emit(emitter, 64), move));
  if (auto vector = dyn_cast<VectorType>(type)) {
    Type flat =
        VectorType::get(vector.getNumElements(), vector.getElementType());
    Type joined = VectorType::get(
        1, emitter.getIntegerType(vector.getNumElements() *
                                  vector.getElementTypeBitWidth()));
    value = emitter.createOrFold<vector::ShapeCastOp>(flat, value);
    value = emitter.createOrFold<vector::BitCastOp>(joined, value);
    value =
        mapWords(emitter, vector::ExtractOp::create(emitter, value, 0), move);
    value = vector::BroadcastOp::create(emitter, joined, value);
    value = emitter.createOrFold<vector::BitCastOp>(flat, value);
    return emitter.createOrFold<vector::ShapeCastOp>(type, value);
  }
  unsigned bits = type.getIntOrFloatBitWidth();
  Integer whole(emitter, emitter.createOrFold<arith::BitcastOp>(
                             emitter.getIntegerType(bits), value));
  Integer result = 0;
  for (int64_t shift = 0; shift < bits; shift += kWordBits) {
    Value word = move((whole >> shift).emit(emitter, kWordBits));
    if (bits > kWordBits)
      word = LLVM::ZExtOp::create(emitter, whole.value().getType(), word);
    result = result | Integer(emitter, word).resized(bits) << shift;
  }
  return emitter.createOrFold<arith::BitcastOp>(type, result.value());
}

Value shuffle(Emitter &emitter, Value value, NVVM::ShflKind kind, Integer lane,
              Integer members) {
  return mapWords(emitter, value, [&](Value word) -> Value {
    SmallVector<Value> operands;
    for (Integer operand : {members, lane, Integer(kWarpLanes - 1)})
      operands.push_back(operand.emit(emitter, kWordBits));
    return NVVM::ShflOp::create(emitter, word.getType(), operands[0], word,
                                operands[1], operands[2], kind, UnitAttr());
  });
}

Integer threadOf(Emitter &emitter, Operation *op) {
  return emitLinearId(emitter, op, IdKind::Thread);
}

Integer blockThreadsOf(Emitter &emitter, Operation *op) {
  if (std::optional<LaunchExtents> block = blockSizeOf(op))
    return block->count();
  Integer threads = 1;
  for (int axis = 0; axis < 3; ++axis)
    threads = threads * fromIndex(emitter, gpu::BlockDimOp::create(
                                               emitter, gpu::Dimension(axis)));
  return threads.resized(kWordBits);
}

Integer warpsOf(Emitter &emitter, Operation *op) {
  return (blockThreadsOf(emitter, op) + (kWarpLanes - 1)) / kWarpLanes;
}

/// The mask of the first `count` lanes, or of all if there are fewer.
Integer firstLanes(Integer count) {
  if (count.constant().value_or(0) >= kWarpLanes)
    return kAllLanes;
  return select(isLess(count, kWarpLanes), (1 << count) - 1, kAllLanes,
                kWordBits);
}

/// The lanes that this warp has. The last warp of a block may lack some.
Integer existingLanes(Emitter &emitter, Operation *op) {
  Integer threads = blockThreadsOf(emitter, op);
  if ((threads % kWarpLanes).is(0))
    return kAllLanes;
  return firstLanes(threads - (threadOf(emitter, op) & -kWarpLanes));
}

Integer activeLanes(Emitter &emitter, Operation *op) {
  if (op->hasAttr(kUniform))
    return existingLanes(emitter, op);
  return {emitter,
          LLVM::CallIntrinsicOp::create(
              emitter, emitter.getI32Type(),
              emitter.getStringAttr("llvm.nvvm.activemask"), ValueRange())
              .getResult(0)};
}

Integer lowestLane(Emitter &emitter, Integer mask) {
  return {emitter,
          LLVM::CountTrailingZerosOp::create(emitter, emitter.getI32Type(),
                                             mask.emit(emitter, kWordBits),
                                             /*is_zero_poison=*/false)};
}

/// A butterfly: each step joins a group of lanes with its neighbour, so that
/// all lanes of a cluster end with its result.
struct WarpReduction {
  function_ref<Value(Value, Value)> combine;
  /// The lanes that run the reduction, and those whose values count.
  Integer members, contributors;
  int clusterLanes = kWarpLanes, clusterStride = 1;

  Value emit(Emitter &emitter, Integer lane, Value value) const {
    // These are the lanes of the group that holds lane 0.
    uint32_t group = 1;
    for (int step = clusterStride; step < clusterStride * clusterLanes;
         group |= group << step, step *= 2) {
      if (contributors.is(kAllLanes)) {
        value = combine(value, shuffle(emitter, value, NVVM::ShflKind::bfly,
                                       step, members));
        continue;
      }
      // Any contributor of the neighbouring group holds that group's result.
      Integer start = (lane ^ step) & ~int64_t(step - clusterStride);
      Integer neighbours = contributors & int32_t(group) << start;
      Integer isAlone = isEqual(neighbours, 0);
      Integer source =
          select(isAlone, lane, lowestLane(emitter, neighbours), kWordBits);
      Value joined = combine(
          value, shuffle(emitter, value, NVVM::ShflKind::idx, source, members));
      value = arith::SelectOp::create(emitter, isAlone.emit(emitter, 1), value,
                                      joined);
    }
    return value;
  }
};

Value combineAs(Emitter &emitter, gpu::AllReduceOperation kind, Value one,
                Value other) {
  return vector::makeArithReduction(
      emitter, emitter.getLoc(), gpu::convertReductionKind(kind), one, other);
}

LogicalResult expandWarpReduce(gpu::SubgroupReduceOp op,
                               PatternRewriter &rewriter) {
  int64_t stride = op.getClusterStride();
  int64_t lanes = op.getClusterSize().value_or(kWarpLanes);
  if (lanes * stride > kWarpLanes)
    return failure();
  Emitter emitter(op.getLoc(), rewriter);
  auto combine = [&](Value one, Value other) {
    return combineAs(emitter, op.getOp(), one, other);
  };
  Integer members = activeLanes(emitter, op);
  WarpReduction reduction{combine, members, members, int(lanes), int(stride)};
  rewriter.replaceOp(op,
                     reduction.emit(emitter, threadOf(emitter, op) % kWarpLanes,
                                    op.getValue()));
  return success();
}

/// Each warp stores its result, and the first warp reduces those. Upstream's
/// form lets many lanes write one word, and races when it runs in a loop.
LogicalResult expandBlockReduce(gpu::AllReduceOp op,
                                PatternRewriter &rewriter) {
  if (!op.getUniform() || !(op.getOp() || op.getBody().hasOneBlock()))
    return failure();
  Emitter emitter(op.getLoc(), rewriter);
  auto combine = [&](Value one, Value other) -> Value {
    if (op.getOp())
      return combineAs(emitter, *op.getOp(), one, other);
    Block &body = op.getBody().front();
    IRMapping mapping;
    mapping.map(body.getArguments(), ArrayRef<Value>{one, other});
    for (Operation &each : body.without_terminator())
      emitter.clone(each, mapping);
    return mapping.lookupOrDefault(body.getTerminator()->getOperand(0));
  };
  Integer thread = threadOf(emitter, op), lane = thread % kWarpLanes;
  Integer members = existingLanes(emitter, op), warps = warpsOf(emitter, op);
  Value partial = WarpReduction{combine, members, members}.emit(emitter, lane,
                                                                op.getValue());
  if (warps.is(1)) {
    rewriter.replaceOp(op, partial);
    return success();
  }

  // The total has a place of its own, after those of the warps, so that the
  // next trip of a loop can begin while some threads have yet to read it.
  Value scratch = emitStaticShared(
      emitter, op,
      MemRefType::get({kWarpLanes + 1}, op.getType(), AffineMap(),
                      emitter.getAttr<gpu::AddressSpaceAttr>(
                          gpu::AddressSpace::Workgroup)));
  auto at = [&](Integer place) -> Value {
    return arith::IndexCastUIOp::create(emitter, emitter.getIndexType(),
                                        place.emit(emitter, kWordBits));
  };
  auto storeFromFirstLane = [&](Value value, Integer place) {
    return emitIf(emitter, isEqual(lane, 0), {}, [&] {
      memref::StoreOp::create(emitter, value, scratch, at(place));
      return SmallVector<Value>();
    });
  };
  storeFromFirstLane(partial, thread / kWarpLanes);
  gpu::BarrierOp::create(emitter);
  emitIf(emitter, isLess(thread, kWarpLanes), {}, [&] {
    Value own = memref::LoadOp::create(
        emitter, scratch, at(select(isLess(lane, warps), lane, 0, kWordBits)));
    WarpReduction reduction{
        combine, members, firstLanes(warps),
        int(llvm::PowerOf2Ceil(warps.constant().value_or(kWarpLanes)))};
    return storeFromFirstLane(reduction.emit(emitter, lane, own), kWarpLanes);
  });
  gpu::BarrierOp::create(emitter);
  rewriter.replaceOpWithNewOp<memref::LoadOp>(op, scratch, at(kWarpLanes));
  return success();
}

LogicalResult expandShuffle(gpu::ShuffleOp op, PatternRewriter &rewriter) {
  Type type = op.getValue().getType();
  if (type.isF32() || type.isInteger(kWordBits))
    return failure();
  Emitter emitter(op.getLoc(), rewriter);
  Value isValid;
  Value moved = mapWords(emitter, op.getValue(), [&](Value word) {
    auto part = gpu::ShuffleOp::create(emitter, word, op.getOffset(),
                                       op.getWidth(), op.getMode());
    isValid = part.getValid();
    return part.getShuffleResult();
  });
  rewriter.replaceOp(op, {moved, isValid});
  return success();
}

LogicalResult expandRotate(gpu::RotateOp op, PatternRewriter &rewriter) {
  int64_t width = op.getWidth();
  if (width > kWarpLanes)
    return failure();
  Emitter emitter(op.getLoc(), rewriter);
  Integer lane = threadOf(emitter, op) % kWarpLanes;
  Integer source = (lane + int64_t(op.getOffset())) % width | (lane & -width);
  Value moved = shuffle(emitter, op.getValue(), NVVM::ShflKind::idx, source,
                        activeLanes(emitter, op));
  rewriter.replaceOp(op, {moved, isLess(lane, width).emit(emitter, 1)});
  return success();
}

LogicalResult expandBroadcast(gpu::SubgroupBroadcastOp op,
                              PatternRewriter &rewriter) {
  if (!isNumeric(op.getType()))
    return failure();
  Emitter emitter(op.getLoc(), rewriter);
  Integer members = activeLanes(emitter, op);
  Integer source = op.getLane() ? Integer(emitter, op.getLane())
                                : lowestLane(emitter, members);
  rewriter.replaceOp(
      op, shuffle(emitter, op.getSrc(), NVVM::ShflKind::idx, source, members));
  return success();
}

template <typename Op>
LogicalResult expandId(Op op, PatternRewriter &rewriter) {
  Emitter emitter(op.getLoc(), rewriter);
  Integer id = kWarpLanes;
  if constexpr (std::is_same_v<Op, gpu::SubgroupIdOp>)
    id = threadOf(emitter, op) / kWarpLanes;
  else if constexpr (std::is_same_v<Op, gpu::NumSubgroupsOp>)
    id = warpsOf(emitter, op);
  rewriter.replaceOpWithNewOp<arith::IndexCastUIOp>(
      op, op.getType(), id.emit(emitter, kWordBits));
  return success();
}

} // namespace

void tf::markUniformWarpOps(gpu::GPUModuleOp module) {
  for (gpu::GPUFuncOp kernel : module.getOps<gpu::GPUFuncOp>()) {
    if (!kernel.isKernel())
      continue;
    ValueAnalysis values(kernel);
    kernel.walk([&](Operation *op) {
      if (isa<gpu::AllReduceOp, gpu::SubgroupReduceOp, gpu::RotateOp,
              gpu::SubgroupBroadcastOp>(op) &&
          !values.divergenceAt(op))
        op->setAttr(kUniform, UnitAttr::get(op->getContext()));
    });
  }
}

void tf::populateWarpExpansions(RewritePatternSet &patterns) {
  patterns.add(expandWarpReduce)
      .add(expandBlockReduce)
      .add(expandShuffle)
      .add(expandRotate)
      .add(expandBroadcast)
      .add(expandId<gpu::SubgroupIdOp>)
      .add(expandId<gpu::NumSubgroupsOp>)
      .add(expandId<gpu::SubgroupSizeOp>);
}
