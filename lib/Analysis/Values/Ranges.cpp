//===- Ranges.cpp - The ranges of a kernel's integers ---------------------===//

#include "Ranges.h"

#include "tf/Dialect/Kernel.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace tf;

Ranges::Ranges(Operation *root) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) { add(op); });
}

void Ranges::add(Operation *op) {
  auto isScalar = [](Type type) { return type.isIntOrIndex(); };
  auto inferring = dyn_cast<InferIntRangeInterface>(op);
  if (!inferring || !llvm::all_of(op->getOperandTypes(), isScalar) ||
      !llvm::all_of(op->getResultTypes(), isScalar))
    return;
  // Upstream does not bound a warp's id by the block's size.
  if (std::optional<LaunchExtents> block =
          isa<gpu::SubgroupIdOp>(op) ? blockSizeOf(op) : std::nullopt) {
    unsigned bits = IndexType::kInternalStorageBitWidth;
    ranges[op->getResult(0)] = ConstantIntRanges::fromUnsigned(
        APInt(bits, 0), APInt(bits, (block->count() - 1) / kWarpLanes));
    return;
  }
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    IntegerValueRange range = ranges.lookup(operand);
    return range.isUninitialized() ? IntegerValueRange::getMaxRange(operand)
                                   : range;
  });
  inferring.inferResultRangesFromOptional(
      operands, [&](Value value, const IntegerValueRange &range) {
        ranges[value] = range;
      });
}

std::optional<ConstantIntRanges> Ranges::lookup(Value value) const {
  IntegerValueRange range = ranges.lookup(value);
  if (range.isUninitialized())
    return std::nullopt;
  return range.getValue();
}

bool Ranges::isConstant(Value value) const {
  std::optional<ConstantIntRanges> range = lookup(value);
  return range && range->getConstantValue();
}
