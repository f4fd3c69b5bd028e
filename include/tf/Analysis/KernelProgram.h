//===- KernelProgram.h - Which layouts of the IR are free to change -------===//

#ifndef TF_ANALYSIS_KERNELPROGRAM_H
#define TF_ANALYSIS_KERNELPROGRAM_H

#include "tf/Dialect/Ops.h"
#include "tf/Repair/CopyProgram.h"

#include "llvm/ADT/SetVector.h"

namespace tf {

/// Register tiles of one layout, and the vectors computed between them. Each
/// element of each depends on the same element of the others alone.
struct RegisterWeb {
  llvm::SetVector<mlir::Value> values;
  /// Operands that are one number in every element and thread. Others may use
  /// the same value.
  llvm::SetVector<mlir::OpOperand *> splats;
};

/// A CopyProgram, with the IR behind each of its copies, buffers and registers.
struct KernelProgram {
  CopyProgram program;
  std::vector<TransferOpInterface> ops;
  std::vector<AllocSharedOp> allocations;
  std::vector<RegisterWeb> webs;

  /// Describes the copies under `root`, in program order. Fails on a bad one.
  static llvm::Expected<KernelProgram> of(mlir::Operation *root,
                                          const Target &target);
};

/// Whether it is one of this dialect's copies that have a side in memory.
inline bool isMemoryCopy(mlir::Operation *op) {
  return mlir::isa<CopyOp, AsyncCopyOp, LoadOp, StoreOp>(op);
}

} // namespace tf

#endif // TF_ANALYSIS_KERNELPROGRAM_H
