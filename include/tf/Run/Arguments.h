//===- Arguments.h - A kernel's arguments, on the host --------------------===//

#ifndef TF_RUN_ARGUMENTS_H
#define TF_RUN_ARGUMENTS_H

#include "tf/Run/Elements.h"
#include "tf/Runtime/Signature.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace tf {

struct HostArgument {
  runtime::Parameter parameter;
  /// A scalar's type, or a buffer's element type.
  mlir::Type type;
  /// A scalar: an integer, or the bits of a float.
  int64_t value = 0;
  /// A buffer.
  std::vector<uint8_t> bytes;
};
using HostArguments = std::vector<HostArgument>;

/// Both maps are keyed by an argument's name. A name that the kernel lacks is
/// ignored, so that one set of options can serve several kernels.
struct ArgumentOptions {
  /// A scalar's value, or the elements of a buffer with a `?` extent.
  llvm::StringMap<std::string> values;
  /// Files with the raw contents of buffers. The others are random.
  llvm::StringMap<std::string> files;
  uint64_t seed = 0;
};

/// Its tf.name, or else "arg2".
std::string argumentName(mlir::BlockArgument argument);

/// Reads the scalars, and makes and fills the buffers. A `?` buffer with no
/// size given is as large as its tiles need, if the arguments decide that. A
/// failure has emitted its error.
mlir::FailureOr<HostArguments> bindArguments(mlir::gpu::GPUFuncOp kernel,
                                             const ArgumentOptions &options,
                                             Data data);

/// Arguments that suit two forms of one kernel. They are matched by position,
/// and have the names of `kernel`.
mlir::FailureOr<HostArguments>
bindArgumentsOfBoth(mlir::gpu::GPUFuncOp kernel, mlir::gpu::GPUFuncOp other,
                    const ArgumentOptions &options, Data data);

} // namespace tf

#endif // TF_RUN_ARGUMENTS_H
