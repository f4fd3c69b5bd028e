//===- ControlFlow.cpp - Loops and branches -------------------------------===//

#include "SymbolicValues.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IntegerSet.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace tf;
using namespace tf::lanes;

/// The induction variables of a loop that each thread runs in order.
static SmallVector<Value> inductionVariablesOf(Operation *op) {
  auto forall = dyn_cast<scf::ForallOp>(op);
  if (!isa<scf::ForOp, scf::ParallelOp, affine::AffineForOp>(op) &&
      (!forall || forall.getMapping()))
    return {};
  return *cast<LoopLikeOpInterface>(op).getLoopInductionVars();
}

/// The trips of any dialect's loop, if its op can tell them.
static std::optional<int64_t> statedTripsOf(Operation *op) {
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  std::optional<APInt> trips = loop ? loop.getStaticTripCount() : std::nullopt;
  if (!trips || trips->uge(kUnbounded))
    return std::nullopt;
  return trips->getZExtValue();
}

SymbolicValues::Loop SymbolicValues::loopOf(Operation *op, size_t dimension) {
  if (auto known = loops.find({op, dimension}); known != loops.end())
    return known->second;
  Expr start, end, step;
  if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
    start = pool.max(
        resultsOf(loop.getLowerBoundMap(), loop.getLowerBoundOperands()));
    end = pool.min(
        resultsOf(loop.getUpperBoundMap(), loop.getUpperBoundOperands()));
    step = pool.constant(loop.getStepAsInt());
  } else {
    auto like = cast<LoopLikeOpInterface>(op);
    start = valueOf((*like.getLoopLowerBounds())[dimension]);
    end = valueOf((*like.getLoopUpperBounds())[dimension]);
    step = valueOf((*like.getLoopSteps())[dimension]);
  }
  Expr trips = pool.divideUp(pool.subtract(end, start), step);
  // MLIR's count is 0 where the distance of signed bounds overflows their type,
  // so it serves only where the signed expressions do not.
  auto counted = dyn_cast<scf::ForOp>(op);
  std::optional<int64_t> stated;
  if (trips->isOpaque() || (counted && counted.getUnsignedCmp()))
    stated = statedTripsOf(op);
  if (stated)
    trips = pool.constant(*stated);
  int64_t most = std::max<int64_t>(trips->facts.high, 0);
  Loop loop;
  loop.counter = pool.unknown(
      kLoopIndex,
      {0, most == kUnbounded ? most : std::max<int64_t>(most - 1, 0)});
  loop.index = pool.add(start, pool.multiply(step, loop.counter));
  loop.guard = stated ? pool.constant(*stated > 0) : pool.less(loop.index, end);
  if (stated)
    loop.index =
        wrapTo(pool, loop.index, inductionVariablesOf(op)[dimension].getType());
  if (!trips->origins && !trips->isOpaque())
    loop.mostTrips = most;
  return loops[{op, dimension}] = loop;
}

Expr SymbolicValues::evaluateLoopArgument(BlockArgument argument,
                                          int64_t element) {
  Operation *op = argument.getOwner()->getParentOp();
  SmallVector<Value> indices = inductionVariablesOf(op);
  if (argument.getArgNumber() < indices.size())
    return loopOf(op, argument.getArgNumber()).index;
  if (!isa<scf::ForOp, affine::AffineForOp>(op))
    return pool.opaque("a block argument in " + op->getName().getStringRef());

  auto loop = cast<LoopLikeOpInterface>(op);
  Expr first = valueOf(loop.getTiedLoopInit(argument)->get(), element);
  Value next = loop.getTiedLoopYieldedValue(argument)->get();
  if (next == argument)
    return first;
  if (auto add = next.getDefiningOp<arith::AddIOp>();
      add && llvm::is_contained(add->getOperands(), argument)) {
    Value step = add.getOperand(add.getLhs() == argument);
    if (loop.isDefinedOutsideOfLoop(step) ||
        step.getDefiningOp<arith::ConstantOp>()) {
      Expr moved = pool.multiply(valueOf(step, element), loopOf(op, 0).counter);
      return wrapTo(pool, pool.add(first, moved), argument.getType());
    }
  }
  if (!isa<VectorType>(argument.getType()) && analysis.isUniform(argument))
    return unknownOf(argument, kLoopIndex);
  return pool.opaque("a value that a loop carries");
}

