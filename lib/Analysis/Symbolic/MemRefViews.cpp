//===- MemRefViews.cpp - Buffers and their views --------------------------===//

#include "SymbolicValues.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace tf;
using namespace tf::lanes;

/// LLVM raises a variable that states no alignment, and is larger, to this.
constexpr int64_t kPreferredAlignBytes = 16;

int64_t tf::lanes::elementBytesOf(Type type) {
  if (auto vector = dyn_cast<VectorType>(type)) {
    Type element = vector.getElementType();
    if (vector.getRank() != 1 || vector.isScalable() ||
        (element.isIntOrFloat() && element.getIntOrFloatBitWidth() < 8))
      return 0;
    return llvm::PowerOf2Ceil(vector.getNumElements() *
                              elementBytesOf(element));
  }
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * elementBytesOf(complex.getElementType());
  if (!type.isIntOrIndexOrFloat())
    return 0;
  return llvm::PowerOf2Ceil(llvm::divideCeil(
      type.isIndex() ? integerBitsOf(type) : type.getIntOrFloatBitWidth(), 8));
}

static int64_t alignmentOf(Attribute stated) {
  auto bytes = dyn_cast_if_present<IntegerAttr>(stated);
  return bytes && bytes.getValue().isPowerOf2()
             ? int64_t(bytes.getValue().getLimitedValue(int64_t{1} << 30))
             : 1;
}

/// The alignment that reaches LLVM with the buffer.
static int64_t loweredAlignmentOf(Value buffer, MemorySpace space) {
  Attribute stated = argumentAttribute(buffer, "llvm.align");
  bool isVariable = space == MemorySpace::Shared && isa<BlockArgument>(buffer);
  if (auto use = buffer.getDefiningOp<memref::GetGlobalOp>()) {
    auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
        use, use.getNameAttr());
    stated = global ? global.getAlignmentAttr() : nullptr;
    isVariable = global && space == MemorySpace::Shared;
  } else if (isa_and_present<memref::AllocOp, memref::AllocaOp>(
                 buffer.getDefiningOp())) {
    stated = buffer.getDefiningOp()->getAttr("alignment");
    isVariable = space == MemorySpace::Shared;
  } else if (auto argument = dyn_cast<BlockArgument>(buffer)) {
    auto function =
        dyn_cast<gpu::GPUFuncOp>(argument.getOwner()->getParentOp());
    int attribution =
        function ? int(argument.getArgNumber() - function.getNumArguments())
                 : 0;
    isVariable &= attribution >= 0;
    if (function && isVariable)
      stated = function.getWorkgroupAttributionAttr(attribution, "llvm.align");
  }
  auto type = cast<MemRefType>(buffer.getType());
  if (!stated && isVariable && type.hasStaticShape() &&
      type.getNumElements() >
          kPreferredAlignBytes /
              std::max<int64_t>(elementBytesOf(type.getElementType()), 1))
    return kPreferredAlignBytes;
  return alignmentOf(stated);
}

MemRefView SymbolicValues::reshape(MemRefView view, MemRefType type) {
  bool varies = false;
  for (Expr each : llvm::concat<Expr>(view.sizes, view.strides))
    varies |= !each->isSameInBlock();
  auto unknown = [&](IntegerFacts facts) {
    return varies ? pool.opaque("the shape of a view that differs by thread")
                  : pool.unknown(kBufferShape, facts);
  };
  view.sizes = llvm::map_to_vector<4>(type.getShape(), [&](int64_t size) {
    return ShapedType::isDynamic(size) ? unknown({0}) : pool.constant(size);
  });
  view.strides.assign(type.getRank(), pool.constant(1));
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (type.getLayout().isIdentity()) {
    // A buffer that is accessed has no empty dimension.
    for (int64_t axis = type.getRank() - 1; axis > 0; --axis)
      view.strides[axis - 1] = pool.multiply(
          view.strides[axis],
          type.isDynamicDim(axis) ? unknown({1}) : view.sizes[axis]);
  } else if (succeeded(type.getStridesAndOffset(strides, offset))) {
    for (auto [stride, stated] : llvm::zip(view.strides, strides))
      stride =
          ShapedType::isDynamic(stated) ? unknown({}) : pool.constant(stated);
  } else {
    view.start = pool.opaque("a layout that has no strides; normalize it");
  }
  return view;
}

MemRefView SymbolicValues::viewOfBuffer(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  int64_t elementBytes =
      std::max<int64_t>(elementBytesOf(type.getElementType()), 1);
  MemRefView view{memorySpaceOf(memref)};
  view.loweredAlignBytes = loweredAlignmentOf(memref, view.space);
  int64_t alignBytes =
      std::max({view.loweredAlignBytes,
                isa<ComplexType>(type.getElementType()) ? elementBytes / 2
                                                        : elementBytes,
                alignmentOf(argumentAttribute(
                    memref, TileFerryDialect::kAlignAttrName))});
  view.buffer = pool.multiply(pool.unknown(kBufferStart), alignBytes);

  auto argument = dyn_cast<BlockArgument>(memref);
  Operation *op = memref.getDefiningOp();
  bool isSharedAllocation =
      isa_and_present<memref::AllocOp>(op) && view.space == MemorySpace::Shared;
  if (!isOnHost(memref) && !isSharedAllocation &&
      !isa_and_present<memref::GetGlobalOp, memref::AllocaOp,
                       gpu::DynamicSharedMemoryOp>(op)) {
    // A choice or a call may give each lane another buffer.
    Expr source =
        argument && argument.getOwner()->getParentOp() == kernel
            ? evaluateArgument(argument, 0)
            : pool.opaque("a buffer that comes from " +
                          (op ? op : argument.getOwner()->getParentOp())
                              ->getName()
                              .getStringRef());
    if (source->isOpaque())
      view.buffer = source;
  }

  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (type.getLayout().isIdentity() ||
      failed(type.getStridesAndOffset(strides, offset)))
    offset = 0;
  view.start =
      pool.sum({{view.buffer},
                {ShapedType::isDynamic(offset) ? pool.unknown(kBufferShape)
                                               : pool.constant(offset),
                 elementBytes}});
  return reshape(std::move(view), type);
}

