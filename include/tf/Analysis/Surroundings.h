//===- Surroundings.h - What the IR around a copy says about it -----------===//
//
// The launch shape and the placement of shared memory are in Dialect/Kernel.h,
// since the verifier needs them too.
//
//===----------------------------------------------------------------------===//

#ifndef TF_ANALYSIS_SURROUNDINGS_H
#define TF_ANALYSIS_SURROUNDINGS_H

#include "tf/Dialect/Kernel.h"
#include "tf/Model/Result.h"

namespace tf {

/// The target named by `spelling`; if that is empty, the one of the gpu.module
/// that is or holds `op`; and with neither, the default. Fails on an unknown
/// target, and on a module with several.
llvm::Expected<const Target &> targetOf(mlir::Operation *op,
                                        llvm::StringRef spelling = {});

/// The function that holds `op`, or "".
llvm::StringRef kernelNameOf(mlir::Operation *op);

/// The first file position in `location`, or an empty one.
SourceLocation sourceLocationOf(mlir::Location location);

/// What `value` is a view of, through any chain of views.
mlir::Value bufferOf(mlir::Value value);

/// Names buffers as reports do. It holds while the IR is unchanged.
class BufferNames {
public:
  /// The tf.name of an argument, or the name of an allocation; with none,
  /// "arg2" or "shared0". Empty for anything else.
  std::string nameOf(mlir::Value tile);

private:
  llvm::DenseMap<mlir::Operation *, int> allocationNumbers;
};

} // namespace tf

#endif // TF_ANALYSIS_SURROUNDINGS_H
