//===- Algebra.h - CuTe's operations on layouts ---------------------------===//

#ifndef TF_LAYOUT_ALGEBRA_H
#define TF_LAYOUT_ALGEBRA_H

#include "tf/Layout/Layout.h"

namespace tf {

/// The flat layout with the fewest leaves and result(i) = layout(i).
Layout coalesce(const Layout &layout);

/// result(i) = outer(inner(i)), with one mode for each mode of `inner`. Fails
/// where no layout is that function: where adding up the offsets of `inner`
/// carries from one leaf of `outer` into the next, or could for some run-time
/// value.
llvm::Expected<Layout> compose(const Layout &outer, const Layout &inner);

} // namespace tf

#endif // TF_LAYOUT_ALGEBRA_H
