//===- LoweredAccess.cpp - From an upstream op to its instructions --------===//
//
// This follows upstream's lowering: a vector goes row by row, each row in the
// widest pieces that its alignment allows, and masked ones element by element.
//
//===----------------------------------------------------------------------===//

#include "LoweredAccess.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

#include <bit>

using namespace mlir;
using namespace tf;
using namespace tf::lanes;

namespace {

/// Whether a loop moves a global address by less than a sector a trip, for more
/// trips than the fields of a struct would take.
bool walksArray(const AccessPart &part) {
  constexpr int64_t kFieldTrips = 4;
  int64_t sectorBytes = part.target->sectorBytes;
  return isGlobal(part.traffic) && part.address &&
         part.address->op == Operator::Sum &&
         llvm::any_of(part.address->terms, [&](const Term &term) {
           const Node &counter = *term.node;
           return counter.op == Operator::Unknown &&
                  counter.origins & kLoopIndex && counter.facts.low == 0 &&
                  counter.facts.high >= kFieldTrips &&
                  term.factor > -sectorBytes && term.factor < sectorBytes;
         });
}

/// The most bytes that one op may move for one lane.
constexpr int64_t kMaxLaneBytes = 4096;

class AccessBuilder {
public:
  AccessBuilder(Operation *op, SymbolicValues &values, ExpressionPool &pool,
                const AccessPart &common)
      : op(op), values(values), pool(pool), common(common),
        target(*common.target) {}

  LoweredAccess build() && {
    TypeSwitch<Operation *>(op)
        .Case<memref::LoadOp, memref::StoreOp>([&](auto scalar) {
          addScalar(scalar.getMemRef(), values.valuesOf(scalar.getIndices()));
        })
        .Case<affine::AffineLoadOp, affine::AffineStoreOp>([&](auto scalar) {
          addScalar(scalar.getMemRef(), affineIndicesOf(scalar));
        })
        .Case<affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>(
            [&](auto dense) {
              addDense(dense.getMemRef(), affineIndicesOf(dense),
                       dense.getVectorType(), nullptr);
            })
        .Case<vector::LoadOp, vector::StoreOp>([&](auto dense) {
          addDense(dense.getBase(), values.valuesOf(dense.getIndices()),
                   dense.getVectorType(), nullptr);
        })
        .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>([&](auto dense) {
          addDense(dense.getBase(), values.valuesOf(dense.getIndices()),
                   dense.getVectorType(), dense.getMask());
        })
        .Case<vector::GatherOp, vector::ScatterOp>([&](auto scattered) {
          addScattered(scattered.getBase(), scattered.getOffsets(),
                       scattered.getMask(), scattered.getIndices());
        })
        .Case<vector::ExpandLoadOp, vector::CompressStoreOp>([&](auto packed) {
          addScattered(packed.getBase(), packed.getIndices(), packed.getMask(),
                       nullptr);
        })
        .Case(
            [&](VectorTransferOpInterface transfer) { addTransfer(transfer); })
        .Case([&](nvgpu::DeviceAsyncCopyOp copy) { addAsyncCopy(copy); })
        .Case([&](nvgpu::LdMatrixOp load) { addMatrixLoad(load); })
        .Default([&](Operation *) {
          fail("there is no model of " + op->getName().getStringRef());
        });
    for (const AccessPart &part : access.parts)
      for (Expr root : {part.address, part.otherSide, part.sourceBytes})
        if (root && root->isOpaque())
          fail((root == part.sourceBytes ? "its size depends on "
                                         : "its address depends on ") +
               root->reason);
    if (!access.reason.empty())
      access.parts.clear();
    access.walksArray = llvm::any_of(access.parts, walksArray);
    return std::move(access);
  }

private:
  void fail(const Twine &reason) {
    if (access.reason.empty())
      access.reason = reason.str();
  }

  template <typename OpT>
  Exprs affineIndicesOf(OpT affine) {
    return values.resultsOf(affine.getAffineMap(), affine.getMapOperands());
  }

  /// Makes `memref` the one that later runs are in. `moved` is what a lane
  /// loads or stores, if that is no element.
  bool open(Value memref, VectorType moved = {}) {
    view = values.viewOf(memref);
    Type element = getElementTypeOrSelf(memref);
    elementBytes = elementBytesOf(element);
    if (auto stated = dyn_cast<AlignmentAttrOpInterface>(op))
      if (llvm::MaybeAlign bytes = stated.getMaybeAlign())
        statedAlignBytes = std::min<uint64_t>(bytes->value(), target.lineBytes);
    if (!elementBytes || elementBytes > kMaxLaneBytes)
      fail("the size of its elements is not known");
    else if (moved && element.isIntOrFloat() &&
             element.getIntOrFloatBitWidth() < 8)
      fail("it moves a vector of elements smaller than a byte");
    else if (moved && moved.isScalable())
      fail("it moves a scalable vector");
    else if (moved && moved.getNumElements() > kMaxLaneBytes / elementBytes)
      fail("a lane may move more than " + Twine(kMaxLaneBytes) + " B");
    naturalAlignBytes =
        isa<ComplexType>(element) ? elementBytes / 2 : elementBytes;
    return access.reason.empty();
  }

