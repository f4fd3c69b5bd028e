//===- Addresses.h - Where a path's accesses go, as IR --------------------===//

#ifndef TF_LIB_CONVERSION_ATOMS_ADDRESSES_H
#define TF_LIB_CONVERSION_ATOMS_ADDRESSES_H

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
  Addresses(Emitter &emitter, const Path &path, Role role,
            const LoweredTile &tile, const Layout &layout, Integer thread,
            Integer block);

  /// Where this thread's vector starts.
  mlir::Value pointerFor(const Access &access);
  /// For a 4-bit element that is loaded alone: its place in the byte.
  Integer shiftWithinByte(const Access &access);

  /// A layout offset, as a part that varies with the thread and one that is the
  /// same for all.
  struct Offset {
    Integer varying, uniform;
  };
  /// Of one value of the thread `of`, which is an integer of `offsetBits`.
  Offset offsetOf(Integer of, int value);
  mlir::Value pointerAt(Offset offset);
  unsigned offsetBits() const { return bits; }

  /// For an atom whose lanes give the addresses of another thread's values:
  /// that thread, once it has been computed.
  std::optional<Integer> addressedThread;

private:
  Integer sumSteps(llvm::ArrayRef<Step> steps, Integer number) const;
  Offset swizzled(Offset offset);

  Emitter &emitter;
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
};

} // namespace tf

#endif // TF_LIB_CONVERSION_ATOMS_ADDRESSES_H
