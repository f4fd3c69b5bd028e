//===- Tile.cpp - The tile that a copy's sides have in common -------------===//

#include "Tile.h"

#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tf {

static SmallVector<Entry> extentsOf(const Side &side) {
  return to_vector(map_range(side.operand.layout.layout.modes(),
                             [](const Layout &mode) { return mode.size(); }));
}

static std::string describeExtents(const Side &side) {
  return join(
      map_range(extentsOf(side), [](Entry extent) { return toString(extent); }),
      "x");
}

/// How many modes make up the tile, if some beyond them count stages or steps.
static std::optional<size_t> tileRank(ArrayRef<Side *> memories,
                                      const Split *split) {
  SmallVector<Entry> first = extentsOf(*memories.front());
  SmallVector<Entry> second = extentsOf(*memories.back());
  bool differ = first != second;
  bool pasted = memories.front()->isTensor || memories.back()->isTensor ||
                (split && split->isPasted);
  bool tiled = split && !split->shard.tiler.empty() && !split->shard.view;
  if (tiled && (pasted || differ))
    return std::max<size_t>(split->shard.tiler.size(), 2);
  if (!pasted || !differ)
    return std::nullopt;
  size_t common = std::ranges::mismatch(first, second).in1 - first.begin();
  return std::max<size_t>(common, 2);
}

static void keepFirstModes(Side &side, size_t rank) {
  Layout &layout = side.operand.layout.layout;
  if (layout.rank() <= rank)
    return;
  std::string selection = "(_";
  for (size_t mode = 1; mode < layout.rank(); ++mode)
    selection += mode < rank ? ",_" : ",0";
  side.notes.push_back(formatv("the copy is taken to move the slice {0}) of "
                               "the {1} {2} tensor; write a slice after the "
                               "tensor for another",
                               selection, describeExtents(side),
                               spaceName(side.operand.space)));
  layout = Layout::tuple(layout.modes().take_front(rank).vec());
}

/// Gives each run-time extent the other side's, or else the tiler's.
static Error fixExtents(Side &side, const Side &other, const Split *split) {
  Layout &layout = side.operand.layout.layout;
  if (layout.hasStaticShape())
    return Error::success();
  SmallVector<Entry> others = extentsOf(other);
  std::vector<Layout> modes = layout.modes().vec();
  for (auto [place, mode] : enumerate(modes)) {
    if (mode.hasStaticShape())
      continue;
    Entry extent = place < others.size() ? others[place] : Entry::runTime();
    if (!extent.isStatic() && split && place < split->shard.tiler.size())
      extent = split->shard.tiler[place];
    if (!extent.isStatic() || extent.factor() < 1)
      return makeError("mode {0} of {1} has a run-time extent, but a tile's "
                       "are static; write the tile's, slice it or give --tiler",
                       place, toString(layout));
    if (Error error = compose(mode, Layout(extent, 1)).moveInto(mode))
      return error;
    mode = coalesce(mode);
  }
  layout = Layout::tuple(std::move(modes));
  side.notes.push_back(formatv("the copy is taken to move the first {0} tile "
                               "of the {1} tensor",
                               describeExtents(side),
                               spaceName(side.operand.space)));
  return layout.verify();
}

/// Whether a side of static shape goes on past its first `rank` modes.
static bool hasSeveralTiles(const Side &side, size_t rank) {
  Shape shape = side.operand.layout.layout.shape();
  return shape.size() > rank &&
         sizeOf(Shape(shape.begin() + rank, shape.end())) > 1;
}

/// Fails if a copy of all of the sides would need more than one tile.
static Error verifyWhole(ArrayRef<Side *> memories, const Split *split) {
  // Blocks share out two global tensors, whatever their rank.
  bool isSpread =
      memories.size() == 2 && all_of(memories, [](const Side *side) {
        return side->operand.space == Space::Global;
      });
  std::optional<size_t> rank = tileRank(memories, split);
  for (const Side *side : memories) {
    const Layout &layout = side->operand.layout.layout;
    if (!layout.hasStaticShape())
      return makeError("the {0} tensor {1} has a run-time extent, so a kernel "
                       "cannot copy all of it; write the extent",
                       spaceName(side->operand.space), toString(layout));
    if (!isSpread && rank && hasSeveralTiles(*side, *rank))
      return makeError("the kernel would copy only one tile of the {0} {1} "
                       "tensor; a slice such as (_,_,0) after it says which",
                       describeExtents(*side), spaceName(side->operand.space));
  }
  return Error::success();
}

Expected<Shape> cutToTile(ArrayRef<Side *> memories, const Split *split,
                          bool mustBeWhole) {
  if (mustBeWhole)
    if (Error error = verifyWhole(memories, split))
      return error;
  if (std::optional<size_t> rank = tileRank(memories, split))
    for (Side *side : memories)
      if (!mustBeWhole || !hasSeveralTiles(*side, *rank))
        keepFirstModes(*side, *rank);
  Side &first = *memories.front(), &second = *memories.back();
  if (Error error = fixExtents(first, second, split))
    return error;
  if (Error error = fixExtents(second, first, split))
    return error;
  if (extentsOf(first) != extentsOf(second))
    return makeError("the source's shape is {0}, but the destination's is {1}; "
                     "a slice such as (_,_,0) after a layout picks one tile",
                     describeExtents(first), describeExtents(second));
  return first.operand.layout.layout.shape();
}

} // namespace tf
