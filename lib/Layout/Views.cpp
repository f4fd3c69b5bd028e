//===- Views.cpp - Windows, permutations, reshapes and broadcasts ---------===//

#include "tf/Layout/Views.h"

#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <numeric>

using namespace llvm;
using namespace tf;

namespace {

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
using Mode = SmallVector<TracedLeaf, 4>;

/// Where a window starts: `known`, plus terms that `divisor` divides.
struct Start {
  int64_t known = 0;
  int64_t divisor = 0;
  SmallVector<OffsetTerm, 2> terms;
};

} // namespace

/// Appends a leaf, joining it to the last one where it continues that.
static void append(Mode &mode, const TracedLeaf &leaf) {
  if (leaf.extent.value == Entry(1))
    return;
  if (!mode.empty()) {
    TracedLeaf &last = mode.back();
    if (last.extent.isStatic() && last.stride.isStatic() &&
        leaf.extent.isStatic() && leaf.stride.isStatic() &&
        checkedMul(last.extent.factor(), last.stride.factor()) ==
            leaf.stride.factor()) {
      last.extent = last.extent.times(leaf.extent.factor());
      return;
    }
  }
  mode.push_back(leaf);
}

static SmallVector<Mode, 4> traceModes(const Layout &layout) {
  int nextExtent = 0;
  int nextStride = count_if(layout.leaves(), [](const Leaf &leaf) {
    return !leaf.extent.isStatic();
  });
  auto trace = [](Entry entry, int &next) {
    return entry.isStatic() ? Traced::constant(entry.factor())
                            : Traced{entry, {1, next++}};
  };
  SmallVector<Mode, 4> modes;
  for (const Layout &mode : layout.modes()) {
    modes.emplace_back();
    for (const Leaf &leaf : mode.leaves())
      append(modes.back(),
             {trace(leaf.extent, nextExtent), trace(leaf.stride, nextStride)});
  }
  return modes;
}

/// `source` with other modes, at the same start.
static Expected<View> withModes(const MemoryTile &source,
                                ArrayRef<Mode> modes) {
  if (modes.empty())
    return makeError("a view must keep at least one dimension");
  View view{source};
  SmallVector<ScaledEntry> strides;
  std::vector<Layout> layouts;
  for (const Mode &mode : modes) {
    Leaves leaves;
    for (const auto &[extent, stride] : mode) {
      leaves.push_back({extent.value, stride.value});
      if (!extent.isStatic())
        view.entries.push_back(extent.origin);
      if (!stride.isStatic())
        strides.push_back(stride.origin);
    }
    layouts.push_back(Layout::flat(leaves));
  }
  view.entries.append(strides);
  view.tile.layout.layout = layouts.size() == 1 && layouts[0].isLeaf()
                                ? layouts[0]
                                : Layout::tuple(std::move(layouts));
  if (Error error = view.tile.layout.layout.verify())
    return error;
  return view;
}

static Error verifyExtents(ArrayRef<int64_t> shape) {
  for (int64_t extent : shape)
    if (extent < 1 || extent >= kMaxOffset)
      return makeError("extent {0} is not between 1 and {1}", extent,
                       kMaxOffset - 1);
  return Error::success();
}

static Expected<int64_t> offsetOf(int64_t coordinate, int64_t stride) {
  std::optional<int64_t> product = checkedMul(coordinate, stride);
  if (!product || *product <= -kMaxOffset || *product >= kMaxOffset)
    return makeError("offset {0} * {1} overflows the limit of {2}", coordinate,
                     stride, kMaxOffset);
  return *product;
}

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

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

/// The leaves of the range's extent. They are the same wherever it starts only
/// if it takes some leaves whole and never wraps round in the next.
static std::optional<Mode> cutMode(const Mode &mode, const WindowRange &range) {
  Mode cut;
  int64_t offset = range.offset, step = range.step, extent = *range.extent;
  for (const TracedLeaf &leaf : ArrayRef(mode).drop_back()) {
    int64_t size = leaf.extent.factor();
    int64_t spacing = std::gcd(step, size);
    if (offset % spacing + extent <= spacing) {
      append(cut, {Traced::constant(extent), leaf.stride});
      return cut;
    }
    if (offset % size || step % size || extent % size)
      return std::nullopt;
    append(cut, leaf);
    offset /= size, step /= size, extent /= size;
  }
  append(cut, {Traced::constant(extent), mode.back().stride});
  return cut;
}

