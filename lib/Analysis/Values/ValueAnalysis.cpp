//===- ValueAnalysis.cpp - What is known of a kernel's values -------------===//

#include "tf/Analysis/ValueAnalysis.h"

#include "Symbolic/SymbolicValues.h"
#include "Uniformity.h"
#include "tf/Analysis/Launches.h"
#include "tf/Target/LaunchRules.h"

#include "llvm/Support/CheckedArithmetic.h"

#include <map>

using namespace mlir;
using namespace tf;

std::optional<int64_t>
TripCount::timesGrid(std::optional<LaunchExtents> grid) const {
  if (!isComplete || !grid || grid->count() == INT64_MAX)
    return std::nullopt;
  return llvm::checkedMul(staticTrips, grid->count());
}

struct ValueAnalysis::Parts {
  const Ranges &ranges() {
    return knownRanges ? *knownRanges : knownRanges.emplace(root);
  }
  Uniformity &uniformity() {
    return knownUniformity ? *knownUniformity
                           : knownUniformity.emplace(root, ranges());
  }

  Operation *root = nullptr;
  std::optional<Ranges> knownRanges;
  std::optional<Uniformity> knownUniformity;
  lanes::ExpressionPool pool;
  std::map<Operation *, lanes::SymbolicValues> valuesOfKernel;
};

ValueAnalysis::ValueAnalysis(Operation *root)
    : parts(std::make_unique<Parts>()) {
  parts->root = root;
}

ValueAnalysis::~ValueAnalysis() = default;

bool ValueAnalysis::isUniform(Value value) const {
  return parts->uniformity().isUniform(value);
}

Operation *ValueAnalysis::divergenceOf(OpOperand &operand) const {
  return parts->uniformity().divergenceOf(operand);
}

Operation *ValueAnalysis::divergenceAt(Operation *op) const {
  return parts->uniformity().divergenceAt(op);
}

std::optional<ConstantIntRanges> ValueAnalysis::rangeOf(Value value) const {
  return parts->ranges().lookup(value);
}

TripCount ValueAnalysis::tripCountOf(Operation *op) const {
  Operation *kernel = kernelOf(op->getParentOp());
  // Most copies stand outside any loop, and need no values.
  if (op->getParentOp() == kernel && op->getBlock()->isEntryBlock())
    return {};
  lanes::LaunchShape shape{blockSizeOf(op), gridSizeOf(op)};
  if (shape.block && llvm::errorToBool(verifyBlockShape(shape.block->extents,
                                                        defaultTarget())))
    shape.block.reset();
  Operation *outermost = kernel ? kernel : parts->root;
  auto values = parts->valuesOfKernel.try_emplace(outermost, parts->pool, *this,
                                                  outermost, shape,
                                                  /*hasUniformArguments=*/true);
  auto [guards, trips] = values.first->second.scopeOf(op->getBlock());
  trips.isComplete &= kernel && (guards.empty() || !trips.staticTrips);
  return trips;
}

std::optional<int64_t> ValueAnalysis::executionsPerLaunch(Operation *op) const {
  // A function that is no kernel runs as often as it is called.
  if (Operation *kernel = kernelOf(op);
      isa_and_present<FunctionOpInterface>(kernel) && !isMarkedAsKernel(kernel))
    return std::nullopt;
  return tripCountOf(op).timesGrid(gridSizeOf(op));
}
