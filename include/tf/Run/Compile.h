//===- Compile.h - From one kernel to its PTX and its launch --------------===//

#ifndef TF_RUN_COMPILE_H
#define TF_RUN_COMPILE_H

#include "tf/Model/Result.h"
#include "tf/Runtime/Signature.h"
#include "tf/Translate/PTX.h"

namespace tf {

/// Adds all that reading, compiling and running a kernel needs.
void registerForRunning(mlir::DialectRegistry &registry);

struct CompileOptions {
  /// If not null, it replaces the module's target.
  const Target *target = nullptr;
  /// If set, it replaces the kernel's known_grid_size.
  std::optional<std::array<uint32_t, 3>> grid;
  TranslateOptions translate;
  /// Whether to fill CompiledKernel::report.
  bool report = true;
};

enum class Lowering : uint8_t {
  Planned,
  /// One element at a time, by ld and st.
  Plainest
};

struct CompiledKernel {
  std::string ptx;
  /// With no parameters: bindArguments adds those.
  runtime::Signature signature;
  const Target *target = nullptr;
  /// The figures of the planned lowering, once every split is assigned.
  Result report;
};

/// Leaves `kernel` unchanged. A failure has emitted its error.
mlir::FailureOr<CompiledKernel> compileKernel(mlir::gpu::GPUFuncOp kernel,
                                              const CompileOptions &options,
                                              Lowering lowering);

} // namespace tf

#endif // TF_RUN_COMPILE_H
