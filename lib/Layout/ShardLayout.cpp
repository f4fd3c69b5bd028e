//===- ShardLayout.cpp - Which thread holds which element -----------------===//

#include "tf/Layout/ShardLayout.h"

#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace tf {

static int64_t modeSize(const ShardLayout &shard, size_t mode) {
  ArrayRef<Layout> modes = shard.threadValue.layout.modes();
  return mode < modes.size() ? modes[mode].size().factor() : 1;
}

int64_t ShardLayout::threads() const { return modeSize(*this, 0); }

int64_t ShardLayout::blocks() const { return modeSize(*this, 2); }

int64_t ShardLayout::values(ArrayRef<int64_t> tile) const {
  return sizeOf({modeSize(*this, 1), sizeOf(repeats(tile))});
}

Shape ShardLayout::viewedShape(ArrayRef<int64_t> tile) const {
  return view ? view->shape() : Shape(tile);
}

Shape ShardLayout::repeats(ArrayRef<int64_t> tile) const {
  Shape counts;
  for (auto [step, extent] : zip(tiler, viewedShape(tile)))
    counts.push_back(divideCeil(extent, step));
  return counts;
}

static Error verifyExtents(ArrayRef<int64_t> shape, StringRef name) {
  if (any_of(shape, [](int64_t extent) { return extent < 1; }))
    return makeError("the {0} {1} has an extent that is not positive", name,
                     tupleToString(shape));
  if (sizeOf(shape) >= kMaxOffset)
    return makeError("the size of the {0} {1} overflows the limit of 2^{2}",
                     name, tupleToString(shape), Log2_64(kMaxOffset));
  return Error::success();
}

/// Checks that the offsets of `layout` are all the indices of `shape`.
static Error verifyOnto(const ComposedLayout &layout, StringRef layoutName,
                        ArrayRef<int64_t> shape, StringRef shapeName) {
  if (!layout.isStatic())
    return makeError("the {0} {1} has a run-time entry, but must be static",
                     layoutName, toString(layout));
  int64_t size = sizeOf(shape);
  auto [least, greatest] = layout.offsetRange();
  if (least < 0 || greatest >= size)
    return makeError("the {0} {1} reaches index {2}, outside the {3} {4} of "
                     "{5} elements",
                     layoutName, toString(layout), least < 0 ? least : greatest,
                     shapeToString(shape), shapeName, size);
  Expected<std::optional<int64_t>> missed = findMissedOffset(layout, size);
  if (!missed)
    return missed.takeError();
  if (*missed)
    return makeError("the {0} {1} misses element {2} of the {3} {4}",
                     layoutName, toString(layout),
                     tupleToString(coordinatesOf(**missed, shape)),
                     shapeToString(shape), shapeName);
  return Error::success();
}

static Error verifyView(const Layout &view, ArrayRef<int64_t> tile) {
  if (Error error = view.verify())
    return error;
  if (view.size() != Entry(sizeOf(tile)))
    return makeError("the view {0} has {1} elements, but the {2} tile has {3}",
                     toString(view), toString(view.size()), shapeToString(tile),
                     sizeOf(tile));
  return verifyOnto({view}, "view", tile, "tile");
}

Error ShardLayout::verify(ArrayRef<int64_t> tile) const {
  if (Error error = threadValue.verify())
    return error;
  if (size_t rank = threadValue.layout.rank(); rank != 2 && rank != 3)
    return makeError("the thread-value layout {0} has rank {1}, but needs the "
                     "modes (thread, value) or (thread, value, block)",
                     toString(threadValue), rank);
  if (Error error = verifyExtents(tile, "tile"))
    return error;
  if (Error error = verifyExtents(tiler, "tiler"))
    return error;
  if (view)
    if (Error error = verifyView(*view, tile))
      return error;
  Shape viewed = viewedShape(tile);
  if (!tiler.empty() && tiler.size() != viewed.size())
    return makeError("the tiler {0} has rank {1}, but the {2} {3} has rank {4}",
                     tupleToString(tiler), tiler.size(), shapeToString(viewed),
                     view ? "view" : "tile", viewed.size());
  if (sizeOf({threads(), values(tile)}) > kMaxBlockElements)
    return makeError("{0} threads of {1} values each are over the limit of {2} "
                     "elements for one block",
                     threads(), values(tile), kMaxBlockElements);
  return verifyOnto(threadValue, "thread-value layout",
                    tiler.empty() ? viewed : tiler,
                    tiler.empty() ? "tile" : "tiler");
}

