//===- CopyEmitter.h - One copy as a whole kernel -------------------------===//
//
// The kernel's arguments are the copy's global sides and their run-time
// entries. A register source is filled with a constant, and a register
// destination is folded into one stored word, so that its loads stay.
//
//===----------------------------------------------------------------------===//

#ifndef TF_EMIT_COPYEMITTER_H
#define TF_EMIT_COPYEMITTER_H

#include "tf/Explain/Copy.h"
#include "tf/Planner/Tuning.h"
#include "tf/Run/Compile.h"

namespace tf {

/// Adds a gpu.module for `target` with that kernel. The tf, gpu, nvvm, arith
/// and scf dialects must be loaded.
llvm::Expected<mlir::gpu::GPUFuncOp> addCopyKernel(mlir::ModuleOp module,
                                                   const Copy &copy,
                                                   const Target &target,
                                                   const Tuning &tuning);

class CopyEmitter {
public:
  explicit CopyEmitter(const Target &target);

  /// The kernel in the tf dialect, with names for its values and tile types.
  llvm::Expected<std::string> print(const Copy &copy);
  /// `tuning` applies if the copy is left to the planner.
  llvm::Expected<CompiledKernel>
  compile(const Copy &copy, const Tuning &tuning = defaultTuning());

private:
  /// Builds the kernel in a new module, and returns the first error that `use`
  /// emits for it.
  llvm::Error withKernel(
      const Copy &copy, const Tuning &tuning,
      llvm::function_ref<void(mlir::ModuleOp, mlir::gpu::GPUFuncOp)> use);

  const Target &target;
  mlir::MLIRContext context;
};

} // namespace tf

#endif // TF_EMIT_COPYEMITTER_H
