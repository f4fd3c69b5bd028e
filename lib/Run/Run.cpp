//===- Run.cpp - Compiling, launching, checking and timing a kernel -------===//

#include "tf/Run/Run.h"

#include "Launch.h"

#include "tf/Dialect/Interfaces.h"
#include "tf/Run/Evaluate.h"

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

/// Says how two buffers differ; empty if they do not.
std::string compare(const HostArgument &found, const HostArgument &expected,
                    bool anyNaN) {
  if (found.bytes == expected.bytes)
    return "";
  Type type = found.type;
  int bits = type.getIntOrFloatBitWidth();
  int64_t count = std::ssize(found.bytes) * 8 / bits, wrong = 0;
  std::string first;
  for (int64_t index = 0; index < count; ++index) {
    uint64_t is = readElement(found.bytes.data(), bits, index);
    uint64_t should = readElement(expected.bytes.data(), bits, index);
    if (is == should || (anyNaN && isNaN(is, type) && isNaN(should, type)))
      continue;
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

/// Runs one kernel and, on request, its reference.
class Runner {
public:
  Runner(gpu::GPUFuncOp kernel, const RunOptions &options)
      : kernel(kernel), options(options), onlyCopies(isKernelOfCopies(kernel)) {
  }

  FailureOr<RunOutcome> run() {
    if (failed(prepare()))
      return failure();
    // The reference comes first: it finds bad indices before a GPU does.
    HostArguments expected;
    Verification verification{.againstLayouts = onlyCopies};
    if (options.verify) {
      expected = outcome.arguments;
      if (failed(runReference(expected, verification)))
        return failure();
    }
    if (!outcome.fault &&
        failed(launchAndObserve(outcome.kernel, outcome.arguments, options)))
      return failure();
    if (!outcome.fault && options.verify)
      check(expected, verification);
    return std::move(outcome);
  }

private:
  LogicalResult diagnose(llvm::Error error) {
    if (!error)
      return success();
    return emitError(kernel.getLoc(), llvm::toString(std::move(error)));
  }

  LogicalResult prepare() {
    FailureOr<CompiledKernel> compiled =
        compileKernel(kernel, options.compile, Lowering::Planned);
    if (failed(compiled))
      return failure();
    outcome.kernel = std::move(*compiled);
    if (options.onCompiled)
      options.onCompiled(outcome.kernel);
    FailureOr<HostArguments> arguments =
        bindArguments(kernel, options.arguments,
                      options.verify && onlyCopies ? Data::Wild : Data::Tame);
    if (failed(arguments))
      return failure();
    outcome.arguments = std::move(*arguments);
    return diagnose(checkArguments(outcome.arguments));
  }

  LogicalResult launchAndObserve(const CompiledKernel &compiled,
                                 HostArguments &arguments,
                                 const RunOptions &how) {
    Observation &seen = outcome;
    return diagnose(launch(compiled, arguments, how).moveInto(seen));
  }

  LogicalResult runReference(HostArguments &arguments,
                             Verification &verification) {
    if (onlyCopies) {
      FailureOr<int64_t> written =
          evaluateCopies(kernel, outcome.kernel.signature, arguments);
      verification.writtenElements = written.value_or(0);
      return written;
    }
    FailureOr<CompiledKernel> plainest =
        compileKernel(kernel, options.compile, Lowering::Plainest);
    RunOptions untimed = options;
    untimed.timing.reset();
    if (failed(plainest) ||
        failed(launchAndObserve(*plainest, arguments, untimed)))
      return failure();
    if (outcome.fault)
      outcome.fault->message += " (in the plainest lowering)";
    return success();
  }

  void check(const HostArguments &expected, Verification verification) {
    // A plain copy keeps every bit of a NaN.
    bool anyNaN = !onlyCopies || converts(kernel);
    for (auto [found, wanted] : llvm::zip_equal(outcome.arguments, expected)) {
      if (std::string message = compare(found, wanted, anyNaN);
          !message.empty()) {
        outcome.fault = {{}, message};
        outcome.timing.reset();
        return;
      }
    }
    outcome.verified = verification;
  }

  gpu::GPUFuncOp kernel;
  const RunOptions &options;
  bool onlyCopies;
  RunOutcome outcome;
};

} // namespace

FailureOr<RunOutcome> tf::runKernel(gpu::GPUFuncOp kernel,
                                    const RunOptions &options) {
  return Runner(kernel, options).run();
}
