//===- Run.cpp - Compiling, launching, checking and timing a kernel -------===//

#include "tf/Run/Run.h"

#include "Compare.h"
#include "Launch.h"
#include "RequestedCopy.h"

#include "tf/Run/Evaluate.h"

#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace tf;

namespace {

/// Tells whether a launch changed a buffer, with no further copy of it.
SmallVector<uint64_t> hashBuffers(const HostArguments &arguments) {
  return llvm::map_to_vector(arguments, [](const HostArgument &argument) {
    return llvm::xxh3_64bits(argument.bytes);
  });
}

/// Runs one kernel and, on request, its references.
class Runner {
public:
  Runner(gpu::GPUFuncOp kernel, const RunOptions &options)
      : kernel(kernel), other(options.verify ? options.against : nullptr),
        options(options), forms{kernel} {
    if (other)
      forms.push_back(other);
  }

  FailureOr<RunOutcome> run() {
    if (failed(prepare()))
      return failure();
    // The references come first: they find bad indices before a GPU does.
    if (options.verify && (failed(runOwnReference()) || failed(runOther())))
      return failure();
    if (!outcome.fault &&
        failed(launchAndObserve(outcome.kernel, outcome.arguments, options)))
      return failure();
    if (!outcome.fault && options.verify)
      check();
    return std::move(outcome);
  }

private:
  /// What the buffers must hold after the launch.
  struct Reference {
    HostArguments arguments;
    /// Ends the message about a buffer that differs.
    StringRef source;
  };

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
    Data data = options.verify && llvm::all_of(forms, isKernelOfCopies)
                    ? Data::Wild
                    : Data::Tame;
    FailureOr<HostArguments> arguments =
        other ? bindArgumentsOfBoth(kernel, other, options.arguments, data)
              : bindArguments(kernel, options.arguments, data);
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

  HostArguments &addReference(StringRef source) {
    references.push_back({outcome.arguments, source});
    return references.back().arguments;
  }

  LogicalResult evaluateReference(gpu::GPUFuncOp copies, StringRef source) {
    HostArguments &expected = addReference(source);
    FailureOr<int64_t> written =
        evaluateCopies(copies, outcome.kernel.signature, expected);
    for (auto [after, before] : llvm::zip_equal(expected, outcome.arguments))
      if (after.bytes != before.bytes)
        verification.outputElements +=
            std::ssize(after.bytes) * 8 / after.type.getIntOrFloatBitWidth();
    verification.againstLayouts = true;
    verification.writtenElements = written.value_or(0);
    hasResult |= verification.writtenElements > 0;
    return written;
  }

  LogicalResult launchReference(gpu::GPUFuncOp form, Lowering lowering,
                                StringRef source) {
    RunOptions how = options;
    how.timing.reset();
    how.compile.report = false;
    // A kernel that leaves its launch to the planner cannot take a grid.
    if (!form.getKnownBlockSize())
      how.compile.grid.reset();
    FailureOr<CompiledKernel> compiled =
        compileKernel(form, how.compile, lowering);
    HostArguments &arguments = addReference(source);
    if (failed(compiled) || failed(launchAndObserve(*compiled, arguments, how)))
      return failure();
    if (outcome.fault)
      outcome.fault->message += (" (in " + source + ")").str();
    hasResult |= hashBuffers(arguments) != hashBuffers(outcome.arguments);
    return success();
  }

  LogicalResult runOwnReference() {
    FailureOr<OwningOpRef<gpu::GPUFuncOp>> request = requestedCopyOf(kernel);
    if (failed(request))
      return failure();
    verification.againstRequestedCopy = bool(*request);
    if (*request)
      return evaluateReference(**request, "the copy that was asked for");
    if (isKernelOfCopies(kernel))
      return evaluateReference(kernel, "the layouts");
    return launchReference(kernel, Lowering::Plainest, "the plainest lowering");
  }

  LogicalResult runOther() {
    if (!other || outcome.fault)
      return success();
    verification.againstOtherForm = true;
    return launchReference(other, Lowering::Planned, "the other form");
  }

  void check() {
    Comparison comparison(forms);
    for (const auto &[expected, source] : references) {
      if (std::string message = comparison.compare(outcome.arguments, expected);
          !message.empty()) {
        outcome.fault = {{}, (message + ", according to " + source).str()};
        outcome.timing.reset();
        return;
      }
    }
    verification.withinRounding = comparison.allowedRounding();
    if (hasResult)
      outcome.verified = verification;
  }

  gpu::GPUFuncOp kernel, other;
  const RunOptions &options;
  SmallVector<gpu::GPUFuncOp, 2> forms;
  SmallVector<Reference, 2> references;
  Verification verification;
  /// Whether a reference wrote anything to hold the kernel to.
  bool hasResult = false;
  RunOutcome outcome;
};

} // namespace

FailureOr<RunOutcome> tf::runKernel(gpu::GPUFuncOp kernel,
                                    const RunOptions &options) {
  return Runner(kernel, options).run();
}
