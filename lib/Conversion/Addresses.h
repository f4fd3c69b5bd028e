//===- Addresses.h - Where a path's accesses go, as IR --------------------===//

#ifndef TF_LIB_CONVERSION_ADDRESSES_H
#define TF_LIB_CONVERSION_ADDRESSES_H

#include "LoweredTile.h"
#include "tf/Transfer/Plan.h"

namespace tf {

/// The stride of each leaf of `layout`, given the tile's run-time entries.
llvm::SmallVector<Integer> stridesByLeaf(const Layout &layout,
                                         const LoweredTile &tile);

/// One memory side of one path.
class Addresses {
public:
  /// `layout` is the tile's own, which numbers its run-time entries.
  Addresses(Emitter &emitter, const Target &target, const Path &path, Role role,
            const LoweredTile &tile, const Layout &layout, Integer thread,
            Integer block);

  /// What this thread gives the instruction: for a matrix, the row it supplies.
  mlir::Value pointerFor(const Access &access);
  /// For a 4-bit element that is loaded alone: its place in the byte.
  Integer shiftWithinByte(const Access &access);

private:
  /// A layout offset, as a part that varies with the thread and one that is the
  /// same for all.
  struct Offset {
    Integer varying, uniform;
  };
  Integer sumSteps(llvm::ArrayRef<Step> steps, Integer number) const;
  Offset offsetOf(Integer of, int value);
  Offset matrixOffset(const Access &access);
  Offset swizzled(Offset offset);

  Emitter &emitter;
  const Target &target;
  const Geometry &geometry;
  const SidePlan &side;
  const MemoryMap &map;
  mlir::Value base;
  llvm::SmallVector<Integer> strides;
  llvm::ArrayRef<Integer> rowOffsets;
  unsigned bits;
  Integer thread;
  /// What the tile's offset term and the block add, under the swizzle.
  Integer origin;
  /// These spare LLVM from finding the same sums again.
  llvm::DenseMap<mlir::Value, Integer> threadOffsets;
  llvm::DenseMap<std::pair<mlir::Value, int64_t>, Integer> swizzledOffsets;
  llvm::DenseMap<mlir::Value, mlir::Value> threadPointers;
  std::optional<Integer> rowHolder;
};

} // namespace tf

#endif // TF_LIB_CONVERSION_ADDRESSES_H
