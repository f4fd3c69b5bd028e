//===- Layout.h - Nested shape:stride layouts -----------------------------===//
//
// A layout is a function from indices to offsets, as in CuTe. It is a leaf,
// extent:stride, or a tuple of layouts, its modes. An index is split among the
// leaves with the first varying fastest, and each digit is scaled by its
// stride:
//
//   (4,(2,3)):(8,(1,32))  maps  13 = (1,(1,1))  to  8 + 1 + 32 = 41.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LAYOUT_LAYOUT_H
#define TF_LAYOUT_LAYOUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <vector>

namespace tf {

/// Sizes, strides and offsets stay below this in magnitude, so that they can be
/// scaled to bits and added without overflow.
inline constexpr int64_t kMaxOffset = int64_t{1} << 48;
inline constexpr int kMaxLayoutDepth = 32;
inline constexpr int kMaxLayoutLeaves = 128;

/// The extents of a tile. Its elements are indexed column-major.
using Shape = llvm::SmallVector<int64_t, 4>;

/// The product of `shape`, or kMaxOffset if it is that or more.
int64_t sizeOf(llvm::ArrayRef<int64_t> shape);
/// The coordinates of a column-major index.
Shape coordinatesOf(int64_t index, llvm::ArrayRef<int64_t> shape);

/// An extent or a stride: a number, or a run-time multiple of a known divisor.
class Entry {
public:
  constexpr Entry(int64_t value = 0) : number(value) {}
  static constexpr Entry runTime(int64_t divisor = 1) {
    Entry entry(divisor);
    entry.known = false;
    return entry;
  }

  bool isStatic() const { return known; }
  /// The value if static, otherwise the divisor.
  int64_t factor() const { return number; }
  bool operator==(const Entry &) const = default;

private:
  int64_t number;
  bool known = true;
};

/// These keep the best divisor, and saturate at kMaxOffset in magnitude, which
/// Layout::verify then rejects.
Entry operator*(Entry left, Entry right);
Entry operator+(Entry left, Entry right);

struct Leaf {
  Entry extent;
  Entry stride;
  bool operator==(const Leaf &) const = default;
};
using Leaves = llvm::SmallVector<Leaf, 8>;

class Layout {
public:
  /// The leaf 1:0.
  Layout() = default;
  Layout(Entry extent, Entry stride) : single{extent, stride} {}
  /// A tuple of one or more modes.
  static Layout tuple(std::vector<Layout> modes);
  /// 1:0 for no leaves, the leaf for one, otherwise a flat tuple.
  static Layout flat(llvm::ArrayRef<Leaf> leaves);
  /// One mode an extent, column-major and dense.
  static Layout compact(llvm::ArrayRef<int64_t> shape);

  bool isLeaf() const { return children.empty(); }
  /// Requires isLeaf().
  const Leaf &leaf() const { return single; }
  /// A leaf is its own only mode.
  llvm::ArrayRef<Layout> modes() const {
    return isLeaf() ? llvm::ArrayRef(*this) : llvm::ArrayRef(children);
  }
  size_t rank() const { return modes().size(); }
  /// Every leaf, fastest first, those of extent 1 included.
  Leaves leaves() const;
  /// The same nesting, with each leaf in turn replaced by `replace(leaf)`.
  Layout mapLeaves(llvm::function_ref<Layout(const Leaf &)> replace) const;

  /// Checks the limits above, and that extents and divisors are positive. All
  /// that follows requires a layout that passes.
  llvm::Error verify() const;

  bool hasStaticShape() const;
  bool isStatic() const;
  Entry size() const;
  /// The size of each mode. Requires hasStaticShape().
  Shape shape() const;
  /// The least and the greatest offset. Requires isStatic().
  std::pair<int64_t, int64_t> offsetRange() const;
  /// Requires isStatic(). The last leaf takes what is left of a large index.
  int64_t operator()(int64_t index) const;

  bool operator==(const Layout &other) const;

private:
  Leaf single{1, 0};
  std::vector<Layout> children;
};

llvm::hash_code hash_value(const Layout &layout);

} // namespace tf

#endif // TF_LAYOUT_LAYOUT_H
