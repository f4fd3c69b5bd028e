//===- Run.h - Compiling, launching, checking and timing a kernel ---------===//

#ifndef TF_RUN_RUN_H
#define TF_RUN_RUN_H

#include "tf/PTX/Execute.h"
#include "tf/Run/Arguments.h"
#include "tf/Run/Compile.h"
#include "tf/Runtime/Device.h"

namespace tf {

struct RunOptions {
  CompileOptions compile;
  ArgumentOptions arguments;
  /// Null for the CPU.
  const runtime::Device *gpu = nullptr;
  /// Place each buffer at its promised alignment and no better.
  bool misalign = false;
  bool verify = false;
  /// With `verify`: another form of the kernel, or null. It is launched on the
  /// same data, and the two must leave the same buffers.
  mlir::gpu::GPUFuncOp against;
  /// Bring the buffers back from the GPU even without `verify`.
  bool keepBuffers = false;
  /// For a GPU. Unset to launch the kernel once.
  std::optional<runtime::TimingOptions> timing;
  /// Called once the kernel is compiled, before the work that may take long.
  std::function<void(const CompiledKernel &)> onCompiled;
};

struct Verification {
  /// False where the reference was the plainest lowering.
  bool againstLayouts = false;
  /// The layouts were those of the copy that a planned kernel was asked for.
  bool againstRequestedCopy = false;
  /// The buffers equal those of RunOptions::against too.
  bool againstOtherForm = false;
  /// Sums of atomics were equal only to within rounding.
  bool withinRounding = false;
  /// Against the layouts: the elements that went to global memory.
  int64_t writtenElements = 0;
  /// Against the layouts: all the elements of the buffers that changed.
  int64_t outputElements = 0;
};

/// What a launch found out.
struct Observation {
  /// The kernel faulted, or its result is wrong.
  struct Fault {
    /// Empty if it is not known.
    SourceLocation location;
    std::string message;
  };
  std::optional<Fault> fault;
  std::optional<runtime::Timing> timing;
  /// On the CPU: what each memory instruction did.
  std::optional<ptx::Execution> execution;
};

struct RunOutcome : Observation {
  CompiledKernel kernel;
  /// After the first launch.
  HostArguments arguments;
  /// Set if the result was checked and is right. A kernel that changes no
  /// buffer has no result.
  std::optional<Verification> verified;
};

/// Fails if the kernel could not be launched, having emitted the error.
mlir::FailureOr<RunOutcome> runKernel(mlir::gpu::GPUFuncOp kernel,
                                      const RunOptions &options);

} // namespace tf

#endif // TF_RUN_RUN_H
