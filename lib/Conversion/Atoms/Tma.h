//===- Tma.h - Lowering the copies that are pinned to TMA -----------------===//
//
// Thread 0 issues them and waits for them, and the kernel's own barrier then
// shows the data to the other threads, as after cp.async.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_CONVERSION_ATOMS_TMA_H
#define TF_LIB_CONVERSION_ATOMS_TMA_H

#include "AtomEmitter.h"
#include "Instructions.h"
#include "tf/Dialect/Interfaces.h"
#include "tf/Transfer/Tma.h"

namespace tf {

/// The start of the kernel's workspace that its mbarriers take.
int64_t mbarrierBytesOf(mlir::Operation *kernel);

/// Inline PTX, in which $0 is the result, if it has a type, and the operands
/// follow. They are integers of 32 or 64 bits.
mlir::Value emitPtx(Emitter &emitter, const llvm::Twine &text,
                    llvm::ArrayRef<mlir::Value> operands = {},
                    mlir::Type result = {});

/// Runs `work` in thread 0 of the kernel of `user`.
void inFirstThread(Emitter &emitter, mlir::Operation *user,
                   llvm::function_ref<void()> work);

/// The memory in which the threads' accesses must be ordered before those of
/// TMA; the weakest first.
enum class Fence : uint8_t { None, Shared, All };
/// For each TMA copy of the kernel.
llvm::DenseMap<mlir::Operation *, Fence> findFences(mlir::Operation *kernel);
void emitFence(Emitter &emitter, Fence fence);

/// One kernel's mbarriers. Each group of asynchronous copies takes the next of
/// a ring, and tf.copy has one of its own. Only thread 0 may use them.
class Mbarriers {
public:
  static llvm::Expected<Mbarriers> create(mlir::Operation *kernel,
                                          const Target &target);
  /// Makes the kernel's tf.async_commit, tf.async_wait and return cover TMA.
  void trackGroups(mlir::Operation *kernel);
  bool tracksGroups() const { return bool(committed); }
  /// `issue` starts copies of `bytes` in all, given their mbarrier's address.
  void load(Emitter &emitter, bool asynchronous, int64_t bytes,
            llvm::function_ref<void(mlir::Value)> issue) const;

private:
  void initialize(Emitter &emitter, int64_t firstSlot, int64_t slots) const;
  mlir::Value addressOf(Emitter &emitter, Integer slot) const;
  void commit(Emitter &emitter) const;
  void wait(Emitter &emitter, int64_t pending) const;

  /// An address in shared memory, and pointers to two counts of groups.
  mlir::Value start, committed, completed;
};

/// Plans the TMA copies before the conversion, while their views can be traced,
/// and gives their kernels tensor maps and mbarriers.
class TmaLowering {
public:
  mlir::LogicalResult prepare(mlir::Operation *root);
  void emit(Emitter &emitter, mlir::Operation *op,
            const CopyOperands &operands) const;

private:
  struct PreparedCopy {
    Transfer transfer;
    TmaPlan plan;
    /// Unless it is a bulk copy: the kernel's arguments.
    mlir::Value map, buffer;
    /// What follows `.shared::` in a load.
    llvm::StringRef loadScope;
  };
  class CopyEmitter;
  llvm::Error prepareCopy(TransferOpInterface op);

  llvm::DenseMap<mlir::Operation *, PreparedCopy> copies;
  llvm::DenseMap<mlir::Operation *, Fence> fences;
  /// By kernel.
  llvm::DenseMap<mlir::Operation *, Mbarriers> mbarriers;
};

} // namespace tf

#endif // TF_LIB_CONVERSION_ATOMS_TMA_H
