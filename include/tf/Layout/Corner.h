//===- Corner.h - The part of a tile that valid extents leave -------------===//

#ifndef TF_LAYOUT_CORNER_H
#define TF_LAYOUT_CORNER_H

#include "tf/Layout/Views.h"

namespace tf {

/// The layout of the corner of a tile that has these extents, from the same
/// base; or of the whole tile, where no layout describes the corner.
ComposedLayout cornerLayout(const MemoryTile &tile,
                            llvm::ArrayRef<int64_t> extents);

} // namespace tf

#endif // TF_LAYOUT_CORNER_H