std::optional<int64_t> ShardLayout::indexOf(ArrayRef<int64_t> tile,
                                            int64_t thread, int64_t value,
                                            int64_t block) const {
  int64_t ownValues = modeSize(*this, 1);
  int64_t index =
      threadValue(thread + threads() * (value % ownValues + ownValues * block));
  if (!tiler.empty()) {
    int64_t within = std::exchange(index, 0);
    int64_t repeat = value / ownValues, stride = 1;
    for (auto [step, extent] : zip(tiler, viewedShape(tile))) {
      int64_t count = divideCeil(extent, step);
      int64_t coordinate = within % step + repeat % count * step;
      if (coordinate >= extent)
        return std::nullopt;
      index += coordinate * stride;
      stride *= extent;
      within /= step;
      repeat /= count;
    }
  }
  return view ? (*view)(index) : index;
}

hash_code hash_value(const ShardLayout &shard) {
  return hash_combine(shard.threadValue, hash_combine_range(shard.tiler),
                      shard.view);
}

Expected<ShardLayout> spreadOverBlocks(const ShardLayout &shard,
                                       ArrayRef<int64_t> tile) {
  if (shard.threadValue != ComposedLayout{shard.threadValue.layout})
    return makeError("cannot spread {0} over blocks: it has a swizzle or an "
                     "offset",
                     toString(shard));
  // The new tiler is all the repeats together, so it masks what they did.
  ShardLayout spread{{}, {}, shard.view};
  Leaves within, blocks;
  for (auto [step, count] : zip(shard.tiler, shard.repeats(tile))) {
    Entry stride = sizeOf(spread.tiler);
    within.push_back({step, stride});
    blocks.push_back({count, stride * step});
    spread.tiler.push_back(step * count);
  }
  Expected<Layout> one =
      compose(Layout::flat(within), shard.threadValue.layout);
  if (!one)
    return one.takeError();
  spread.threadValue.layout = Layout::tuple(
      {one->modes()[0], one->modes()[1], coalesce(Layout::flat(blocks))});
  if (spread.tiler == shard.viewedShape(tile))
    spread.tiler.clear();
  return spread;
}

/// Takes the part of `leaves` that mesh axis number `place` splits off.
static Expected<Leaf> splitOff(const MeshAxis &axis, size_t place,
                               Leaves &leaves) {
  if (axis.extent < 1)
    return makeError("extent {0} of mesh axis {1} is not positive", axis.extent,
                     place);
  if (!axis.splitLeaf)
    return Leaf{axis.extent, 0};
  if (*axis.splitLeaf < 0 || size_t(*axis.splitLeaf) >= leaves.size())
    return makeError("mesh axis {0} splits leaf {1}, but the layout has leaves "
                     "0 to {2}",
                     place, *axis.splitLeaf, leaves.size() - 1);
  Leaf &leaf = leaves[*axis.splitLeaf];
  if (!leaf.extent.isStatic() || leaf.extent.factor() % axis.extent)
    return makeError("mesh axis {0} of extent {1} does not divide the {2} "
                     "elements left of leaf {3}",
                     place, axis.extent, toString(leaf.extent),
                     *axis.splitLeaf);
  leaf.extent = leaf.extent.factor() / axis.extent;
  return Leaf{axis.extent, leaf.extent * leaf.stride};
}

Expected<ShardLayout> shardOverMesh(ArrayRef<MeshAxis> mesh,
                                    const ComposedLayout &layout) {
  if (Error error = layout.verify())
    return error;
  Leaves values = layout.layout.leaves(), lanes, warps, blocks;
  for (auto [place, axis] : enumerate(mesh)) {
    Expected<Leaf> part = splitOff(axis, place, values);
    if (!part)
      return part.takeError();
    (axis.level == MeshAxis::Level::Lane   ? lanes
     : axis.level == MeshAxis::Level::Warp ? warps
                                           : blocks)
        .push_back(*part);
  }
  int64_t laneCount = Layout::flat(lanes).size().factor();
  bool severalWarps = Layout::flat(warps).size() != Entry(1);
  if (laneCount > kMeshLanes || (severalWarps && laneCount != kMeshLanes))
    return makeError("the mesh has {0} lanes, but a warp has {1}", laneCount,
                     kMeshLanes);
  append_range(lanes, warps);
  std::vector<Layout> modes{coalesce(Layout::flat(lanes)),
                            coalesce(Layout::flat(values))};
  if (!blocks.empty())
    modes.push_back(coalesce(Layout::flat(blocks)));
  ShardLayout shard{layout};
  shard.threadValue.layout = Layout::tuple(std::move(modes));
  if (Error error = shard.threadValue.verify())
    return error;
  return shard;
}

} // namespace tf
