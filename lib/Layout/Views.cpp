//===- Views.cpp - Views of a whole tile ----------------------------------===//

#include "tf/Layout/Views.h"

#include "TracedModes.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <numeric>

using namespace llvm;
using namespace tf;
using namespace tf::views;

SmallVector<Entry> tf::runTimeEntries(const Layout &layout) {
  SmallVector<Entry> entries;
  Leaves leaves = layout.leaves();
  for (Entry Leaf::*part : {&Leaf::extent, &Leaf::stride})
    for (const Leaf &leaf : leaves)
      if (!(leaf.*part).isStatic())
        entries.push_back(leaf.*part);
  return entries;
}

int64_t tf::alignmentAfter(int64_t alignBytes, int64_t elements,
                           int elementBits) {
  return std::gcd(alignBytes * 8, elements * elementBits) / 8;
}

Expected<View> tf::permuteView(const MemoryTile &source,
                               ArrayRef<int64_t> order) {
  SmallVector<Mode, 4> modes = traceModes(source.layout.layout);
  auto identity = to_vector(seq<int64_t>(modes.size()));
  if (!std::ranges::is_permutation(order, identity))
    return makeError("[{0}] is not a permutation of the tile's {1} dimensions",
                     make_range(order.begin(), order.end()), modes.size());
  SmallVector<Mode, 4> permuted;
  for (int64_t dimension : order)
    permuted.push_back(modes[dimension]);
  return withModes(source, permuted);
}

/// Splits a mode of `extent` off the front of `leaves`.
static std::optional<Mode> takeMode(Mode &leaves, int64_t extent) {
  Mode mode;
  while (extent > 1) {
    if (leaves.empty())
      return std::nullopt;
    TracedLeaf &next = leaves.front();
    int64_t size = next.extent.factor(), taken = std::min(size, extent);
    if (std::max(size, extent) % taken)
      return std::nullopt;
    mode.push_back({Traced::constant(taken), next.stride});
    extent /= taken;
    if (taken == size)
      leaves.erase(leaves.begin());
    else
      next = {Traced::constant(size / taken), next.stride.times(taken)};
  }
  return mode;
}

Expected<View> tf::reshapeView(const MemoryTile &source,
                               ArrayRef<int64_t> shape, bool rowMajor) {
  const Layout &layout = source.layout.layout;
  if (!layout.hasStaticShape())
    return makeError("a tile with run-time extents cannot be reshaped");
  if (Error error = verifyExtents(shape))
    return error;
  uint64_t size = 1;
  for (uint64_t extent : shape)
    size = SaturatingMultiply(size, extent);
  if (size != uint64_t(layout.size().factor()))
    return makeError("shape {0} does not have the {1} elements of {2}",
                     shapeToString(shape), layout.size().factor(),
                     shapeToString(layout.shape()));

  SmallVector<Mode, 4> modes = traceModes(layout), result(shape.size());
  auto fastest = [&](size_t i, size_t rank) {
    return rowMajor ? rank - 1 - i : i;
  };
  Mode leaves;
  for (size_t i : seq(modes.size()))
    for (const TracedLeaf &leaf : modes[fastest(i, modes.size())])
      append(leaves, leaf);
  for (size_t i : seq(shape.size())) {
    size_t dimension = fastest(i, shape.size());
    std::optional<Mode> mode = takeMode(leaves, shape[dimension]);
    if (!mode)
      return makeError("no layout describes {0} in shape {1}: extent {2} "
                       "straddles its leaves",
                       toString(layout), shapeToString(shape),
                       shape[dimension]);
    result[dimension] = *mode;
  }
  return withModes(source, result);
}

Expected<View> tf::broadcastView(const MemoryTile &source,
                                 ArrayRef<int64_t> shape) {
  const Layout &layout = source.layout.layout;
  if (!layout.hasStaticShape())
    return makeError("a tile with run-time extents cannot be broadcast");
  if (Error error = verifyExtents(shape))
    return error;
  auto mismatch = [&] {
    return makeError("shape {0} does not broadcast to {1}",
                     shapeToString(layout.shape()), shapeToString(shape));
  };
  if (shape.size() < layout.rank())
    return mismatch();
  SmallVector<Mode, 4> modes(shape.size() - layout.rank());
  Shape extents(modes.size(), 1);
  modes.append(traceModes(layout));
  extents.append(layout.shape());
  for (auto [mode, from, to] : zip_equal(modes, extents, shape)) {
    if (from == 1)
      append(mode, {Traced::constant(to), Traced::constant(0)});
    else if (from != to)
      return mismatch();
  }
  return withModes(source, modes);
}

/// The entries of `weaker` in terms of the source's, if it follows from the
/// view's own layout.
static std::optional<SmallVector<ScaledEntry, 2>>
matchEntries(const View &view, const Layout &weaker) {
  SmallVector<Mode, 4> known = traceModes(view.tile.layout.layout);
  SmallVector<Mode, 4> claimed = traceModes(weaker);
  // What stays unmatched is the stride of an extent of 1, which nothing reads.
  SmallVector<ScaledEntry, 2> entries(runTimeEntries(weaker).size(), {0});
  auto follows = [&](const Traced &fact, const Traced &claim) {
    if (claim.isStatic())
      return fact.value == claim.value;
    entries[*claim.origin.entry] =
        fact.isStatic() ? fact.origin : view.entries[*fact.origin.entry];
    return fact.factor() % claim.factor() == 0;
  };
  auto leafFollows = [&](const TracedLeaf &fact, const TracedLeaf &claim) {
    return follows(fact.extent, claim.extent) &&
           follows(fact.stride, claim.stride);
  };
  auto modeFollows = [&](const Mode &facts, const Mode &claims) {
    return std::ranges::equal(facts, claims, leafFollows);
  };
  if (!std::ranges::equal(known, claimed, modeFollows))
    return std::nullopt;
  return entries;
}

Expected<View> tf::weakenView(View view, const MemoryTile &weaker) {
  const ComposedLayout &fact = view.tile.layout, &claim = weaker.layout;
  int64_t shift = fact.offset - claim.offset;
  auto entries = matchEntries(view, claim.layout);
  bool termFollows = claim.offsetDivisor
                         ? fact.offsetDivisor % claim.offsetDivisor == 0
                         : fact.offsetDivisor == 0;
  if (!entries || !termFollows || fact.swizzle != claim.swizzle ||
      (shift && !fact.swizzle.isIdentity()))
    return makeError("the view has layout {0}, from which {1} does not follow",
                     toString(fact), toString(claim));
  int64_t alignBytes =
      alignmentAfter(view.tile.alignBytes, shift, weaker.elementBits);
  if (!alignBytes)
    return makeError("the view has layout {0}; as {1} its base would lie "
                     "within a byte",
                     toString(fact), toString(claim));
  if (weaker.alignBytes > alignBytes)
    return makeError("the view cannot be aligned to {0} B: its base is only "
                     "known to be aligned to {1} B",
                     weaker.alignBytes, alignBytes);
  view.baseElements += shift;
  view.entries = std::move(*entries);
  view.tile = weaker;
  return view;
}