  /// The traffic of a plain load or store. Only the addresses matter of an
  /// access to memory that is not modelled.
  Traffic traffic() const {
    bool loads = op->getNumResults();
    switch (view.space) {
    case MemorySpace::Global:
      return loads ? Traffic::GlobalLoad : Traffic::GlobalStore;
    case MemorySpace::Shared:
    case MemorySpace::Private:
    case MemorySpace::Constant:
    case MemorySpace::Unknown:
      return loads ? Traffic::SharedLoad : Traffic::SharedStore;
    }
    llvm_unreachable("every space is handled");
  }

  AccessPart &addPart(Expr address, int64_t alignBytes, Traffic traffic) {
    AccessPart &part = access.parts.emplace_back(common);
    part.traffic = traffic;
    part.address = address;
    part.alignBytes = std::min<int64_t>(alignBytes, target.lineBytes);
    return part;
  }

  /// The part that `address` lies at a known distance from, made if need be.
  std::pair<AccessPart &, int64_t> partFor(Expr address, int64_t alignBytes,
                                           Expr guard) {
    if (!access.parts.empty() && guard == lastGuard)
      if (Expr distance = pool.subtract(address, access.parts.back().address);
          distance->isConstant())
        return {access.parts.back(), distance->constant};
    AccessPart &part = addPart(address, alignBytes, traffic());
    part.operation =
        op->getNumResults() ? SharedOperation::Load : SharedOperation::Store;
    lastGuard = guard;
    if (guard)
      part.guards.push_back(guard);
    return {part, 0};
  }

  /// `promisedBytes` is the alignment that the op gives this very run.
  void addRun(Expr address, int64_t bytes, int64_t promisedBytes,
              Expr guard = nullptr) {
    int64_t widest = widestBytesOf(target, traffic());
    int64_t fullBytes =
        std::min<int64_t>(std::bit_floor(uint64_t(bytes)), widest);
    int64_t alignBytes = std::max(
        promisedBytes, address->facts.alignment(view.loweredAlignBytes));
    if (promisedBytes < fullBytes && alignBytes > promisedBytes)
      access.infersAlignment = true;
    if (alignBytes < fullBytes && access.limit == WidthLimit::Size) {
      auto isStart = [](Term term) {
        return term.node->origins == kBufferStart;
      };
      access.otherWidthBytes =
          pool.partition(address, isStart).second->facts.alignment(fullBytes);
      access.limit = access.otherWidthBytes > alignBytes
                         ? WidthLimit::UnstatedAlignment
                         : WidthLimit::Offsets;
    }
    auto [part, start] = partFor(address, promisedBytes, guard);
    for (int64_t done = 0; done < bytes;) {
      int width =
          std::min<int64_t>({alignBytes, widest,
                             int64_t(std::bit_floor(uint64_t(bytes - done)))});
      part.pieces.push_back({start + done, width});
      done += width;
    }
  }

  /// What the op's own alignment promises of an address near its first.
  int64_t promiseAt(Expr address, Expr first) {
    int64_t stated = statedAlignBytes ? statedAlignBytes : naturalAlignBytes;
    return address == first
               ? stated
               : pool.subtract(address, first)->facts.alignment(stated);
  }

  void addScalar(Value memref, ArrayRef<Expr> indices) {
    if (!open(memref))
      return;
    int64_t bytes = elementBytes;
    // A vector's padding is not moved.
    if (auto vector = dyn_cast<VectorType>(getElementTypeOrSelf(memref)))
      bytes = vector.getNumElements() * elementBytesOf(vector.getElementType());
    // Upstream translates with LLVM's default data layout, which aligns no
    // integer further. Our own pipeline has the GPU's.
    constexpr int64_t kIntegerAlignBytes = 4;
    auto module = op->getParentOfType<gpu::GPUModuleOp>();
    bool hasTwoLayouts = getElementTypeOrSelf(memref).isIntOrIndex() &&
                         !statedAlignBytes &&
                         !(module && module->hasAttr("llvm.data_layout"));
    if (hasTwoLayouts)
      naturalAlignBytes = std::min(naturalAlignBytes, kIntegerAlignBytes);
    Expr address = values.addressOf(view, indices, elementBytes);
    addRun(address, bytes, promiseAt(address, address));
    if (!hasTwoLayouts || access.parts.back().pieces.size() == 1)
      return;
    AccessPart narrow = access.parts.pop_back_val();
    addRun(address, bytes, elementBytes);
    access.parts.insert(access.parts.begin(), std::move(narrow));
    access.dependsOnPipeline = true;
  }

