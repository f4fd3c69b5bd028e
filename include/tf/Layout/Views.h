//===- Views.h - Windows, permutations, reshapes and broadcasts -----------===//
//
// At run time a tile in memory is three things:
//
//   a base pointer, aligned as the tile says;
//   an offset term, which is 0 or a multiple of the layout's offsetDivisor;
//   its entries: the layout's run-time extents, then its run-time strides, each
//   in the order of the leaves.
//
// Element i lies at base + Sw(layout.offset + offset term + layout(i)). A View
// is the new tile, and the recipe that makes its three things from the old.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LAYOUT_VIEWS_H
#define TF_LAYOUT_VIEWS_H

#include "tf/Layout/ComposedLayout.h"

#include <optional>

namespace tf {

struct MemoryTile {
  ComposedLayout layout;
  int elementBits = 0;
  /// A power of two that divides the base address; at least one element.
  int64_t alignBytes = 0;
};

/// The run-time extents of `layout`, then its run-time strides.
llvm::SmallVector<Entry> runTimeEntries(const Layout &layout);

/// `scale`, times one of the source's entries if `entry` is set.
struct ScaledEntry {
  int64_t scale = 1;
  std::optional<int> entry;
  bool operator==(const ScaledEntry &) const = default;
};

/// ((index * step + bias) / divisor % modulus) * stride, in elements. Only the
/// stride can be negative.
struct OffsetTerm {
  /// Which of the window's run-time indices; unset for an index of 0.
  std::optional<int> index;
  int64_t step = 0;
  int64_t bias = 0;
  int64_t divisor = 1;
  /// 0 where no remainder is taken.
  int64_t modulus = 0;
  ScaledEntry stride;
};

struct View {
  MemoryTile tile;
  /// Elements to add to the base. They make whole bytes.
  int64_t baseElements = 0;
  llvm::SmallVector<OffsetTerm, 2> terms;
  /// Whether `terms` are added to the base, each then making whole bytes.
  /// Otherwise they are added to the source's offset term. The new tile keeps
  /// that term either way.
  bool termsMoveBase = false;
  /// The new tile's entries.
  llvm::SmallVector<ScaledEntry, 2> entries;
};

/// What a window takes of one mode: `extent` coordinates, from `offset` plus a
/// run-time index times `step`.
struct WindowRange {
  int64_t offset = 0;
  /// 0 with no run-time index. Indices are numbered in the order of the modes.
  int64_t step = 0;
  /// Unset for the whole mode.
  std::optional<int64_t> extent;
  /// Leave this mode, of extent 1, out of the result.
  bool drop = false;
};

/// A part of `source`, which may overhang it: the slowest leaf of a mode goes
/// on. Under a swizzle the base never moves. Without one it takes the run-time
/// terms, and all of the static offset but its residue modulo the alignment.
llvm::Expected<View> windowView(const MemoryTile &source,
                                llvm::ArrayRef<WindowRange> ranges);

/// Mode i of the result is mode order[i] of the source.
llvm::Expected<View> permuteView(const MemoryTile &source,
                                 llvm::ArrayRef<int64_t> order);

/// Keeps each element's column-major index, or else its row-major one.
llvm::Expected<View> reshapeView(const MemoryTile &source,
                                 llvm::ArrayRef<int64_t> shape, bool rowMajor);

/// Repeats modes of extent 1, and adds modes in front, as NumPy does.
llvm::Expected<View> broadcastView(const MemoryTile &source,
                                   llvm::ArrayRef<int64_t> shape);

/// The same view, described as `weaker`. Fails unless that has the same
/// addresses and promises no more about alignment and divisibility.
llvm::Expected<View> weakenView(View view, const MemoryTile &weaker);

/// What is left of `alignBytes` after a move by any multiple of `elements`; 0
/// if that can end within a byte.
int64_t alignmentAfter(int64_t alignBytes, int64_t elements, int elementBits);

} // namespace tf

#endif // TF_LAYOUT_VIEWS_H
