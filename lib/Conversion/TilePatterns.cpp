//===- TilePatterns.cpp - Lowering buffers, allocations and views ---------===//

#include "LoweredTile.h"
#include "Patterns.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Dialect/Dialect.h"
#include "tf/Support/Error.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace tf;

namespace {

constexpr StringLiteral kSharedSymbol = "tf_shared";

struct LowerGlobal : OpConversionPattern<GlobalOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(GlobalOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Emitter emitter(op.getLoc(), rewriter);
    MLIRContext *context = getContext();
    Integer address =
        fromIndex(emitter, memref::ExtractAlignedPointerAsIndexOp::create(
                               emitter, adaptor.getBuffer()));
    Value start = LLVM::AddrSpaceCastOp::create(
        emitter,
        LLVM::LLVMPointerType::get(context,
                                   unsigned(NVVM::NVVMMemorySpace::Global)),
        LLVM::IntToPtrOp::create(emitter, LLVM::LLVMPointerType::get(context),
                                 address.value()));
    Integer offset = int64_t(op.getOffset());
    if (op.getIndex())
      offset = fromIndex(emitter, adaptor.getIndex()) * int64_t(op.getStep()) +
               offset;

    TileType type = op.getType();
    LoweredTile tile{advance(emitter, start, offset, type.getElementBits())};
    for (Value entry : adaptor.getEntries())
      tile.entries.push_back(fromIndex(emitter, entry));
    rewriter.replaceOpWithMultiple(op, {tile.values(emitter)});
    return success();
  }
};

/// All kernels of a module place their tiles in one array of dynamic size,
/// since a static one cannot pass 48 KiB.
LLVM::GlobalOp sharedArray(OpBuilder &builder, Operation *user,
                           uint64_t alignBytes) {
  Operation *module = SymbolTable::getNearestSymbolTable(user);
  auto array = dyn_cast_or_null<LLVM::GlobalOp>(
      SymbolTable::lookupSymbolIn(module, kSharedSymbol));
  if (!array) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(&module->getRegion(0).front());
    return LLVM::GlobalOp::create(
        builder, module->getLoc(),
        LLVM::LLVMArrayType::get(builder.getI8Type(), 0),
        /*isConstant=*/false, LLVM::Linkage::External, kSharedSymbol,
        Attribute(), alignBytes, unsigned(NVVM::NVVMMemorySpace::Shared));
  }
  if (array.getAlignment() < alignBytes)
    array.setAlignment(alignBytes);
  return array;
}

/// Also has the launch give the kernel at least what `placement` takes.
Value emitSharedAddress(Emitter &emitter, Operation *user,
                        const SharedPlacement &placement, int64_t offsetBytes) {
  Operation *kernel = kernelOf(user);
  StringRef name = TileFerryDialect::kSharedBytesAttrName;
  auto known = kernel->getAttrOfType<IntegerAttr>(name);
  if (!known || known.getValue().slt(placement.totalBytes))
    kernel->setAttr(name, emitter.getI64IntegerAttr(placement.totalBytes));
  LLVM::GlobalOp array = sharedArray(emitter, user, placement.alignBytes);
  return advance(emitter, LLVM::AddressOfOp::create(emitter, array),
                 offsetBytes, 8);
}

struct LowerAllocation : OpConversionPattern<AllocSharedOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(AllocSharedOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    llvm::Expected<const Target &> target = targetOf(op);
    if (!target)
      return diagnose(op, target.takeError());
    llvm::Expected<SharedPlacement> placement =
        placeSharedMemory(kernelOf(op), *target);
    if (!placement)
      return diagnose(op, placement.takeError());
    Emitter emitter(op.getLoc(), rewriter);
    const auto *slot = llvm::find_if(placement->slots, [&](const auto &each) {
      return each.allocation == op;
    });
    LoweredTile tile{
        emitSharedAddress(emitter, op, *placement, slot->offsetBytes)};
    rewriter.replaceOpWithMultiple(op, {tile.values(emitter)});
    return success();
  }
};