  /// A box of elements along some of the memref's dimensions.
  struct Box {
    Exprs origin;
    SmallVector<unsigned> axes;
    SmallVector<int64_t> extents;
    /// For each axis, it tells whether elements past the memref's end are left
    /// out.
    SmallVector<bool> isClipped;
    /// It has the box's shape.
    Value mask;
  };

  void addBox(const Box &box) {
    int64_t count = computeProduct(box.extents);
    bool isRow = !box.axes.empty() &&
                 box.axes.back() + 1 == box.origin.size() &&
                 view.strides.back()->is(1);
    int64_t rowElements = isRow ? box.extents.back() : 1;
    SmallVector<int64_t> strides = computeStrides(box.extents);
    Expr first = values.addressOf(view, box.origin, elementBytes);
    for (int64_t row = 0; row < count; row += rowElements) {
      SmallVector<int64_t> position = delinearize(row, strides);
      Exprs indices = box.origin;
      for (auto [axis, step] : llvm::zip(box.axes, position))
        indices[axis] = pool.add(indices[axis], step);
      Expr address =
          row ? values.addressOf(view, indices, elementBytes) : first;
      Expr rowGuard = nullptr;
      for (auto [axis, isClipped] : llvm::zip(box.axes, box.isClipped))
        if (isClipped && !(isRow && axis == box.axes.back()))
          rowGuard = both(rowGuard, pool.less(indices[axis], view.sizes[axis]));
      Exprs guards =
          guardsOfRow(box, row, rowElements,
                      isRow && box.isClipped.back() ? indices.back() : nullptr);
      if (llvm::all_of(guards, [](Expr guard) { return !guard; })) {
        addRun(address, rowElements * elementBytes, promiseAt(address, first),
               rowGuard);
        continue;
      }
      access.limit = WidthLimit::Mask;
      for (auto [index, guard] : llvm::enumerate(guards)) {
        Expr each = pool.add(address, index * elementBytes);
        addRun(each, elementBytes, promiseAt(each, first),
               both(rowGuard, guard));
      }
    }
    if (!isRow && count > 1)
      access.limit = WidthLimit::Scattered;
  }

  /// Null stands for a guard that always holds.
  Expr both(Expr a, Expr b) {
    Expr result = a && b ? pool.both(a, b) : a ? a : b;
    return result && result->is(1) ? nullptr : result;
  }

  /// `column` is the row's first, if the memref's end clips it.
  Exprs guardsOfRow(const Box &box, int64_t row, int64_t count, Expr column) {
    Exprs guards;
    if (!box.mask && !column)
      return guards;
    for (int64_t index = 0; index < count; ++index)
      guards.push_back(
          both(box.mask ? values.valueOf(box.mask, row + index) : nullptr,
               column ? pool.less(pool.add(column, index), view.sizes.back())
                      : nullptr));
    return guards;
  }

  void addDense(Value memref, Exprs indices, VectorType type, Value mask) {
    if (isa<VectorType>(getElementTypeOrSelf(memref)))
      return addScalar(memref, indices);
    if (!open(memref, type))
      return;
    if (size_t(type.getRank()) > indices.size())
      return type.getNumElements() == 1 && !mask
                 ? addScalar(memref, indices)
                 : fail("its vector has more dimensions than its memref");
    Box box{.origin = std::move(indices), .mask = mask};
    box.axes = llvm::to_vector(llvm::seq<unsigned>(
        box.origin.size() - type.getRank(), box.origin.size()));
    box.extents.assign(type.getShape());
    box.isClipped.resize(type.getRank());
    addBox(box);
  }

  void addTransfer(VectorTransferOpInterface transfer) {
    if (isa<VectorType>(transfer.getShapedType().getElementType()))
      return fail("it transfers a memref of vectors");
    if (!open(transfer.getBase(), transfer.getVectorType()))
      return;
    Box box{.origin = values.valuesOf(transfer.getIndices()),
            .mask = transfer.getMask()};
    if (auto masking = dyn_cast<vector::MaskOp>(op->getParentOp()))
      box.mask = masking.getMask();
    // Masks, like the lowering, follow the memref's order of dimensions.
    AffineMap map = transfer.getPermutationMap();
    for (unsigned axis = 0; axis < map.getNumDims(); ++axis) {
      std::optional<unsigned> mode =
          map.getResultPosition(getAffineDimExpr(axis, op->getContext()));
      if (!mode)
        continue;
      box.axes.push_back(axis);
      box.extents.push_back(transfer.getVectorType().getDimSize(*mode));
      box.isClipped.push_back(!transfer.isDimInBounds(*mode));
    }
    addBox(box);
  }