Expr SymbolicValues::addressOf(const MemRefView &view, ArrayRef<Expr> indices,
                               int64_t elementBytes) {
  SmallVector<Term, 5> terms = {{view.start}};
  for (auto [index, stride] : llvm::zip(indices, view.strides)) {
    int64_t factor;
    if (stride->isConstant() &&
        !llvm::MulOverflow(stride->constant, elementBytes, factor))
      terms.push_back({index, factor});
    else
      terms.push_back({pool.multiply(index, stride), elementBytes});
  }
  return pool.sum(terms);
}

MemRefView SymbolicValues::evaluateView(Value memref) {
  Operation *op = memref.getDefiningOp();
  if (!isa_and_present<memref::SubViewOp, memref::AssumeAlignmentOp,
                       memref::CastOp, memref::MemorySpaceCastOp,
                       memref::ReinterpretCastOp, memref::ViewOp,
                       memref::ExpandShapeOp, memref::CollapseShapeOp,
                       memref::TransposeOp, memref::ExtractStridedMetadataOp>(
          op) ||
      !isa<MemRefType>(op->getOperandTypes()[0]) || recursion > kMaxRecursion)
    return viewOfBuffer(memref);
  auto type = cast<MemRefType>(memref.getType());
  int64_t elementBytes = elementBytesOf(type.getElementType());
  MemRefView view = viewOf(op->getOperand(0));
  auto evaluateAll = [&](ArrayRef<OpFoldResult> all) {
    return llvm::map_to_vector<4>(
        all, [&](OpFoldResult each) { return valueOf(each); });
  };

  if (isa<memref::CastOp, memref::MemorySpaceCastOp>(op))
    return view;
  if (auto promise = dyn_cast<memref::AssumeAlignmentOp>(op)) {
    int64_t alignBytes = promise.getAlignment();
    if (!view.start->hasThread &&
        view.start->facts.alignment(alignBytes) < alignBytes) {
      Expr aligned = pool.multiply(
          pool.unknown(kBufferStart | (view.start->origins & kPerWarp)),
          alignBytes);
      view.buffer = pool.sum({{view.buffer}, {view.start, -1}, {aligned}});
      view.start = aligned;
    }
    // Upstream's lowering of these views looks through the op, and so drops it
    // unless something else uses it.
    if (!llvm::all_of(op->getUsers(),
                      llvm::IsaPred<memref::SubViewOp, memref::ExpandShapeOp,
                                    memref::CollapseShapeOp, memref::DimOp,
                                    memref::ExtractStridedMetadataOp>))
      view.loweredAlignBytes = std::max(view.loweredAlignBytes, alignBytes);
    return view;
  }
  if (auto window = dyn_cast<memref::SubViewOp>(op)) {
    view.start =
        addressOf(view, evaluateAll(window.getMixedOffsets()), elementBytes);
    Exprs sizes = evaluateAll(window.getMixedSizes());
    Exprs steps = evaluateAll(window.getMixedStrides());
    Exprs strides = std::exchange(view.strides, {});
    view.sizes.clear();
    llvm::SmallBitVector dropped = window.getDroppedDims();
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      if (dropped[axis])
        continue;
      view.sizes.push_back(sizes[axis]);
      view.strides.push_back(pool.multiply(strides[axis], steps[axis]));
    }
    return view;
  }
  if (auto cast = dyn_cast<memref::ReinterpretCastOp>(op)) {
    view.start = pool.sum(
        {{view.buffer}, {valueOf(cast.getMixedOffsets()[0]), elementBytes}});
    view.sizes = evaluateAll(cast.getMixedSizes());
    view.strides = evaluateAll(cast.getMixedStrides());
    return view;
  }
  if (auto bytes = dyn_cast<memref::ViewOp>(op))
    view.buffer = view.start =
        pool.add(view.start, valueOf(bytes.getByteShift(), 0));
  if (isa<memref::ExtractStridedMetadataOp>(op))
    view.start = view.buffer;
  return reshape(std::move(view), type);
}

MemRefView SymbolicValues::viewOf(Value memref) {
  if (auto known = views.find(memref); known != views.end())
    return known->second;
  llvm::SaveAndRestore deeper(recursion, recursion + 1);
  MemRefView view = evaluateView(memref);
  return views[memref] = std::move(view);
}

Expr SymbolicValues::evaluateShape(OpResult result) {
  Operation *op = result.getOwner();
  if (!isa<memref::DimOp, memref::ExtractStridedMetadataOp>(op) ||
      !isa<MemRefType>(op->getOperandTypes()[0]))
    return nullptr;
  MemRefView view = viewOf(op->getOperand(0));
  if (auto size = dyn_cast<memref::DimOp>(op)) {
    Expr axis = valueOf(size.getIndex(), 0);
    return axis->isConstant() && size_t(axis->constant) < view.sizes.size()
               ? view.sizes[axis->constant]
               : nullptr;
  }
  // The results are the buffer, the offset, the sizes and the strides.
  Exprs metadata = {
      view.buffer,
      pool.divide(pool.subtract(view.start, view.buffer),
                  elementBytesOf(getElementTypeOrSelf(op->getOperand(0))))};
  metadata.append(view.sizes);
  metadata.append(view.strides);
  return metadata[result.getResultNumber()];
}
