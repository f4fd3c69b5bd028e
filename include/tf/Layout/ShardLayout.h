//===- ShardLayout.h - Which thread holds which element -------------------===//
//
// A shard layout spreads a tile over blocks and threads. Its normal form is
// CuTe's thread-value layout, from (thread, value) or (thread, value, block) to
// a column-major index. The mesh form is another way to write it:
//
//   mesh(lane=32,warp=8) (4,32,8) [split(1),split(2)]  is  (256,4):(4,1).
//
// Threads and blocks are numbered with x fastest, then y, then z.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LAYOUT_SHARDLAYOUT_H
#define TF_LAYOUT_SHARDLAYOUT_H

#include "tf/Layout/ComposedLayout.h"

#include <optional>

namespace tf {

/// The most elements, padding and duplicates included, that one block holds.
inline constexpr int64_t kMaxBlockElements = int64_t{1} << 22;

struct ShardLayout {
  /// Static, of rank 2 or 3.
  ComposedLayout threadValue;
  /// If not empty, `threadValue` indexes this shape, which repeats over the
  /// tile column-major and makes further values. Where it overhangs, it is
  /// masked. It has one extent for each of the tile's.
  Shape tiler;
  /// If set, the tile is first rearranged: this maps its own index one-to-one
  /// to the tile's, and its modes are the extents that `tiler` repeats over.
  std::optional<Layout> view;

  int64_t threads() const;
  /// 1 with no block mode.
  int64_t blocks() const;
  /// For each thread: repeats, duplicates and masked ones included.
  int64_t values(llvm::ArrayRef<int64_t> tile) const;

  /// The extents that `tiler` repeats over: the view's, or else the tile's.
  Shape viewedShape(llvm::ArrayRef<int64_t> tile) const;
  /// How often `tiler` repeats along each of them; empty with no tiler.
  Shape repeats(llvm::ArrayRef<int64_t> tile) const;

  /// Checks ranks and limits, and that the shard stays within the tile and
  /// misses none of its elements. The methods above and below require it.
  llvm::Error verify(llvm::ArrayRef<int64_t> tile) const;

  /// The tile's column-major index of one value, or nothing where it is masked.
  std::optional<int64_t> indexOf(llvm::ArrayRef<int64_t> tile, int64_t thread,
                                 int64_t value, int64_t block = 0) const;

  bool operator==(const ShardLayout &) const = default;
};

llvm::hash_code hash_value(const ShardLayout &shard);

/// The same split with one block for each repeat of the tiler, column-major.
/// Requires a static shard of rank 2 with a tiler of the tile's rank.
llvm::Expected<ShardLayout> spreadOverBlocks(const ShardLayout &shard,
                                             llvm::ArrayRef<int64_t> tile);

/// The lanes of a mesh that has warps.
inline constexpr int kMeshLanes = 32;

struct MeshAxis {
  enum class Level : uint8_t { Lane, Warp, Block };
  Level level;
  int64_t extent;
  /// The leaf of the layout that this axis splits, of which it takes the
  /// slowest part that is left. Unset for a broadcast axis.
  std::optional<int> splitLeaf;
};

/// Binds leaves of `layout`, which gives column-major indices in the tile, to
/// the axes of a mesh. Axes of one level are listed fastest first. What no axis
/// takes becomes each thread's values.
llvm::Expected<ShardLayout> shardOverMesh(llvm::ArrayRef<MeshAxis> mesh,
                                          const ComposedLayout &layout);

} // namespace tf

#endif // TF_LAYOUT_SHARDLAYOUT_H
