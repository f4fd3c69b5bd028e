//===- CopyPatterns.cpp - Lowering copies and register tiles --------------===//

#include "Atoms/AtomEmitter.h"
#include "Atoms/Scheduling.h"
#include "Patterns.h"
#include "tf/Analysis/Aliasing.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Analysis/TransferOf.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Transfer/AssignSplit.h"
#include "tf/Transfer/Atom.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tf;

namespace {

/// Makes a verified copy move one element at a time, as a reference for others.
llvm::Error makeScalar(Transfer &transfer, const Target &target) {
  if (requestedVia(transfer) == Via::Exchange)
    return llvm::Error::success();
  const AtomTraits &traits = traitsOf(transfer);
  if (!traits.isLayoutBound) {
    transfer.via = Via::LoadStore;
    if (!traits.takesSplit && !transfer.shard())
      if (llvm::Error error =
              assignSplit(transfer, target).moveInto(transfer.split))
        return error;
  }
  transfer.widthBytes = llvm::divideCeil(
      std::min(transfer.source.elementBits, transfer.destination.elementBits),
      8);
  return llvm::Error::success();
}

int prefetchBytesOf(Operation *op) {
  auto bytes =
      op->getAttrOfType<IntegerAttr>(TileFerryDialect::kPrefetchAttrName);
  return bytes ? int(bytes.getInt()) : 0;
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

  LowerCopy(const TypeConverter &converter, MLIRContext *context, bool scalar,
            const TmaLowering *tma)
      : OpConversionPattern<Op>(converter, context), scalar(scalar), tma(tma) {}

  LogicalResult
  matchAndRewrite(Op op, Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    llvm::Expected<Value> registers = lower(op, adaptor, rewriter);
    if (!registers)
      return diagnose(op, registers.takeError());
    if (*registers)
      rewriter.replaceOp(op, *registers);
    else
      rewriter.eraseOp(op);
    return success();
  }

  llvm::Expected<Value> lower(Op op, Adaptor adaptor,
                              ConversionPatternRewriter &rewriter) const {
    llvm::Expected<const Target &> target = targetOf(op);
    if (!target)
      return target.takeError();
    llvm::Expected<Transfer> transfer = transferOf(op);
    if (!transfer)
      return transfer.takeError();
    if (llvm::Error error = verifyTransfer(*transfer, *target))
      return error;
    if (llvm::Error error =
            scalar ? makeScalar(*transfer, *target) : llvm::Error::success())
      return error;
    Emitter emitter(op.getLoc(), rewriter);
    return emitterOf(requestedVia(*transfer))
        .emit(emitter, {op, *target, *transfer,
                        operandsOf(emitter, op, adaptor, *transfer), tma});
  }

  static CopyOperands operandsOf(Emitter &emitter, Op op, Adaptor adaptor,
                                 const Transfer &transfer) {
    CopyDescription copy = op.describeTransfer();
    CopyOperands operands{
        {copy.source.elementType, copy.destination.elementType}};
    if constexpr (llvm::is_one_of<Op, StoreOp, ConvertLayoutOp>::value)
      operands.registers = adaptor.getSource().front();
    else
      operands.tile.source = LoweredTile::of(emitter, adaptor.getSource());
    if constexpr (!llvm::is_one_of<Op, LoadOp, ConvertLayoutOp>::value)
      operands.tile.destination =
          LoweredTile::of(emitter, adaptor.getDestination());
    if constexpr (!std::is_same_v<Op, ConvertLayoutOp>) {
      operands.valid =
          validExtentsOf(emitter, copy.valid, adaptor.getExtents());
      operands.fill = fillOf(op.getFillAttr());
      operands.prefetchBytes = prefetchBytesOf(op);
      operands.fencesLoads = endsLoadsIntoSharedMemory(op);
      operands.inPlace = Aliasing(kernelOf(op)).mayBeInPlace(copy);
      for (Role role : kRoles) {
        const CopySide &side =
            role == Role::Source ? copy.source : copy.destination;
        if (transfer.operand(role).hasPickedRows)
          placeRows(emitter, operands.tile[role],
                    cast<TileType>(side.value.getType()),
                    adaptor.getRows().front(), op.getRows().getType());
      }
    }
    operands.thread = emitLinearId(emitter, op, IdKind::Thread);
    if (transfer.shard() && transfer.shard()->blocks() > 1)
      operands.block = emitLinearId(emitter, op, IdKind::Block);
    return operands;
  }

  bool scalar;
  const TmaLowering *tma;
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

void tf::populateCopyPatterns(const TypeConverter &converter,
                              RewritePatternSet &patterns, bool scalar,
                              const TmaLowering *tma) {
  MLIRContext *context = patterns.getContext();
  patterns.add<LowerCopy<CopyOp>, LowerCopy<AsyncCopyOp>, LowerCopy<LoadOp>,
               LowerCopy<StoreOp>, LowerCopy<ConvertLayoutOp>>(
      converter, context, scalar, tma);
  patterns.add<LowerGroupOp<AsyncCommitOp>, LowerGroupOp<AsyncWaitOp>,
               LowerToVector, LowerFromVector>(converter, context);
}
