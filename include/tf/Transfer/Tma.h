//===- Tma.h - Copies that the tensor memory accelerator makes ------------===//
//
// The plan reads only the tile's types, so a tensor map describes the tile and
// not the tensor around it. One more dimension, with a stride of 16 B, slides
// the tile to its start. A 128x64 tile of bf16, with rows 5120 apart, becomes
//
//   extents (64, 128, all)   strides (2, 10240, 16) B   box (64, 128, 1).
//
// A static valid extent is the map's extent. For a run-time one, the box starts
// so far along that only the valid part is in bounds, and the slide makes up
// for it.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TRANSFER_TMA_H
#define TF_TRANSFER_TMA_H

#include "tf/Model/Result.h"
#include "tf/Transfer/Geometry.h"

namespace tf {

/// In elements of the tile.
struct TmaDimension {
  int64_t extent, box;
  Entry stride;
  /// A run-time stride is this leaf's of the global layout, times `scale`.
  int leaf;
  int64_t scale;
  /// Set if the dimension is a whole mode, with a valid extent.
  std::optional<int> maskedMode;
};

/// One instruction.
struct TmaBox {
  /// Its first coordinate in each mode that has a valid extent.
  Coordinates<int64_t> maskedOrigin;
  /// What the other modes add in global memory: how many of each leaf's stride.
  llvm::SmallVector<int64_t, 4> stepsByLeaf;
  /// From the shared tile's start, before the swizzle.
  int64_t sharedElements = 0;
};

struct TmaPlan {
  /// The operand in global memory.
  Role global;
  /// Innermost first, without the slide. Empty for cp.async.bulk, which takes
  /// no tensor map.
  llvm::SmallVector<TmaDimension, 4> dimensions;
  std::vector<TmaBox> boxes;
  /// 0, 32, 64 or 128.
  int swizzleBytes = 0;
  int64_t tileBytes = 0;

  std::string instruction() const;
};

/// Ignores the split and the pins. Fails with the rule that the copy breaks.
/// Requires a verified transfer.
llvm::Expected<TmaPlan> planTma(const Transfer &transfer, const Target &target);

/// planTma for a copy that is pinned to TMA, and so may have no split or width.
llvm::Expected<TmaPlan> planPinnedTma(const Transfer &transfer,
                                      const Target &target);

/// Nothing unless the copy is between global and shared memory.
std::optional<TmaVerdict> judgeTma(const Transfer &transfer,
                                   const Target &target);

/// The swizzle on element offsets of TMA's and wgmma's mode B, which spans
/// 16 << B bytes. Mode 0 is none.
Swizzle swizzleOfMode(int mode, int elementBits);
/// The mode of a shared tile that starts at a multiple of `startBytes`. The
/// hardware swizzles addresses, so its base must be on the period too. Errors
/// speak of the tile as "it".
llvm::Expected<int> matchSwizzleMode(const Operand &shared, int64_t startBytes);

} // namespace tf

#endif // TF_TRANSFER_TMA_H
