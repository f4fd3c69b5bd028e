//===- Kernel.h - What a kernel states about its launch -------------------===//

#ifndef TF_DIALECT_KERNEL_H
#define TF_DIALECT_KERNEL_H

#include "tf/Dialect/Ops.h"
#include "tf/Target/Target.h"

#include <array>

namespace tf {

/// The extents of a block or a grid: x, y and z.
struct LaunchExtents {
  std::array<int64_t, 3> extents;
  /// Their product, saturating.
  int64_t count() const;
};

/// The function or gpu.launch that is or holds `op`; or null.
mlir::Operation *kernelOf(mlir::Operation *op);

/// What the kernel of `op` states: known_block_size and known_grid_size, or the
/// constant operands of a gpu.launch.
std::optional<LaunchExtents> blockSizeOf(mlir::Operation *op);
std::optional<LaunchExtents> gridSizeOf(mlir::Operation *op);

/// The distinct chips in the #nvvm.target attributes of the gpu.module that is
/// or holds `op`.
llvm::SmallVector<llvm::StringRef, 1> declaredChipsOf(mlir::Operation *op);

/// An attribute of the function argument `value`; null if it has none or is no
/// such argument.
mlir::Attribute argumentAttribute(mlir::Value value, llvm::StringRef name);

/// The tf.align of a memref argument, or else the size of its elements.
int64_t promisedAlignBytes(mlir::Value buffer);

/// Where a kernel's shared tiles lie in one region of shared memory.
struct SharedPlacement {
  struct Slot {
    AllocSharedOp allocation;
    int64_t offsetBytes = 0;
    int64_t sizeBytes = 0;
  };
  /// In program order.
  llvm::SmallVector<Slot> slots;
  /// Of the lowering's own memory, which follows the tiles.
  int64_t workspaceOffsetBytes = 0;
  int64_t totalBytes = 0;
  /// What the start of the region must be aligned to.
  int64_t alignBytes = 1;
};

/// Places each tf.alloc_shared of `kernel` at a multiple of its alignment and
/// of its swizzle's period, the most aligned first. Fails if they, with the
/// workspace and the kernel's workgroup attributions, need more than the target
/// has.
llvm::Expected<SharedPlacement> placeSharedMemory(mlir::Operation *kernel,
                                                  const Target &target,
                                                  int64_t workspaceBytes = 0);

} // namespace tf

#endif // TF_DIALECT_KERNEL_H
