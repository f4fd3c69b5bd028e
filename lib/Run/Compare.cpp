//===- Compare.cpp - Holding a launch's buffers to those of a reference ---===//

#include "Compare.h"

#include "tf/Dialect/Interfaces.h"
#include "tf/Run/Evaluate.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace tf;

namespace {

bool converts(gpu::GPUFuncOp kernel) {
  return kernel
      .walk([](TransferOpInterface op) {
        CopyDescription copy = op.describeTransfer();
        return WalkResult(
            success(copy.source.elementType == copy.destination.elementType));
      })
      .wasInterrupted();
}

/// The memory that `op` updates, if it is an atomic on floats whose result
/// depends on the order of the threads; otherwise null.
Value roundedAtomicTarget(Operation *op) {
  using Kind = arith::AtomicRMWKind;
  if (op->getNumResults() != 1 ||
      !isa<FloatType>(getElementTypeOrSelf(op->getResult(0))))
    return {};
  if (auto atomic = dyn_cast<memref::AtomicRMWOp>(op))
    return llvm::is_contained({Kind::addf, Kind::mulf}, atomic.getKind())
               ? atomic.getMemref()
               : Value();
  if (auto atomic = dyn_cast<memref::GenericAtomicRMWOp>(op))
    return atomic.getMemref();
  if (auto atomic = dyn_cast<LLVM::AtomicRMWOp>(op))
    return atomic.getPtr();
  return {};
}

double toDouble(uint64_t element, Type type) {
  return std::bit_cast<double>(
      convertElement(element, type, Float64Type::get(type.getContext())));
}

/// Half of the type's digits, at the scale of the buffer's largest element: a
/// sum may be far smaller than the partial sums that were rounded.
double toleranceFor(const HostArgument &expected) {
  auto type = dyn_cast<FloatType>(expected.type);
  if (!type)
    return 0;
  double largest = 0;
  int bits = type.getWidth();
  for (int64_t index = 0; index < std::ssize(expected.bytes) * 8 / bits;
       ++index)
    if (double value =
            toDouble(readElement(expected.bytes.data(), bits, index), type);
        std::isfinite(value))
      largest = std::max(largest, std::abs(value));
  return std::ldexp(largest, -int(type.getFPMantissaWidth() / 2));
}

} // namespace

Comparison::Comparison(ArrayRef<gpu::GPUFuncOp> forms) {
  for (gpu::GPUFuncOp kernel : forms) {
    allowsAnyNaN |= !isKernelOfCopies(kernel) || converts(kernel);
    isAtomicSum.resize(kernel.getNumArguments());
    kernel.walk([&](Operation *op) { addAtomic(kernel, op); });
  }
}

void Comparison::addAtomic(gpu::GPUFuncOp kernel, Operation *op) {
  Value target = roundedAtomicTarget(op);
  if (!target)
    return;
  // A sum that is read again, or that lies in shared memory, may reach any
  // buffer.
  auto argument = dyn_cast<BlockArgument>(target);
  if (argument && argument.getOwner() == &kernel.front() &&
      argument.getArgNumber() < isAtomicSum.size() &&
      llvm::all_of(target.getUsers(), [](Operation *user) {
        return roundedAtomicTarget(user) && user->use_empty();
      }))
    isAtomicSum.set(argument.getArgNumber());
  else
    isAtomicSum.set();
}

std::string Comparison::compare(const HostArguments &found,
                                const HostArguments &expected) {
  for (auto [index, is, should] : llvm::enumerate(found, expected)) {
    if (is.bytes == should.bytes)
      continue;
    if (std::string message =
            compare(is, should, isAtomicSum[index] ? toleranceFor(should) : 0);
        !message.empty())
      return message;
  }
  return "";
}

std::string Comparison::compare(const HostArgument &found,
                                const HostArgument &expected,
                                double tolerance) {
  Type type = found.type;
  int bits = type.getIntOrFloatBitWidth();
  int64_t count = std::ssize(found.bytes) * 8 / bits, wrong = 0;
  std::string first;
  for (int64_t index = 0; index < count; ++index) {
    uint64_t is = readElement(found.bytes.data(), bits, index);
    uint64_t should = readElement(expected.bytes.data(), bits, index);
    if (is == should ||
        (allowsAnyNaN && isNaN(is, type) && isNaN(should, type)))
      continue;
    if (tolerance > 0 &&
        std::abs(toDouble(is, type) - toDouble(should, type)) <= tolerance) {
      usedTolerance = true;
      continue;
    }
    if (!wrong++)
      first = llvm::formatv("element {0} is {1}, but should be {2}", index,
                            describeElement(is, type),
                            describeElement(should, type));
  }
  if (!wrong)
    return "";
  return llvm::formatv("'{0}' is wrong in {1} of its {2} elements: {3}",
                       found.parameter.name, wrong, count, first);
}