struct LowerView : OpInterfaceConversionPattern<TileViewOpInterface> {
  using OpInterfaceConversionPattern::OpInterfaceConversionPattern;

  LogicalResult
  matchAndRewrite(TileViewOpInterface op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    llvm::Expected<View> view = op.getView();
    if (!view)
      return diagnose(op, view.takeError());
    Emitter emitter(op.getLoc(), rewriter);
    LoweredTile source = LoweredTile::of(emitter, operands.front());
    auto scaled = [&](ScaledEntry entry) {
      return (entry.entry ? source.entries[*entry.entry] : 1) * entry.scale;
    };
    Integer sum = 0;
    for (const OffsetTerm &term : view->terms) {
      Integer index =
          term.index ? fromIndex(emitter, operands[1 + *term.index][0]) : 0;
      Integer digit = (index * term.step + term.bias) / term.divisor;
      if (term.modulus)
        digit = digit % term.modulus;
      sum = sum + digit * scaled(term.stride);
    }
    LoweredTile tile{
        advance(emitter, source.base,
                (view->termsMoveBase ? sum : 0) + view->baseElements,
                view->tile.elementBits)};
    tile.offsetTerm = source.offsetTerm + (view->termsMoveBase ? 0 : sum);
    for (ScaledEntry entry : view->entries)
      tile.entries.push_back(scaled(entry));
    rewriter.replaceOpWithMultiple(op, {tile.values(emitter)});
    return success();
  }
};

/// Canonicalization makes one of an scf.if that only picks a tile.
struct LowerSelect : OpConversionPattern<arith::SelectOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(arith::SelectOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (!isa<TileType>(op.getType()))
      return failure();
    SmallVector<Value> parts;
    for (auto [ifTrue, ifFalse] :
         llvm::zip_equal(adaptor.getTrueValue(), adaptor.getFalseValue()))
      parts.push_back(arith::SelectOp::create(rewriter, op.getLoc(),
                                              adaptor.getCondition().front(),
                                              ifTrue, ifFalse));
    rewriter.replaceOpWithMultiple(op, {parts});
    return success();
  }
};

/// Such a tile starts a pipelined loop, or stands for a dead value.
struct LowerPoison : OpConversionPattern<ub::PoisonOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(ub::PoisonOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Type> types;
    if (failed(getTypeConverter()->convertType(op.getType(), types)))
      return failure();
    auto parts = llvm::map_to_vector(types, [&](Type type) -> Value {
      return LLVM::PoisonOp::create(rewriter, op.getLoc(), type);
    });
    rewriter.replaceOpWithMultiple(op, {parts});
    return success();
  }
};

} // namespace

llvm::Expected<Value> tf::emitWorkspace(Emitter &emitter, Operation *user,
                                        const Target &target,
                                        int64_t offsetBytes,
                                        int64_t sizeBytes) {
  auto kernel = dyn_cast_if_present<gpu::GPUFuncOp>(kernelOf(user));
  if (!kernel || !kernel.isKernel())
    return makeError(
        "needs shared memory of its own, so it must stand in a "
        "gpu.func kernel; inline its function, or outline its launch");
  llvm::Expected<SharedPlacement> placement =
      placeSharedMemory(kernel, target, offsetBytes + sizeBytes);
  if (!placement)
    return makeError("needs {0} B of shared memory of its own: {1}", sizeBytes,
                     llvm::toString(placement.takeError()));
  return emitSharedAddress(emitter, user, *placement,
                           placement->workspaceOffsetBytes + offsetBytes);
}

void tf::populateTilePatterns(const TypeConverter &converter,
                              RewritePatternSet &patterns) {
  patterns
      .add<LowerGlobal, LowerAllocation, LowerView, LowerSelect, LowerPoison>(
          converter, patterns.getContext());
}
