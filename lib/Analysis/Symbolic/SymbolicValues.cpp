//===- SymbolicValues.cpp - Ids, affine ops, vectors and unknowns ---------===//

#include "SymbolicValues.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace tf;
using namespace tf::lanes;

SymbolicValues::SymbolicValues(ExpressionPool &pool,
                               const ValueAnalysis &analysis, Operation *kernel,
                               LaunchShape launch, bool hasUniformArguments)
    : pool(pool), analysis(analysis), kernel(kernel),
      hasUniformArguments(hasUniformArguments),
      thread(launch.block ? pool.thread(launch.block->count())
                          : pool.opaque("a thread of a block of unknown size")),
      blockThreads(pool.constant(1)) {
  for (int axis = 0; axis < 3; ++axis) {
    // The gpu dialect bounds each extent by what 32 bits hold.
    IntegerFacts extent{1, UINT32_MAX};
    blockSizes[axis] = launch.block ? pool.constant(launch.block->extents[axis])
                                    : pool.unknown(kScalar, extent);
    threadIds[axis] =
        pool.modulo(pool.divide(thread, blockThreads), blockSizes[axis]);
    blockThreads = pool.multiply(blockThreads, blockSizes[axis]);
    if (launch.grid && launch.grid->extents[axis] > 0)
      extent.low = extent.high = launch.grid->extents[axis];
    gridSizes[axis] = pool.unknown(kScalar, extent);
    blockIds[axis] = pool.unknown(kBlockIndex, {0, extent.high - 1});
  }
  // In program order, so that no chain of definitions is followed deep.
  kernel->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->getNumResults() == 1 && op->getResultTypes()[0].isIntOrIndex())
      valueOf(op->getResult(0), 0);
  });
}

Expr SymbolicValues::valueOf(Value value, int64_t element) {
  if (Expr known = values.lookup({value, element}))
    return known;
  llvm::SaveAndRestore deeper(recursion, recursion + 1);
  Expr result = recursion <= kMaxRecursion
                    ? evaluate(value, element)
                    : pool.opaque("a chain of more than " +
                                  Twine(kMaxRecursion) + " definitions");
  if (result->isOpaque() && isOnHost(value))
    result = unknownOf(value, kScalar);
  return values[{value, element}] = result;
}

Expr SymbolicValues::valueOf(OpFoldResult value) {
  if (auto dynamic = dyn_cast<Value>(value))
    return valueOf(dynamic, 0);
  return pool.constant(*getConstantIntValue(value));
}

Exprs SymbolicValues::valuesOf(ValueRange values) {
  return llvm::map_to_vector<4>(values,
                                [&](Value value) { return valueOf(value, 0); });
}

bool SymbolicValues::isOnHost(Value value) const {
  return !kernel->isAncestor(Value(value).getParentRegion()->getParentOp());
}

Expr SymbolicValues::unknownOf(Value value, unsigned origins) {
  int bits = integerBitsOf(value.getType());
  if (bits == 1)
    return pool.unknown(origins, {0, 1});
  // Arguments have no range, so most kernels never need the ranges.
  if (auto range = value.getDefiningOp<InferIntRangeInterface>()
                       ? analysis.rangeOf(value)
                       : std::nullopt;
      range && range->smin().sgt(-kUnbounded) && range->smax().slt(kUnbounded))
    return pool.unknown(
        origins, {range->smin().getSExtValue(), range->smax().getSExtValue()});
  if (bits && bits <= 32)
    return pool.unknown(origins, {llvm::minIntN(bits), llvm::maxIntN(bits)});
  return pool.unknown(origins);
}

static std::optional<APInt> constantElementOf(Operation *op, int64_t element) {
  Attribute attribute;
  if (!matchPattern(op, m_Constant(&attribute)))
    return std::nullopt;
  if (auto scalar = dyn_cast<IntegerAttr>(attribute))
    return scalar.getValue();
  if (auto dense = dyn_cast<DenseIntElementsAttr>(attribute))
    if (element < dense.size())
      return *(dense.begin() + element);
  return std::nullopt;
}

Expr SymbolicValues::evaluate(Value value, int64_t element) {
  auto result = dyn_cast<OpResult>(value);
  if (!result)
    return evaluateArgument(cast<BlockArgument>(value), element);
  Operation *op = result.getOwner();
  if (std::optional<APInt> number = constantElementOf(op, element);
      number && number->isSignedIntN(63))
    return pool.constant(number->getBitWidth() == 1 ? number->getBoolValue()
                                                    : number->getSExtValue());
  auto operand = [&](unsigned index) {
    Value each = op->getOperand(index);
    return valueOf(each, isa<VectorType>(each.getType()) ? element : 0);
  };
  Expr found = nullptr;
  if (integerBitsOf(value.getType())) {
    found = evaluateArithmetic(pool, op, operand);
    found = found ? found : evaluateLaunchId(op);
    found = found ? found : evaluateAffine(result);
    found = found ? found : evaluateShape(result);
    found = found ? found : evaluateVector(op, element);
    found = found ? found : evaluateBranchResult(result, element);
  }
  return found ? found : evaluateUnmodelled(value);
}

