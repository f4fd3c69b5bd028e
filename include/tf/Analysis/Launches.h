//===- Launches.h - GPU code, and the host's launches of it ---------------===//

#ifndef TF_ANALYSIS_LAUNCHES_H
#define TF_ANALYSIS_LAUNCHES_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/MapVector.h"

namespace tf {

/// The launches of each kernel, in program order. A kernel inside a gpu.binary
/// is not among them.
using KernelLaunches =
    llvm::MapVector<mlir::Operation *,
                    llvm::SmallVector<mlir::gpu::LaunchFuncOp, 1>>;
KernelLaunches findLaunches(mlir::Operation *root);

/// Upstream's outlining drops the attributes of arguments. This gives each
/// kernel argument with no tf.align the least that its launches promise, and
/// reports a tf.global that needs more.
mlir::LogicalResult inheritAlignments(mlir::Operation *root);

/// The first op of `function` that only a GPU thread can run, such as
/// gpu.thread_id or a copy between tiles; or null. It skips each gpu.launch.
mlir::Operation *findThreadOp(mlir::Operation *function);

/// Whether `function` has the kernel attribute of the gpu or nvvm dialect.
bool isMarkedAsKernel(mlir::Operation *function);

enum class GpuCode : uint8_t { Kernel, Callee };

/// The functions and gpu.launch ops under `root` that run on the GPU. Outside a
/// gpu.module, a function does so if it states a block or holds a thread's op,
/// or through calls; it is a kernel if nothing calls it.
llvm::DenseMap<mlir::Operation *, GpuCode> findGpuCode(mlir::Operation *root);

} // namespace tf

#endif // TF_ANALYSIS_LAUNCHES_H