/// The condition under which a thread that reaches the region's op enters the
/// region. It is null unless the op is a branch.
Expr SymbolicValues::conditionOf(Region &region) {
  Operation *op = region.getParentOp();
  Expr holds = pool.constant(1);
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    holds = valueOf(branch.getCondition(), 0);
  } else if (auto branch = dyn_cast<affine::AffineIfOp>(op)) {
    IntegerSet set = branch.getIntegerSet();
    auto map = AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                              set.getConstraints(), op->getContext());
    for (auto [value, isEquality] :
         llvm::zip(resultsOf(map, op->getOperands()), set.getEqFlags()))
      holds =
          pool.both(holds, isEquality ? pool.equal(value, pool.constant(0))
                                      : pool.less(pool.constant(-1), value));
  } else if (auto choice = dyn_cast<scf::IndexSwitchOp>(op)) {
    // The default region is the first.
    for (auto [index, label] : llvm::enumerate(choice.getCases())) {
      Expr hit = pool.equal(valueOf(choice.getArg(), 0), pool.constant(label));
      if (index + 1 == region.getRegionNumber())
        return hit;
      holds = pool.both(holds, pool.negate(hit));
    }
  } else if (isa<gpu::WarpExecuteOnLane0Op>(op)) {
    holds = pool.equal(lane(), pool.constant(0));
  } else if (!isa<scf::ExecuteRegionOp, memref::AllocaScopeOp, vector::MaskOp>(
                 op)) {
    return nullptr;
  }
  return region.getRegionNumber() ? pool.negate(holds) : holds;
}

Expr SymbolicValues::evaluateBranchResult(OpResult result, int64_t element) {
  Operation *op = result.getOwner();
  if (!isa<scf::IfOp, affine::AffineIfOp>(op))
    return nullptr;
  auto yielded = [&](int region) {
    Operation *yield = op->getRegion(region).front().getTerminator();
    return valueOf(yield->getOperand(result.getResultNumber()), element);
  };
  return pool.select(conditionOf(op->getRegion(0)), yielded(0), yielded(1));
}

ExecutionScope SymbolicValues::scopeOf(Block *block) {
  if (auto known = scopes.find(block); known != scopes.end())
    return known->second;
  Operation *op = block->getParentOp();
  ExecutionScope scope =
      op == kernel ? ExecutionScope() : scopeOf(op->getBlock());
  auto guardBy = [&](Expr guard) {
    if (!guard->isSameInBlock() || guard->is(0))
      scope.guards.push_back(guard);
    // The cases of a guard that is kept show whether it idles a whole block.
    scope.trips.isComplete &= !guard->origins || !guard->isSameInBlock();
  };
  if (!block->isEntryBlock())
    guardBy(pool.opaque("a branch"));
  if (op == kernel)
    return scopes[block] = scope;

  auto repeat = [&](std::optional<int64_t> times) {
    auto &[trips, isComplete] = scope.trips;
    trips = llvm::checkedMul(trips, times.value_or(1)).value_or(INT64_MAX);
    isComplete &= times && trips != INT64_MAX;
  };
  if (size_t dimensions = inductionVariablesOf(op).size()) {
    for (size_t dimension = 0; dimension < dimensions; ++dimension) {
      Loop loop = loopOf(op, dimension);
      guardBy(loop.guard);
      repeat(loop.mostTrips);
    }
  } else if (std::optional<int64_t> trips = statedTripsOf(op)) {
    repeat(trips);
  } else {
    Expr condition = conditionOf(*block->getParent());
    guardBy(condition ? condition : pool.opaque("a region"));
  }
  return scopes[block] = scope;
}
