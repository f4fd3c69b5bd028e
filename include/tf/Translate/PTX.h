//===- PTX.h - From lowered IR to PTX -------------------------------------===//
//
// Every load and store of the IR becomes one instruction of the PTX: none is
// merged, narrowed, forwarded, hoisted or dropped. So the PTX makes the
// requests that the report counted.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TRANSLATE_PTX_H
#define TF_TRANSLATE_PTX_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace tf {

inline constexpr llvm::StringRef kPTXTriple = "nvptx64-nvidia-cuda";

struct TranslateOptions {
  /// libdevice's bitcode, which math ops need. If empty, it is looked for in
  /// the CUDA Toolkit.
  std::string libdevice;
  /// Emit `.loc` from the ops' locations.
  bool lineInfo = true;
};

/// Adds the dialects of lowered IR, with their translations to LLVM IR.
void registerPTXTranslation(mlir::DialectRegistry &registry);

/// `module` holds llvm and nvvm ops and has one #nvvm.target, which says what
/// to compile for. It is left unchanged. A failure has emitted its error.
mlir::FailureOr<std::string>
translateToPTX(mlir::gpu::GPUModuleOp module,
               const TranslateOptions &options = {});

} // namespace tf

#endif // TF_TRANSLATE_PTX_H
