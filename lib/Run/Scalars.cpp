//===- Scalars.cpp - A kernel's index arithmetic, on the host -------------===//

#include "Scalars.h"

#include "tf/Support/Error.h"

using namespace mlir;
using namespace tf;

Scalars::Scalars(gpu::GPUFuncOp kernel, ArrayRef<HostArgument> arguments) {
  for (auto [value, argument] : llvm::zip(kernel.getArguments(), arguments))
    if (value.getType().isIntOrIndex())
      set(value, argument.value);
}

bool Scalars::isArithmetic(Operation *op) {
  auto isScalar = [](Type type) {
    return type.isIndex() ||
           (type.isInteger() && type.getIntOrFloatBitWidth() <= 64);
  };
  return llvm::is_contained({"affine", "arith", "index"},
                            op->getName().getDialectNamespace()) &&
         !op->getNumRegions() && op->getNumResults() &&
         llvm::all_of(op->getOperandTypes(), isScalar) &&
         llvm::all_of(op->getResultTypes(), isScalar);
}

LogicalResult Scalars::evaluate(Operation *op) {
  // A folder may rewrite its op in place, and then be worth another try.
  constexpr int kTries = 4;
  OwningOpRef<Operation *> copy = op->clone();
  SmallVector<OpFoldResult, 2> folded;
  for (int tries = 0; folded.empty(); ++tries) {
    SmallVector<Attribute, 4> operands;
    for (Value operand : copy->getOperands()) {
      if (!has(operand))
        return failure();
      operands.push_back(IntegerAttr::get(operand.getType(), (*this)[operand]));
    }
    if (tries == kTries || failed(copy->fold(operands, folded)))
      return failure();
  }

  for (auto [result, fold] : llvm::zip_equal(op->getResults(), folded)) {
    if (auto same = dyn_cast<Value>(fold))
      set(result, (*this)[same]);
    else if (auto number = dyn_cast<IntegerAttr>(cast<Attribute>(fold)))
      set(result, number.getValue().getSExtValue());
    else
      return failure();
  }
  return success();
}

llvm::Expected<SmallVector<Leaves, 4>> Scalars::modesOf(GlobalOp op) const {
  SmallVector<Leaves, 4> modes;
  for (const Layout &mode : op.getType().getMemoryLayout().layout.modes())
    modes.push_back(mode.leaves());
  auto given = op.getEntries().begin();
  for (Entry Leaf::*part : {&Leaf::extent, &Leaf::stride}) {
    bool isExtent = part == &Leaf::extent;
    for (Leaves &mode : modes) {
      for (Leaf &leaf : mode) {
        Entry &entry = leaf.*part;
        if (entry.isStatic())
          continue;
        int64_t value = (*this)[*given++];
        StringRef name = isExtent ? "extent" : "stride";
        if (value % entry.factor())
          return makeError("a run-time {0} is {1}, but the layout promises a "
                           "multiple of {2}",
                           name, value, entry.factor());
        if (value >= kMaxOffset || value <= (isExtent ? -1 : -kMaxOffset))
          return makeError("a run-time {0} is {1}, which is out of range", name,
                           value);
        entry = value;
      }
    }
  }
  return modes;
}
