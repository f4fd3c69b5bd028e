//===- Algebra.h - CuTe's operations on layouts ---------------------------===//
//
// Each operation states its law. Where CuTe would return a layout that breaks
// the law, these fail and say why. Run-time entries are welcome wherever the
// result is right for all their values.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LAYOUT_ALGEBRA_H
#define TF_LAYOUT_ALGEBRA_H

#include "tf/Layout/Layout.h"

namespace tf {

/// The flat layout with the fewest leaves and result(i) = layout(i).
Layout coalesce(const Layout &layout);
/// Coalesces each mode apart, so that the rank and the shape stay too.
Layout coalesceModes(const Layout &layout);

/// result(i) = outer(inner(i)), with one mode for each mode of `inner`. Fails
/// where no layout is that function: where adding up the offsets of `inner`
/// carries from one leaf of `outer` into the next, or could for some run-time
/// value.
llvm::Expected<Layout> compose(const Layout &outer, const Layout &inner);
/// Composes mode i of `outer` with inners[i]. Further modes stay as they are.
llvm::Expected<Layout> composeModes(const Layout &outer,
                                    llvm::ArrayRef<Layout> inners);

/// The increasing offsets at which copies of `layout` do not meet and together
/// span at least `size`. They leave no holes if each stride is a multiple of
/// the span of the smaller ones. Fails if leaves interleave or run backwards.
llvm::Expected<Layout> complement(const Layout &layout, Entry size = 1);

/// layout(result(i)) = i, for the longest run 0, 1, ... that whole leaves make.
Layout rightInverse(const Layout &layout);
/// result(layout(i)) = i. Fails unless each stride divides the next greater.
llvm::Expected<Layout> leftInverse(const Layout &layout);

/// (within a tile, which tile): mode 0 is compose(layout, tile), and the whole
/// has the offsets of `layout`, and more if the last tile overhangs.
llvm::Expected<Layout> logicalDivide(const Layout &layout, const Layout &tile);
/// Divides mode i by tiles[i]. Further modes stay as they are.
llvm::Expected<Layout> divideModes(const Layout &layout,
                                   llvm::ArrayRef<Layout> tiles);
/// divideModes, regrouped as ((within each tile), (which tile, further modes)).
llvm::Expected<Layout> zippedDivide(const Layout &layout,
                                    llvm::ArrayRef<Layout> tiles);

/// (block, copies): copies of `block` that do not meet, placed in the order and
/// with the modes of `order`.
llvm::Expected<Layout> logicalProduct(const Layout &block, const Layout &order);
/// Multiplies mode i by orders[i], regrouped as zippedDivide does.
llvm::Expected<Layout> zippedProduct(const Layout &block,
                                     llvm::ArrayRef<Layout> orders);
/// logicalProduct with mode i as (block's, copies'): blocks side by side.
llvm::Expected<Layout> blockedProduct(const Layout &block, const Layout &order);
/// logicalProduct with mode i as (copies', block's): blocks interleaved.
llvm::Expected<Layout> rakedProduct(const Layout &block, const Layout &order);
/// The blockedProduct of `shape`, with copies of `atom` along mode 0 first.
llvm::Expected<Layout> tileToShape(const Layout &atom,
                                   llvm::ArrayRef<int64_t> shape);

} // namespace tf

#endif // TF_LAYOUT_ALGEBRA_H
