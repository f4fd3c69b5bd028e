//===- Corner.cpp - The part of a tile that valid extents leave -----------===//

#include "tf/Layout/Corner.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace tf;

ComposedLayout tf::cornerLayout(const MemoryTile &tile,
                                ArrayRef<int64_t> extents) {
  if (extents == ArrayRef<int64_t>(tile.layout.layout.shape()))
    return tile.layout;
  auto ranges = map_to_vector(
      extents, [](int64_t extent) { return WindowRange{.extent = extent}; });
  std::optional<View> corner = expectedToOptional(windowView(tile, ranges));
  if (!corner)
    return tile.layout;
  corner->tile.layout.offset += corner->baseElements;
  return corner->tile.layout;
}