  /// With no `offsets`, the elements that the mask keeps lie side by side.
  void addScattered(Value memref, ValueRange indices, Value mask,
                    Value offsets) {
    auto type = cast<VectorType>(mask.getType());
    if (!open(memref, type))
      return;
    access.limit = offsets ? WidthLimit::Scattered : WidthLimit::Mask;
    Expr first = values.addressOf(view, values.valuesOf(indices), elementBytes);
    Expr kept = pool.constant(0);
    auto masking = dyn_cast<vector::MaskOp>(op->getParentOp());
    for (int64_t element = 0; element < type.getNumElements(); ++element) {
      Expr guard = values.valueOf(mask, element);
      Expr offset = offsets ? values.valueOf(offsets, element) : kept;
      kept = offsets ? kept : pool.add(kept, guard);
      addRun(pool.sum({{first}, {offset, elementBytes}}), elementBytes,
             naturalAlignBytes,
             both(guard, masking ? values.valueOf(masking.getMask(), element)
                                 : nullptr));
    }
  }

  void addAsyncCopy(nvgpu::DeviceAsyncCopyOp copy) {
    if (!open(copy.getSrc(),
              VectorType::get(1, IndexType::get(op->getContext()))))
      return;
    int64_t elements = copy.getDstElements().getLimitedValue(kMaxLaneBytes);
    int widthBytes = elements * elementBytes;
    if (!target.hasAsyncCopy)
      return fail(target.name + " has no cp.async");
    if (!llvm::isPowerOf2_32(widthBytes) ||
        widthBytes < target.narrowestAsyncBytes ||
        widthBytes > target.widestAsyncBytes)
      return fail("cp.async cannot move " + Twine(widthBytes) + " B");
    Expr to =
        values.addressOf(values.viewOf(copy.getDst()),
                         values.valuesOf(copy.getDstIndices()), elementBytes);
    Expr from = values.addressOf(view, values.valuesOf(copy.getSrcIndices()),
                                 elementBytes);
    AccessPart &source = addPart(from, widthBytes, Traffic::GlobalLoad);
    source.pieces = {{0, widthBytes}};
    source.bypassesL1 = copy.getBypassL1().value_or(false);
    if (source.bypassesL1)
      source.otherSide = to;
    if (Value count = copy.getSrcElements())
      source.sourceBytes = pool.multiply(
          pool.max(pool.min(values.valueOf(count, 0), pool.constant(elements)),
                   pool.constant(0)),
          elementBytes);
    Expr sourceBytes = source.sourceBytes;
    bool bypassesL1 = source.bypassesL1;
    AccessPart &destination =
        addPart(to, widthBytes, Traffic::AsyncSharedStore);
    destination.otherSide = from;
    destination.sourceBytes = sourceBytes;
    destination.bypassesL1 = bypassesL1;
    destination.pieces = {{0, widthBytes}};
    destination.operation = SharedOperation::Store;
  }

  void addMatrixLoad(nvgpu::LdMatrixOp load) {
    if (!open(load.getSrcMemref(), load.getRes().getType()))
      return;
    int rows = load.getNumTiles() * target.matrixRows;
    AccessPart &part =
        addPart(values.addressOf(view, values.valuesOf(load.getIndices()),
                                 elementBytes),
                target.matrixRowBytes, Traffic::SharedLoad);
    part.operation = SharedOperation::Matrix;
    part.pieces = {{0, target.matrixRowBytes}};
    part.guards.push_back(pool.less(values.lane(), pool.constant(rows)));
    access.limit = WidthLimit::Matrices;
    access.otherWidthBytes = rows * target.matrixRowBytes / kWarpLanes;
  }

  Operation *op;
  SymbolicValues &values;
  ExpressionPool &pool;
  const AccessPart &common;
  const Target &target;
  LoweredAccess access;

  MemRefView view;
  int64_t elementBytes = 0, naturalAlignBytes = 0;
  /// It is 0 if the op states no alignment.
  int64_t statedAlignBytes = 0;
  Expr lastGuard = nullptr;
};

} // namespace

LoweredAccess lanes::lowerAccess(Operation *op, SymbolicValues &values,
                                 ExpressionPool &pool,
                                 const AccessPart &common) {
  return AccessBuilder(op, values, pool, common).build();
}
