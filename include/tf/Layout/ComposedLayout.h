//===- ComposedLayout.h - A layout under a swizzle ------------------------===//
//
// Sw o offset o layout maps an index i to Sw(offset + layout(i)), in elements.
// Views act on the layout and the offset, never on the swizzle.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LAYOUT_COMPOSEDLAYOUT_H
#define TF_LAYOUT_COMPOSEDLAYOUT_H

#include "tf/Layout/Layout.h"
#include "tf/Layout/Swizzle.h"

namespace tf {

struct ComposedLayout {
  Layout layout;
  Swizzle swizzle;
  int64_t offset = 0;
  /// If not 0, the offset also has a run-time term, a multiple of this.
  int64_t offsetDivisor = 0;

  /// Layout::verify, and that a swizzle has static strides under it and is
  /// never given a negative offset.
  llvm::Error verify() const;
  bool isStatic() const { return !offsetDivisor && layout.isStatic(); }
  /// Requires isStatic().
  int64_t operator()(int64_t index) const {
    return swizzle(offset + layout(index));
  }
  /// The least offset, and the greatest: what a buffer must hold. Requires
  /// isStatic(). Where a swizzle scatters millions of offsets irregularly, the
  /// range may be wider than needed, by less than the swizzle's period.
  std::pair<int64_t, int64_t> offsetRange() const;

  bool operator==(const ComposedLayout &) const = default;
};

llvm::hash_code hash_value(const ComposedLayout &layout);

/// Visits the offset of each index in turn. Requires isStatic().
void forEachOffset(const ComposedLayout &layout,
                   llvm::function_ref<void(int64_t)> visit);

/// If the layout is static and affine over GF(2), one basis for each bit of the
/// index: layout(i) is layout(0) XORed with the bases of the set bits of i.
std::optional<llvm::SmallVector<int64_t>>
xorBases(const ComposedLayout &layout);

/// Checks that no structure decides go through at most this many elements.
inline constexpr int64_t kMaxEnumerated = int64_t{1} << 22;

/// Fails, naming two coordinates and their offset, if any two meet. A run-time
/// stride is taken to keep its elements apart from all others.
llvm::Error verifyInjective(const ComposedLayout &layout);

/// The least index below `size` that is no offset of `layout` or, under a
/// swizzle, any such index. Requires a static layout with offsets below `size`
/// and none negative.
llvm::Expected<std::optional<int64_t>>
findMissedOffset(const ComposedLayout &layout, int64_t size);

} // namespace tf

#endif // TF_LAYOUT_COMPOSEDLAYOUT_H
