//===- HostTile.h - Tiles, views and copies, point by point ---------------===//
//
// The slow, obvious meaning of the dialect. A view here is a function of its
// source's coordinates, so it owes nothing to the layouts that the compiler
// infers, nor to the plan.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_RUN_HOSTTILE_H
#define TF_LIB_RUN_HOSTTILE_H

#include "tf/Dialect/ConversionRule.h"
#include "tf/Dialect/Ops.h"
#include "tf/Transfer/Transfer.h"

#include <functional>

namespace tf {

/// The element at a coordinate is base + swizzle(origin + its modes' offsets).
struct HostTile {
  struct Mode {
    int64_t extent;
    std::function<int64_t(int64_t coordinate)> offset;
  };

  llvm::MutableArrayRef<uint8_t> bytes;
  /// Keeps the bytes of a shared or a register tile alive.
  std::shared_ptr<std::vector<uint8_t>> owner;
  mlir::Type elementType;
  int64_t base = 0;
  int64_t origin = 0;
  Swizzle swizzle;
  llvm::SmallVector<Mode, 4> modes;

  /// Adds a mode of static leaves.
  void addMode(const Leaves &leaves);
};

/// A tile of zeros with a store of its own: one in shared memory, or all the
/// values of a register tile, densely.
HostTile allocateTile(TileType type);

/// The result of a window, permute, reshape or broadcast op.
HostTile viewOf(mlir::Operation *view, const HostTile &source,
                llvm::ArrayRef<int64_t> indices);

/// `tile` with its row r at the row that `indices` holds for it.
HostTile withPickedRows(HostTile tile, const HostTile &indices);

/// Makes one op's copies.
class Copier {
public:
  /// `fill` is in the source's type, or null for zero.
  Copier(Transfer transfer, const CopyDescription &copy, mlir::Attribute fill,
         ConversionRule rule);

  /// Gives the run-time valid extents, before their steps, for the next copies.
  void setExtents(llvm::ArrayRef<int64_t> extents);

  /// Whether each block moves only its own part of the tile.
  bool isSpreadOverBlocks() const;
  /// Copies the whole tile or, given a block, that block's part. Returns the
  /// elements written. Fails on one that lies outside its buffer.
  llvm::Expected<int64_t> copy(const HostTile &source,
                               const HostTile &destination,
                               std::optional<int64_t> block) const;

private:
  class Mover;
  void copyAll(Mover &mover) const;
  void copyPart(Mover &mover, int64_t block) const;

  Transfer transfer;
  Shape valid;
  ConversionRule rule;
  uint64_t fill = 0;
  /// Each element of a narrow source type, converted.
  std::vector<uint64_t> converted;
};

} // namespace tf

#endif // TF_LIB_RUN_HOSTTILE_H