Expr SymbolicValues::evaluateArgument(BlockArgument argument, int64_t element) {
  Block *owner = argument.getOwner();
  if (owner->getParentOp() != kernel || !owner->isEntryBlock())
    return evaluateLoopArgument(argument, element);
  if (isa<gpu::LaunchOp>(kernel)) {
    int axis = argument.getArgNumber() % 3;
    Expr ids[] = {blockIds[axis], threadIds[axis], gridSizes[axis],
                  blockSizes[axis]};
    if (size_t group = argument.getArgNumber() / 3; group < std::size(ids))
      return ids[group];
  }
  if (hasUniformArguments)
    return unknownOf(argument, kScalar);
  return pool.opaque("an argument of a function that is no kernel; inline it");
}

Expr SymbolicValues::evaluateLaunchId(Operation *op) {
  if (op->getNumOperands())
    return nullptr;
  return TypeSwitch<Operation *, Expr>(op)
      .Case(
          [&](gpu::ThreadIdOp id) { return threadIds[int(id.getDimension())]; })
      .Case([&](gpu::BlockIdOp id) { return blockIds[int(id.getDimension())]; })
      .Case(
          [&](gpu::GridDimOp id) { return gridSizes[int(id.getDimension())]; })
      .Case([&](gpu::BlockDimOp id) {
        return blockSizes[int(id.getDimension())];
      })
      .Case([&](gpu::GlobalIdOp id) {
        int axis = int(id.getDimension());
        return pool.add(threadIds[axis],
                        pool.multiply(blockIds[axis], blockSizes[axis]));
      })
      .Case<gpu::LaneIdOp, NVVM::LaneIdOp>([&](auto) { return lane(); })
      .Case([&](gpu::SubgroupIdOp) { return pool.divide(thread, kWarpLanes); })
      .Case<gpu::SubgroupSizeOp, NVVM::WarpSizeOp>(
          [&](auto) { return pool.constant(kWarpLanes); })
      .Case([&](gpu::NumSubgroupsOp) {
        return pool.divideUp(blockThreads, pool.constant(kWarpLanes));
      })
      .Case([&](NVVM::ThreadIdXOp) { return threadIds[0]; })
      .Case([&](NVVM::ThreadIdYOp) { return threadIds[1]; })
      .Case([&](NVVM::ThreadIdZOp) { return threadIds[2]; })
      .Case([&](NVVM::BlockIdXOp) { return blockIds[0]; })
      .Case([&](NVVM::BlockIdYOp) { return blockIds[1]; })
      .Case([&](NVVM::BlockIdZOp) { return blockIds[2]; })
      .Case<gpu::ClusterIdOp, gpu::ClusterDimOp, gpu::ClusterBlockIdOp,
            gpu::ClusterDimBlocksOp>(
          [&](auto) { return pool.unknown(kBlockIndex, {0, UINT32_MAX}); })
      .Default(nullptr);
}

