//===- TracedModes.h - Modes that know where their entries come from ------===//

#ifndef TF_LIB_LAYOUT_TRACEDMODES_H
#define TF_LIB_LAYOUT_TRACEDMODES_H

#include "tf/Layout/Views.h"

namespace tf::views {

/// An extent or a stride, with the way to compute it from the source's entries.
struct Traced {
  Entry value;
  ScaledEntry origin;

  static Traced constant(int64_t value) { return {value, {value}}; }
  bool isStatic() const { return value.isStatic(); }
  int64_t factor() const { return value.factor(); }
  Traced times(int64_t scale) const {
    if (isStatic())
      return constant(factor() * scale);
    return {Entry::runTime(factor() * scale),
            {origin.scale * scale, origin.entry}};
  }
};

struct TracedLeaf {
  Traced extent, stride;
};

/// Fastest leaf first. A mode of extent 1 has none.
using Mode = llvm::SmallVector<TracedLeaf, 4>;

/// Appends a leaf, joining it to the last one where it continues that.
void append(Mode &mode, const TracedLeaf &leaf);

llvm::SmallVector<Mode, 4> traceModes(const Layout &layout);

/// `source` with other modes, at the same start.
llvm::Expected<View> withModes(const MemoryTile &source,
                               llvm::ArrayRef<Mode> modes);

llvm::Error verifyExtents(llvm::ArrayRef<int64_t> shape);

} // namespace tf::views

#endif // TF_LIB_LAYOUT_TRACEDMODES_H
