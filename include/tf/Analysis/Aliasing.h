//===- Aliasing.h - Whether two tiles may have memory in common -----------===//

#ifndef TF_ANALYSIS_ALIASING_H
#define TF_ANALYSIS_ALIASING_H

#include "tf/Dialect/Interfaces.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace tf {

/// The uses of `buffer` and of its views, other than those that make views.
llvm::SmallVector<mlir::OpOperand *> usesThroughViews(mlir::Value buffer);

/// Whether each element is held by one thread, as one of its values.
bool holdsElementsOnce(const ShardLayout &shard);

/// The memory that a tile or a memref covers.
struct MemoryRange {
  /// One value for all that is known to be the same allocation. It is null if
  /// the memory may be that of any allocation.
  mlir::Value buffer;
  /// If set, the elements lie from `first` to `last` past the base of this view
  /// or buffer.
  mlir::Value origin;
  int64_t first = 0, last = 0;

  /// Whether they may meet. With `inOneTrip`, both are taken in the same trip
  /// of every loop.
  bool mayOverlap(const MemoryRange &other, bool inOneTrip = false) const;
};

/// Different arguments of a kernel are taken to be different memory, unless a
/// gpu.launch_func in the same module gives them the same buffer.
class Aliasing {
public:
  /// `function` is the kernel or function that holds the values asked about.
  explicit Aliasing(mlir::Operation *function);

  /// All of the allocation that `value` is a view of.
  MemoryRange wholeBufferOf(mlir::Value value) const;
  /// What a side of `copy` that is in memory may touch.
  MemoryRange rangeOf(const CopyDescription &copy, const CopySide &side) const;

  /// Whether the copy may write an element where it reads another.
  bool mayBeInPlace(const CopyDescription &copy) const;

private:
  mlir::Operation *function;
  /// The arguments, by number, that a launch gives the same buffer.
  llvm::EquivalenceClasses<unsigned> sameBuffer;
};

} // namespace tf

#endif // TF_ANALYSIS_ALIASING_H
