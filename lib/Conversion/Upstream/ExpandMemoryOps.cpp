//===- ExpandMemoryOps.cpp - Atomics, copies, allocations and n-D vectors -===//

#include "Expansions.h"

#include "tf/Analysis/MemoryOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace tf;

namespace {

/// Replaces `op` with a compare-and-swap loop. That works on integers, so a
/// float's buffer is read as one of integers, which LLVM does not tell apart.
template <typename Op>
void replaceWithSwapLoop(Op op, PatternRewriter &rewriter,
                         function_ref<Value(Emitter &, Value)> update) {
  Emitter emitter(op.getLoc(), rewriter);
  Type type = op.getType();
  Type bits = emitter.getIntegerType(type.getIntOrFloatBitWidth());
  Value buffer = op.getMemref();
  if (type != bits)
    buffer = UnrealizedConversionCastOp::create(
                 emitter, Type(op.getMemref().getType().clone(bits)), buffer)
                 .getResult(0);
  auto loop =
      memref::GenericAtomicRMWOp::create(emitter, buffer, op.getIndices());
  emitter.setInsertionPointToStart(&loop.getAtomicBody().front());
  Value updated = update(emitter, emitter.createOrFold<arith::BitcastOp>(
                                      type, loop.getCurrentValue()));
  memref::AtomicYieldOp::create(
      emitter, emitter.createOrFold<arith::BitcastOp>(bits, updated));
  rewriter.replaceOpWithNewOp<arith::BitcastOp>(op, type, loop.getResult());
}

LogicalResult expandAtomicProduct(memref::AtomicRMWOp op,
                                  PatternRewriter &rewriter) {
  if (op.getKind() != arith::AtomicRMWKind::mulf &&
      op.getKind() != arith::AtomicRMWKind::muli)
    return failure();
  replaceWithSwapLoop(op, rewriter, [&](Emitter &emitter, Value old) {
    return arith::getReductionOp(op.getKind(), emitter, op.getLoc(), old,
                                 op.getValue());
  });
  return success();
}

LogicalResult expandFloatAtomic(memref::GenericAtomicRMWOp op,
                                PatternRewriter &rewriter) {
  if (!isa<FloatType>(op.getType()))
    return failure();
  replaceWithSwapLoop(op, rewriter, [&](Emitter &emitter, Value old) {
    Block &body = op.getAtomicBody().front();
    IRMapping mapping;
    mapping.map(op.getCurrentValue(), old);
    for (Operation &each : body.without_terminator())
      emitter.clone(each, mapping);
    return mapping.lookupOrDefault(body.getTerminator()->getOperand(0));
  });
  return success();
}

/// LLVM's back end drops the ordering of an atomicrmw, but keeps fences.
LogicalResult expandOrdering(LLVM::AtomicRMWOp op, PatternRewriter &rewriter) {
  using Ordering = LLVM::AtomicOrdering;
  Ordering ordering = op.getOrdering();
  if (ordering == Ordering::monotonic)
    return failure();
  auto fence = [&](Ordering kind) {
    LLVM::FenceOp::create(rewriter, op.getLoc(), kind,
                          op.getSyncscope().value_or(""));
  };
  if (ordering != Ordering::acquire)
    fence(ordering == Ordering::seq_cst ? ordering : Ordering::acq_rel);
  rewriter.setInsertionPointAfter(op);
  if (ordering != Ordering::release)
    fence(Ordering::acq_rel);
  rewriter.modifyOpInPlace(op, [&] { op.setOrdering(Ordering::monotonic); });
  return success();
}

/// Upstream would call a function of its runtime for the host.
LogicalResult expandStridedCopy(memref::CopyOp op, PatternRewriter &rewriter) {
  auto from = dyn_cast<MemRefType>(op.getSource().getType());
  auto to = dyn_cast<MemRefType>(op.getTarget().getType());
  if (!from || !to ||
      (from.getLayout().isIdentity() && to.getLayout().isIdentity()))
    return failure();
  Emitter emitter(op.getLoc(), rewriter);
  SmallVector<Value> zeros(from.getRank(),
                           arith::ConstantIndexOp::create(emitter, 0)),
      ones(from.getRank(), arith::ConstantIndexOp::create(emitter, 1)), sizes;
  for (int64_t axis = 0; axis < from.getRank(); ++axis)
    sizes.push_back(emitter.createOrFold<memref::DimOp>(op.getSource(), axis));
  scf::buildLoopNest(
      emitter, op.getLoc(), zeros, sizes, ones,
      [&](OpBuilder &builder, Location location, ValueRange indices) {
        Value element =
            memref::LoadOp::create(builder, location, op.getSource(), indices);
        memref::StoreOp::create(builder, location, element, op.getTarget(),
                                indices);
      });
  rewriter.eraseOp(op);
  return success();
}

/// Upstream would take the memory from the heap or the stack, which are not
/// shared.
template <typename Op>
LogicalResult expandSharedAllocation(Op op, PatternRewriter &rewriter) {
  MemRefType type = op.getType();
  if (memorySpaceOf(op) != MemorySpace::Shared || !type.hasStaticShape() ||
      !type.getLayout().isIdentity())
    return failure();
  Emitter emitter(op.getLoc(), rewriter);
  rewriter.replaceOp(
      op, emitStaticShared(emitter, op, type, op.getAlignmentAttr()));
  return success();
}

LogicalResult dropSharedRelease(memref::DeallocOp op,
                                PatternRewriter &rewriter) {
  if (memorySpaceOf(op.getMemref()) != MemorySpace::Shared)
    return failure();
  rewriter.eraseOp(op);
  return success();
}

/// Moves a vector of several dimensions row by row.
template <typename Op>
LogicalResult expandRows(Op op, PatternRewriter &rewriter) {
  VectorType type = op.getVectorType();
  MemRefType buffer = op.getMemRefType();
  if (type.getRank() < 2 || type.getRank() > buffer.getRank() ||
      type.isScalable() || !buffer.getElementType().isIntOrIndexOrFloat())
    return failure();
  Emitter emitter(op.getLoc(), rewriter);
  constexpr bool kLoads = std::is_same_v<Op, vector::LoadOp>;
  Value loaded;
  if constexpr (kLoads)
    loaded = ub::PoisonOp::create(emitter, type);
  ArrayRef<int64_t> rows = type.getShape().drop_back();
  SmallVector<int64_t> strides = buffer.getStridesAndOffset().first;
  int64_t elementBytes = llvm::divideCeil(
      DataLayout::closest(op).getTypeSizeInBits(buffer.getElementType()), 8);
  for (int64_t row = 0; row < computeProduct(rows); ++row) {
    SmallVector<int64_t> position = delinearize(row, computeStrides(rows));
    SmallVector<Value> indices(op.getIndices());
    llvm::MaybeAlign alignment = op.getMaybeAlign();
    for (auto [axis, step] : llvm::enumerate(position)) {
      size_t own = indices.size() - type.getRank() + axis;
      indices[own] = emitter.createOrFold<arith::AddIOp>(
          indices[own], arith::ConstantIndexOp::create(emitter, step));
      int64_t stride = ShapedType::isDynamic(strides[own]) ? 1 : strides[own];
      if (alignment)
        alignment =
            llvm::commonAlignment(*alignment, step * stride * elementBytes);
    }
    if constexpr (kLoads) {
      Value part = vector::LoadOp::create(
          emitter,
          VectorType::get(type.getShape().back(), type.getElementType()),
          op.getBase(), indices, op.getNontemporal(), alignment);
      loaded = vector::InsertOp::create(emitter, part, loaded, position);
    } else {
      Value part =
          vector::ExtractOp::create(emitter, op.getValueToStore(), position);
      vector::StoreOp::create(emitter, part, op.getBase(), indices,
                              op.getNontemporal(), alignment);
    }
  }
  if constexpr (kLoads)
    rewriter.replaceOp(op, loaded);
  else
    rewriter.eraseOp(op);
  return success();
}

/// LLVM takes a run-time index only into a flat vector.
template <typename Op>
LogicalResult expandDynamicPosition(Op op, PatternRewriter &rewriter) {
  constexpr bool kExtracts = std::is_same_v<Op, vector::ExtractOp>;
  Value whole = op->getOperand(kExtracts ? 0 : 1);
  auto type = cast<VectorType>(whole.getType());
  if (!op.hasDynamicPosition() || type.getRank() < 2 || type.isScalable())
    return failure();
  Emitter emitter(op.getLoc(), rewriter);
  auto number = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(emitter, value);
  };
  SmallVector<Value> position =
      vector::getAsValues(emitter, op.getLoc(), op.getMixedPosition());
  Value start = number(0);
  for (auto [index, stride] :
       llvm::zip(position, computeStrides(type.getShape())))
    start = arith::AddIOp::create(
        emitter, start, arith::MulIOp::create(emitter, index, number(stride)));
  auto at = [&](int64_t element) -> OpFoldResult {
    return arith::AddIOp::create(emitter, start, number(element)).getResult();
  };
  Value flat = vector::ShapeCastOp::create(
      emitter, VectorType::get(type.getNumElements(), type.getElementType()),
      whole);
  SmallVector<Value> part;
  if constexpr (kExtracts) {
    int64_t count = computeProduct(type.getShape().drop_front(position.size()));
    for (int64_t element = 0; element < count; ++element)
      part.push_back(vector::ExtractOp::create(emitter, flat, at(element)));
    if (isa<VectorType>(op.getType()))
      rewriter.replaceOpWithNewOp<vector::FromElementsOp>(op, op.getType(),
                                                          part);
    else
      rewriter.replaceOp(op, part);
  } else {
    part = {op.getValueToStore()};
    if (isa<VectorType>(op.getValueToStoreType()))
      part = vector::ToElementsOp::create(emitter, part.front()).getElements();
    for (auto [element, value] : llvm::enumerate(part))
      flat = vector::InsertOp::create(emitter, value, flat, at(element));
    rewriter.replaceOpWithNewOp<vector::ShapeCastOp>(op, type, flat);
  }
  return success();
}

} // namespace

Value tf::emitStaticShared(Emitter &emitter, Operation *user, MemRefType type,
                           IntegerAttr alignment) {
  OpBuilder detached(emitter.getContext());
  auto global = memref::GlobalOp::create(
      detached, emitter.getLoc(), "tf_static_shared",
      emitter.getStringAttr("private"), type,
      /*initial_value=*/emitter.getUnitAttr(), /*constant=*/false, alignment);
  StringAttr name =
      SymbolTable(SymbolTable::getNearestSymbolTable(user)).insert(global);
  return memref::GetGlobalOp::create(emitter, type, name.getValue());
}

void tf::populateMemoryExpansions(RewritePatternSet &patterns) {
  patterns.add(expandAtomicProduct)
      .add(expandFloatAtomic)
      .add(expandOrdering)
      .add(expandStridedCopy)
      .add(expandSharedAllocation<memref::AllocOp>)
      .add(expandSharedAllocation<memref::AllocaOp>)
      .add(dropSharedRelease)
      .add(expandRows<vector::LoadOp>)
      .add(expandRows<vector::StoreOp>)
      .add(expandDynamicPosition<vector::ExtractOp>)
      .add(expandDynamicPosition<vector::InsertOp>);
}
