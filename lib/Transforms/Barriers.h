//===- Barriers.h - The barriers that a change to copies needs ------------===//
//
// A thread may read what it wrote itself, with no barrier between. Once a copy
// deals its elements to other threads, that is a race. And an exchange through
// shared memory has barriers of its own, which other accesses may rely on.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_TRANSFORMS_BARRIERS_H
#define TF_LIB_TRANSFORMS_BARRIERS_H

#include "tf/Analysis/Aliasing.h"

#include "llvm/ADT/SetVector.h"

namespace tf {

/// The memory accesses and barriers of one kernel, in program order. Ops may
/// change their types and clauses while it is in use, and gain exchanges.
class BarrierPlacer {
public:
  /// Copies, which all threads reach. As a result, those that need a barrier
  /// before them.
  using Copies = llvm::SetVector<mlir::Operation *>;

  explicit BarrierPlacer(mlir::Operation *kernel);

  /// Adds the barriers that are needed once `copies` give their elements to
  /// other threads, all in the same way. Fails if no barrier can make up for
  /// that, or if their memory is reached in ways that cannot be followed.
  mlir::LogicalResult addForNewSplit(const Copies &copies,
                                     Copies &barriers) const;

  /// Adds a barrier in place of those that `exchange` loses, if it may stand
  /// between two accesses that conflict.
  void addForLostBarriers(mlir::Operation *exchange, Copies &barriers) const;

  /// Creates the barriers in the IR.
  void insert(const Copies &barriers);

private:
  struct MemoryAccess {
    mlir::Operation *op;
    /// Null unless it is a side of one of this dialect's copies.
    mlir::Value tile;
    MemoryRange range;
    bool writes;

    bool conflictsWith(const MemoryAccess &other) const {
      return (writes || other.writes) && range.mayOverlap(other.range);
    }
  };

  /// An op that accesses memory, orders accesses, or has regions.
  struct Step {
    mlir::Operation *previous = nullptr, *next = nullptr;
    llvm::SmallVector<MemoryAccess, 1> accesses;
  };

  /// How a kernel uses one buffer.
  struct BufferUses {
    int readingCopies = 0, writingCopies = 0;
    bool hasAsyncCopy = false;
    /// Whether anything but a copy reads it, or does more than read it.
    bool isReadByOthers = false, escapes = false;
  };

  class Walker;

  void addSteps(mlir::Block &block);
  llvm::SmallVector<MemoryAccess, 1> accessesOf(mlir::Operation *op) const;
  void addUsesOf(mlir::Value buffer);
  /// The ops at which an asynchronous copy may complete.
  llvm::SmallVector<mlir::Operation *> waitsFor(mlir::Operation *copy) const;
  mlir::LogicalResult addForAccess(const MemoryAccess &access,
                                   const Copies &inStep,
                                   Copies &barriers) const;

  mlir::Operation *kernel;
  Aliasing aliasing;
  llvm::DenseMap<mlir::Operation *, Step> steps;
  /// The first and the last step of each block that has any.
  llvm::DenseMap<mlir::Block *, std::pair<mlir::Operation *, mlir::Operation *>>
      ends;
  llvm::DenseMap<mlir::Value, BufferUses> uses;
  llvm::SmallVector<mlir::Operation *> waits;
  /// The copies that `insert` has put a barrier before.
  llvm::DenseSet<mlir::Operation *> inserted;
  bool hasJumps = false, synchronizesBlocks = false;
};

} // namespace tf

#endif // TF_LIB_TRANSFORMS_BARRIERS_H
