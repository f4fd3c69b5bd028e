//===- TilePatterns.cpp - Lowering buffers, allocations and views ---------===//

#include "LoweredTile.h"
#include "Patterns.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Dialect/Dialect.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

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
struct LowerAllocation : OpConversionPattern<AllocSharedOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(AllocSharedOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    llvm::Expected<const Target &> target = targetOf(op);
    if (!target)
      return diagnose(op, target.takeError());
    Operation *kernel = kernelOf(op);
    llvm::Expected<SharedPlacement> placement =
        placeSharedMemory(kernel, *target);
    if (!placement)
      return diagnose(op, placement.takeError());
    rewriter.modifyOpInPlace(kernel, [&] {
      kernel->setAttr(TileFerryDialect::kSharedBytesAttrName,
                      rewriter.getI64IntegerAttr(placement->totalBytes));
    });

    LLVM::GlobalOp array = sharedArray(op, placement->alignBytes, rewriter);
    Emitter emitter(op.getLoc(), rewriter);
    const auto *slot = llvm::find_if(placement->slots, [&](const auto &each) {
      return each.allocation == op;
    });
    LoweredTile tile{advance(emitter, LLVM::AddressOfOp::create(emitter, array),
                             slot->offsetBytes, 8)};
    rewriter.replaceOpWithMultiple(op, {tile.values(emitter)});
    return success();
  }

  static LLVM::GlobalOp sharedArray(Operation *user, uint64_t alignBytes,
                                    ConversionPatternRewriter &rewriter) {
    Operation *module = SymbolTable::getNearestSymbolTable(user);
    auto array = dyn_cast_or_null<LLVM::GlobalOp>(
        SymbolTable::lookupSymbolIn(module, kSharedSymbol));
    if (!array) {
      OpBuilder::InsertionGuard guard(rewriter);
      rewriter.setInsertionPointToStart(&module->getRegion(0).front());
      return LLVM::GlobalOp::create(
          rewriter, module->getLoc(),
          LLVM::LLVMArrayType::get(rewriter.getI8Type(), 0),
          /*isConstant=*/false, LLVM::Linkage::External, kSharedSymbol,
          Attribute(), alignBytes, unsigned(NVVM::NVVMMemorySpace::Shared));
    }
    if (array.getAlignment() < alignBytes)
      rewriter.modifyOpInPlace(array, [&] { array.setAlignment(alignBytes); });
    return array;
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

} // namespace

void tf::populateTilePatterns(const TypeConverter &converter,
                              RewritePatternSet &patterns) {
  patterns.add<LowerGlobal, LowerAllocation, LowerView>(converter,
                                                        patterns.getContext());
}