/// Adds a coordinate `term`, which is a multiple of `divisor`, times `stride`.
static Error addTerm(Start &start, OffsetTerm term, int64_t divisor,
                     const Traced &stride) {
  Expected<int64_t> elements = offsetOf(divisor, stride.factor());
  if (!elements)
    return elements.takeError();
  if (*elements == 0)
    return Error::success();
  if (!term.index && stride.isStatic()) {
    start.known += *elements;
    return Error::success();
  }
  term.stride = stride.origin;
  start.terms.push_back(term);
  start.divisor = std::gcd(start.divisor, *elements);
  return Error::success();
}

/// Adds the offset of the range's first coordinate, a digit for each leaf.
static Error addStart(Start &start, const Mode &mode, const WindowRange &range,
                      int index) {
  int64_t below = 1;
  for (const TracedLeaf &leaf : mode) {
    int64_t modulus = &leaf == &mode.back() ? 0 : leaf.extent.factor();
    // The digit is `fixed` plus a multiple of `spacing`.
    int64_t spacing =
        range.step % below ? 1 : std::gcd(range.step / below, modulus);
    int64_t fixed = range.offset / below;
    if (spacing && (modulus || range.step % below))
      fixed %= spacing;
    if (Error error = addTerm(start, {.bias = fixed}, fixed, leaf.stride))
      return error;
    if (range.step && spacing != modulus) {
      OffsetTerm term{index, range.step, range.offset - fixed * below, below,
                      modulus};
      if (Error error = addTerm(start, term, spacing, leaf.stride))
        return error;
    }
    below *= modulus;
  }
  return Error::success();
}

static Error verifyRange(const WindowRange &range, const Mode &mode,
                         size_t dimension) {
  if (range.drop && range.extent != 1)
    return makeError("dimension {0} cannot be dropped: its extent is not 1",
                     dimension);
  if (!range.extent)
    return range.offset || range.step
               ? makeError(
                     "dimension {0} is taken whole, so it must start at 0",
                     dimension)
               : Error::success();
  for (int64_t value : {range.offset, range.step})
    if (value < 0 || value >= kMaxOffset)
      return makeError(
          "offset or step {0} of dimension {1} is not between 0 and {2}", value,
          dimension, kMaxOffset - 1);
  for (const TracedLeaf &leaf : mode)
    if (!leaf.extent.isStatic() && &leaf != &mode.back())
      return makeError("dimension {0} can only be cut if no leaf but its last "
                       "has a run-time extent",
                       dimension);
  return verifyExtents(*range.extent);
}

/// Shares `start` between the base and the layout's offset.
static Error moveTo(View &view, Start start) {
  auto &[layout, elementBits, alignBytes] = view.tile;
  layout.offset += start.known;
  view.terms = std::move(start.terms);
  int64_t movedAlignBytes =
      alignmentAfter(alignBytes, start.divisor, elementBits);
  view.termsMoveBase = layout.swizzle.isIdentity() && movedAlignBytes;
  if (view.termsMoveBase)
    alignBytes = movedAlignBytes;
  else
    layout.offsetDivisor = std::gcd(layout.offsetDivisor, start.divisor);
  if (Error error = layout.verify())
    return error;
  if (layout.swizzle.isIdentity()) {
    int64_t residue = mod(layout.offset, alignBytes * 8 / elementBits);
    view.baseElements = layout.offset - residue;
    layout.offset = residue;
  }
  return Error::success();
}

Expected<View> tf::windowView(const MemoryTile &source,
                              ArrayRef<WindowRange> ranges) {
  SmallVector<Mode, 4> modes = traceModes(source.layout.layout), kept;
  if (ranges.size() != modes.size())
    return makeError("the window has {0} dimensions, but the tile has {1}",
                     ranges.size(), modes.size());
  Start start;
  int index = 0;
  for (auto [dimension, mode, range] : enumerate(modes, ranges)) {
    if (Error error = verifyRange(range, mode, dimension))
      return error;
    if (!range.extent) {
      kept.push_back(mode);
      continue;
    }
    if (mode.empty())
      mode.push_back({Traced::constant(1), Traced::constant(0)});
    std::optional<Mode> cut = cutMode(mode, range);
    if (!cut)
      return makeError(
          "no layout describes {0} coordinates of dimension {1} "
          "from {2}{3}: they straddle the leaves of {4}",
          *range.extent, dimension, range.offset,
          range.step ? " plus a multiple of " + std::to_string(range.step) : "",
          toString(source.layout.layout.modes()[dimension]));
    if (Error error = addStart(start, mode, range, index))
      return error;
    index += range.step != 0;
    if (!range.drop)
      kept.push_back(*cut);
  }
  Expected<View> view = withModes(source, kept);
  if (view)
    if (Error error = moveTo(*view, std::move(start)))
      return error;
  return view;
}

//===----------------------------------------------------------------------===//
// Views of the whole tile
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// Promising less
//===----------------------------------------------------------------------===//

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
