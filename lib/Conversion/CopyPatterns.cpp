//===- CopyPatterns.cpp - Lowering copies and register tiles --------------===//

#include "EmitPlan.h"
#include "EmitSpans.h"
#include "Patterns.h"
#include "Tma.h"
#include "tf/Analysis/Aliasing.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Analysis/TransferOf.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Support/Error.h"
#include "tf/Transfer/AssignSplit.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tf;

namespace {

/// Every value is an instruction or part of one, so this bounds the code's
/// size.
constexpr int64_t kMaxValuesPerThread = 1 << 14;

llvm::Expected<Plan> planOf(TransferOpInterface op, const Target &target,
                            bool scalar) {
  llvm::Expected<Transfer> transfer = transferOf(op);
  if (!transfer)
    return transfer.takeError();
  if (llvm::Error error = verifyTransfer(*transfer, target))
    return error;
  if (scalar && transfer->via == Via::Tma && !transfer->shard()) {
    transfer->via = Via::LoadStore;
    if (llvm::Error error =
            assignSplit(*transfer, target).moveInto(transfer->split))
      return error;
  }
  if (!transfer->shard())
    return makeError(
        "has an open split; write one, or run --tf-assign-threads");
  if (llvm::Error error =
          checkValuesPerThread(transfer->shard()->values(transfer->shape)))
    return error;
  if (scalar) {
    transfer->via = Via::LoadStore;
    transfer->widthBytes =
        llvm::divideCeil(std::min(transfer->source.elementBits,
                                  transfer->destination.elementBits),
                         8);
  }
  return planTransfer(*transfer, target);
}

int prefetchBytesOf(Operation *op) {
  auto bytes =
      op->getAttrOfType<IntegerAttr>(TileFerryDialect::kPrefetchAttrName);
  return bytes ? int(bytes.getInt()) : 0;
}

bool readsGlobalMemory(Operation *root) {
  return root
      ->walk([](Operation *op) {
        bool reads =
            hasEffect<MemoryEffects::Read>(op) || isa<CallOpInterface>(op);
        if (auto copy = dyn_cast<TransferOpInterface>(op))
          reads = copy.describeTransfer().source.space == TileSpace::Global;
        else if (isa<AsyncCommitOp, AsyncWaitOp>(op))
          reads = false;
        return reads ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether `op` writes shared memory, or loads a tile that is stored there.
bool fillsSharedMemory(Operation *op) {
  auto copy = dyn_cast<TransferOpInterface>(op);
  return (copy &&
          copy.describeTransfer().destination.space == TileSpace::Shared) ||
         (isa<LoadOp>(op) && llvm::any_of(op->getUsers(), fillsSharedMemory));
}

/// Whether `op` is the last to read global memory before a barrier, or before
/// the kernel ends.
bool endsGlobalLoads(Operation *op) {
  if (!readsGlobalMemory(op))
    return false;
  while ((op = op->getNextNode()) && !readsGlobalMemory(op))
    if (isa<gpu::BarrierOp, gpu::ReturnOp>(op))
      return true;
  return false;
}

Element fillOf(TypedAttr fill) {
  uint64_t number = fill ? bitsOfNumber(fill) : 0;
  return {int32_t(number), 0, int32_t(number >> kWordBits)};
}

SmallVector<Integer, 2> validExtentsOf(Emitter &emitter,
                                       ArrayRef<int64_t> valid,
                                       ArrayRef<ValueRange> extents) {
  SmallVector<Integer, 2> all;
  for (int64_t entry : valid)
    all.push_back(entry < 0
                      ? fromIndex(emitter, extents.consume_front()[0]) * -entry
                      : entry);
  return all;
}

/// Moves the pitch of `tile` from its layout to the offsets of its rows.
void placeRows(Emitter &emitter, LoweredTile &tile, TileType type,
               Value indices, TileType indexType) {
  Entry declared = type.getMemoryLayout().layout.modes()[0].leaf().stride;
  if (declared.isStatic())
    tile.entries.insert(tile.entries.begin(), declared.factor());
  Integer pitch = std::exchange(tile.entries.front(), 0);
  int bits = indexType.getElementBits();
  for (const Element &index :
       unpack(splitVector(emitter, indices), bits,
              indexType.getThreadVectorType().getNumElements())) {
    Integer row = index.word.resized(64);
    if (bits > kWordBits)
      row = (row & UINT32_MAX) | index.high.resized(64) << kWordBits;
    tile.rowOffsets.push_back(row * pitch);
  }
}

template <typename Op>
struct LowerCopy : OpConversionPattern<Op> {
  using Adaptor = typename OpConversionPattern<Op>::OneToNOpAdaptor;

  LowerCopy(const TypeConverter &converter, MLIRContext *context, bool scalar)
      : OpConversionPattern<Op>(converter, context), scalar(scalar) {}

  LogicalResult
  matchAndRewrite(Op op, Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    llvm::Expected<const Target &> target = targetOf(op);
    if (!target)
      return diagnose(op, target.takeError());
    llvm::Expected<Plan> plan = planOf(op, *target, scalar);
    if (!plan)
      return diagnose(op, plan.takeError());

    Emitter emitter(op.getLoc(), rewriter);
    CopyDescription copy = op.describeTransfer();
    CopyOperands operands{
        {copy.source.elementType, copy.destination.elementType}};
    if constexpr (std::is_same_v<Op, StoreOp>)
      operands.registers = adaptor.getSource().front();
    else
      operands.tile.source = LoweredTile::of(emitter, adaptor.getSource());
    if constexpr (!std::is_same_v<Op, LoadOp>)
      operands.tile.destination =
          LoweredTile::of(emitter, adaptor.getDestination());
    operands.valid = validExtentsOf(emitter, copy.valid, adaptor.getExtents());
    operands.fill = fillOf(op.getFillAttr());
    operands.prefetchBytes = prefetchBytesOf(op);
    operands.fencesLoads = fillsSharedMemory(op) && endsGlobalLoads(op);
    operands.inPlace = Aliasing(kernelOf(op)).mayBeInPlace(copy);
    for (Role role : kRoles) {
      const CopySide &side =
          role == Role::Source ? copy.source : copy.destination;
      if (plan->paths.back().transfer.operand(role).hasPickedRows)
        placeRows(emitter, operands.tile[role],
                  cast<TileType>(side.value.getType()),
                  adaptor.getRows().front(), op.getRows().getType());
    }
    operands.thread = emitLinearId(emitter, op, IdKind::Thread);
    if (plan->paths.front().transfer.shard()->blocks() > 1)
      operands.block = emitLinearId(emitter, op, IdKind::Block);

    if (Value registers = emitPlan(emitter, *target, *plan, operands))
      rewriter.replaceOp(op, registers);
    else
      rewriter.eraseOp(op);
    return success();
  }

  bool scalar;
};

template <typename Op>
struct LowerSpans : OpConversionPattern<Op> {
  using Adaptor = typename OpConversionPattern<Op>::OneToNOpAdaptor;

  LowerSpans(const TypeConverter &converter, MLIRContext *context, bool scalar)
      : OpConversionPattern<Op>(converter, context, /*benefit=*/2),
        scalar(scalar) {}

  LogicalResult
  matchAndRewrite(Op op, Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (op.getVia() != viaName(Via::Spans) &&
        op.getVia() != viaName(Via::Sectors))
      return failure();
    llvm::Expected<const Target &> target = targetOf(op);
    if (!target)
      return diagnose(op, target.takeError());
    llvm::Expected<Transfer> transfer = transferOf(op);
    if (!transfer)
      return diagnose(op, transfer.takeError());
    if (scalar)
      transfer->widthBytes = llvm::divideCeil(transfer->source.elementBits, 8);
    Emitter emitter(op.getLoc(), rewriter);
    CopyOperands operands{
        .tile = {LoweredTile::of(emitter, adaptor.getSource()),
                 LoweredTile::of(emitter, adaptor.getDestination())},
        .thread = emitLinearId(emitter, op, IdKind::Thread)};
    operands.prefetchBytes = prefetchBytesOf(op);
    if (llvm::Error error = emitSpans(emitter, *target, *transfer, operands))
      return diagnose(op, std::move(error));
    rewriter.eraseOp(op);
    return success();
  }

  bool scalar;
};

template <typename Op>
struct LowerTmaCopy : OpConversionPattern<Op> {
  LowerTmaCopy(const TypeConverter &converter, MLIRContext *context,
               const TmaLowering &tma)
      : OpConversionPattern<Op>(converter, context, /*benefit=*/2), tma(tma) {}

  LogicalResult
  matchAndRewrite(Op op,
                  typename OpConversionPattern<Op>::OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (!tma.covers(op))
      return failure();
    Emitter emitter(op.getLoc(), rewriter);
    tma.emit(emitter, op,
             {.tile = {LoweredTile::of(emitter, adaptor.getSource()),
                       LoweredTile::of(emitter, adaptor.getDestination())},
              .valid = validExtentsOf(emitter, op.describeTransfer().valid,
                                      adaptor.getExtents())});
    rewriter.eraseOp(op);
    return success();
  }

  const TmaLowering &tma;
};

/// Where there is no cp.async, an asynchronous copy is complete at once.
template <typename Op>
struct LowerGroupOp : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(Op op, typename Op::Adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    llvm::Expected<const Target &> target = targetOf(op);
    if (!target)
      return diagnose(op, target.takeError());
    if (!target->hasAsyncCopy)
      rewriter.eraseOp(op);
    else if constexpr (std::is_same_v<Op, AsyncWaitOp>)
      rewriter.replaceOpWithNewOp<NVVM::CpAsyncWaitGroupOp>(op,
                                                            op.getPending());
    else
      rewriter.replaceOpWithNewOp<NVVM::CpAsyncCommitGroupOp>(op);
    return success();
  }
};

/// The vector of `like`'s elements that fills `words`.
VectorType fillingType(VectorType like, Type words) {
  return VectorType::get(cast<VectorType>(words).getNumElements() * kWordBits /
                             like.getElementTypeBitWidth(),
                         like.getElementType());
}

/// Cuts a vector down, or pads it with its first element.
Value resize(Emitter &emitter, Value vector, int64_t count) {
  int64_t own = cast<VectorType>(vector.getType()).getNumElements();
  if (own == count)
    return vector;
  SmallVector<int64_t> picks(count);
  std::iota(picks.begin(), picks.begin() + std::min(own, count), 0);
  return vector::ShuffleOp::create(emitter, vector, vector, picks);
}

struct LowerToVector : OpConversionPattern<ToVectorOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ToVectorOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Emitter emitter(op.getLoc(), rewriter);
    Value words = adaptor.getSource();
    Value padded = vector::BitCastOp::create(
        emitter, fillingType(op.getType(), words.getType()), words);
    rewriter.replaceOp(op,
                       resize(emitter, padded, op.getType().getNumElements()));
    return success();
  }
};

struct LowerFromVector : OpConversionPattern<FromVectorOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(FromVectorOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Emitter emitter(op.getLoc(), rewriter);
    Type words = getTypeConverter()->convertType(op.getType());
    Value padded =
        resize(emitter, adaptor.getSource(),
               fillingType(op.getSource().getType(), words).getNumElements());
    rewriter.replaceOpWithNewOp<vector::BitCastOp>(op, words, padded);
    return success();
  }
};

} // namespace

llvm::Error tf::checkValuesPerThread(int64_t values) {
  if (values <= kMaxValuesPerThread)
    return llvm::Error::success();
  return makeError("gives each thread {0} elements, but at most {1} can be "
                   "lowered; copy the tile in windows, over a loop or a grid",
                   values, kMaxValuesPerThread);
}

void tf::populateCopyPatterns(const TypeConverter &converter,
                              RewritePatternSet &patterns, bool scalar) {
  MLIRContext *context = patterns.getContext();
  patterns.add<LowerCopy<CopyOp>, LowerCopy<AsyncCopyOp>, LowerCopy<LoadOp>,
               LowerCopy<StoreOp>, LowerSpans<CopyOp>, LowerSpans<AsyncCopyOp>>(
      converter, context, scalar);
  patterns.add<LowerGroupOp<AsyncCommitOp>, LowerGroupOp<AsyncWaitOp>,
               LowerToVector, LowerFromVector>(converter, context);
}

void tf::populateTmaPatterns(const TypeConverter &converter,
                             RewritePatternSet &patterns,
                             const TmaLowering &tma) {
  patterns.add<LowerTmaCopy<CopyOp>, LowerTmaCopy<AsyncCopyOp>>(
      converter, patterns.getContext(), tma);
}