Expr SymbolicValues::evaluate(AffineExpr expression, ArrayRef<Expr> dimensions,
                              ArrayRef<Expr> symbols) {
  if (auto number = dyn_cast<AffineConstantExpr>(expression))
    return pool.constant(number.getValue());
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return dimensions[dimension.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return symbols[symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expression);
  Expr a = evaluate(binary.getLHS(), dimensions, symbols);
  Expr b = evaluate(binary.getRHS(), dimensions, symbols);
  switch (expression.getKind()) {
  case AffineExprKind::Add:
    return pool.add(a, b);
  case AffineExprKind::Mul:
    return pool.multiply(a, b);
  case AffineExprKind::Mod:
    return pool.modulo(a, b);
  case AffineExprKind::FloorDiv:
    return pool.divide(a, b);
  default:
    return pool.divideUp(a, b);
  }
}

Exprs SymbolicValues::resultsOf(AffineMap map, ValueRange operands) {
  Exprs inputs = valuesOf(operands);
  return llvm::map_to_vector<4>(map.getResults(), [&](AffineExpr result) {
    return evaluate(result, inputs,
                    ArrayRef(inputs).drop_front(map.getNumDims()));
  });
}

Expr SymbolicValues::evaluateAffine(OpResult result) {
  Operation *op = result.getOwner();
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return resultsOf(apply.getMap(), op->getOperands()).front();
  if (auto least = dyn_cast<affine::AffineMinOp>(op))
    return pool.min(resultsOf(least.getMap(), op->getOperands()));
  if (auto greatest = dyn_cast<affine::AffineMaxOp>(op))
    return pool.max(resultsOf(greatest.getMap(), op->getOperands()));
  if (auto join = dyn_cast<affine::AffineLinearizeIndexOp>(op)) {
    Exprs digits = valuesOf(join.getMultiIndex());
    Expr index = digits.front();
    for (auto [digit, radix] :
         llvm::zip(llvm::drop_begin(digits), join.getEffectiveBasis()))
      index = pool.add(pool.multiply(index, valueOf(radix)), digit);
    return index;
  }
  auto split = dyn_cast<affine::AffineDelinearizeIndexOp>(op);
  if (!split)
    return nullptr;
  SmallVector<OpFoldResult> radices = split.getEffectiveBasis();
  unsigned digit = result.getResultNumber();
  Expr below = pool.constant(1);
  for (OpFoldResult radix : llvm::drop_begin(radices, digit))
    below = pool.multiply(below, valueOf(radix));
  Expr index = pool.divide(valueOf(split.getLinearIndex(), 0), below);
  return digit ? pool.modulo(index, valueOf(radices[digit - 1])) : index;
}

/// The number of the first element of the slice at `position`, if static.
static std::optional<int64_t> sliceStartOf(VectorType type,
                                           ArrayRef<int64_t> position) {
  if (llvm::any_of(position, [](int64_t index) { return index < 0; }))
    return std::nullopt;
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  strides.truncate(position.size());
  return linearize(position, strides);
}

static int64_t elementCountOf(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

Expr SymbolicValues::evaluateVector(Operation *op, int64_t element) {
  if (!isa_and_present<vector::VectorDialect>(op->getDialect()))
    return nullptr;
  auto type = dyn_cast<VectorType>(op->getResultTypes()[0]);
  SmallVector<int64_t> position;
  if (type)
    position = delinearize(element, computeStrides(type.getShape()));
  return TypeSwitch<Operation *, Expr>(op)
      .Case([&](vector::StepOp) { return pool.constant(element); })
      .Case([&](vector::FromElementsOp) {
        return valueOf(op->getOperand(element), 0);
      })
      .Case([&](vector::ShapeCastOp) {
        return valueOf(op->getOperand(0), element);
      })
      .Case([&](vector::BroadcastOp broadcast) {
        int64_t source = 0;
        if (auto from = dyn_cast<VectorType>(broadcast.getSourceType()))
          for (auto [extent, index] :
               llvm::zip(from.getShape(),
                         ArrayRef(position).take_back(from.getRank())))
            source = source * extent + index % extent;
        return valueOf(broadcast.getSource(), source);
      })
      .Case([&](vector::ConstantMaskOp mask) {
        position.resize(mask.getMaskDimSizes().size());
        return pool.constant(
            llvm::equal(position, mask.getMaskDimSizes(), std::less<>()));
      })
      .Case([&](vector::CreateMaskOp) {
        position.resize(op->getNumOperands());
        Expr inside = pool.constant(1);
        for (auto [index, end] : llvm::zip(position, op->getOperands()))
          inside = pool.both(inside,
                             pool.less(pool.constant(index), valueOf(end, 0)));
        return inside;
      })
      .Case([&](vector::ExtractOp extract) -> Expr {
        std::optional<int64_t> start = sliceStartOf(
            extract.getSourceVectorType(), extract.getStaticPosition());
        return start ? valueOf(extract.getSource(), *start + element) : nullptr;
      })
      .Case([&](vector::InsertOp insert) -> Expr {
        std::optional<int64_t> start =
            sliceStartOf(type, insert.getStaticPosition());
        if (!start)
          return nullptr;
        Value slice = insert.getValueToStore();
        int64_t within = element - *start;
        return within >= 0 && within < elementCountOf(slice.getType())
                   ? valueOf(slice, within)
                   : valueOf(insert.getDest(), element);
      })
      .Default(nullptr);
}

std::optional<unsigned> SymbolicValues::perWarpOriginsOf(Value value) {
  if (!isOnHost(value) && analysis.isUniform(value))
    return kScalar;
  Exprs parts;
  if (isa<MemRefType>(value.getType())) {
    MemRefView view = viewOf(value);
    // Each thread has private memory of its own at the same address.
    if (!view.isModelled())
      return std::nullopt;
    parts = view.strides;
    parts.append(view.sizes);
    parts.push_back(view.start);
  } else {
    constexpr int64_t kMostElements = 256;
    int64_t count = elementCountOf(value.getType());
    if (count > kMostElements)
      return std::nullopt;
    for (int64_t element = 0; element < count; ++element)
      parts.push_back(valueOf(value, element));
  }
  unsigned origins = kScalar;
  for (Expr part : parts) {
    if (!pool.isSameInWarp(part))
      return std::nullopt;
    origins |= part->isSameInBlock() ? 0 : kPerWarp;
  }
  return origins;
}

Expr SymbolicValues::evaluateUnmodelled(Value value) {
  Operation *op = value.getDefiningOp();
  if (!isOnHost(value) && analysis.isUniform(value))
    return unknownOf(value, kScalar);
  bool loads = isPlainLoad(op);
  auto opaque = [&] {
    return loads ? pool.opaque("a value that each lane loads for itself")
                 : pool.opaque("the result of " + op->getName().getStringRef());
  };
  if (!loads && !isFunctionOfOperands(op))
    return opaque();
  unsigned origins = kScalar;
  for (Value operand : op->getOperands()) {
    std::optional<unsigned> each = perWarpOriginsOf(operand);
    if (!each)
      return opaque();
    origins |= *each;
  }
  return unknownOf(value, origins);
}
