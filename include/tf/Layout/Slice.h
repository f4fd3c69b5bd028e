//===- Slice.h - Fixing some coordinates of a layout ----------------------===//
//
//   (128,64,3):(64,1,8192) sliced by (_,_,2)  is  16384 o (128,64):(64,1).
//
//===----------------------------------------------------------------------===//

#ifndef TF_LAYOUT_SLICE_H
#define TF_LAYOUT_SLICE_H

#include "tf/Layout/ComposedLayout.h"

namespace tf {

/// An index into a mode, `_` for all of it, or a tuple with one for each of its
/// own modes.
struct Selection {
  std::optional<int64_t> index;
  std::vector<Selection> modes;
};

/// One mode for each `_`, with result(c) = layout(selection with c put in).
llvm::Expected<ComposedLayout> slice(const ComposedLayout &layout,
                                     const Selection &selection);

} // namespace tf

#endif // TF_LAYOUT_SLICE_H
