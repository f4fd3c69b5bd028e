//===- Compose.cpp - Coalescing and composition ---------------------------===//
//
// The leaves of the outer layout are the digits of a mixed radix, on which it
// is linear for as long as no digit carries. So each inner leaf is cut where it
// would carry, and the pieces together must not fill any digit past its extent.
//
//===----------------------------------------------------------------------===//

#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tf {

/// Appends `leaf`, into the last one if it goes on where that one ends.
static void appendMerged(Leaves &leaves, const Leaf &leaf) {
  // Two run-time entries that print alike may differ.
  if (!leaves.empty() && leaf.stride.isStatic() &&
      leaf.stride == leaves.back().extent * leaves.back().stride)
    leaves.back().extent = leaves.back().extent * leaf.extent;
  else
    leaves.push_back(leaf);
}

static Leaves mergeLeaves(ArrayRef<Leaf> leaves) {
  Leaves merged;
  for (const Leaf &leaf : leaves)
    if (leaf.extent != Entry(1))
      appendMerged(merged, leaf);
  return merged;
}

Layout coalesce(const Layout &layout) {
  return Layout::flat(mergeLeaves(layout.leaves()));
}

Layout coalesceModes(const Layout &layout) {
  if (layout.isLeaf())
    return coalesce(layout);
  std::vector<Layout> modes;
  for (const Layout &mode : layout.modes())
    modes.push_back(coalesce(mode));
  return Layout::tuple(std::move(modes));
}

namespace {

class Composer {
public:
  explicit Composer(const Layout &outer) {
    // The last leaf has no end, so it counts even with an extent of 1.
    Leaves leaves = outer.leaves();
    digits = mergeLeaves(ArrayRef(leaves).drop_back());
    appendMerged(digits, leaves.back());
    lastStride = digits.pop_back_val().stride;
    for (const Leaf &digit : digits)
      room.push_back(digit.extent.factor() - 1);
  }

  /// `outer` over one inner leaf, or nothing if that carries.
  std::optional<Layout> over(Leaf leaf) {
    Leaves pieces;
    while (leaf.extent != Entry(1)) {
      std::optional<Leaf> piece = takePiece(leaf);
      if (!piece)
        return std::nullopt;
      pieces.push_back(*piece);
    }
    return Layout::flat(pieces);
  }

private:
  /// `stride` in the radix of `digits`, then what is left for the last leaf.
  std::optional<Shape> toDigits(Entry stride) const {
    Shape result;
    int64_t rest = stride.factor();
    for (auto [extent, unused] : digits) {
      int64_t digit = rest % extent.factor();
      rest /= extent.factor();
      if (digit < 0 || rest < 0 || (digit && !stride.isStatic()) ||
          (rest && !extent.isStatic()))
        return std::nullopt;
      result.push_back(digit);
    }
    result.push_back(rest);
    return result;
  }

  /// Takes the longest start of `leaf` that carries in no digit.
  std::optional<Leaf> takePiece(Leaf &leaf) {
    std::optional<Shape> steps = toDigits(leaf.stride);
    if (!steps)
      return std::nullopt;
    int64_t longest = kMaxOffset;
    for (auto [digit, step] : zip(digits, *steps))
      if (step)
        longest = std::min(longest, (digit.extent.factor() - 1) / step + 1);

    Entry left = steps->back();
    Leaf piece{leaf.extent,
               lastStride *
                   (leaf.stride.isStatic() ? left : left * Entry::runTime())};
    int64_t extent = leaf.extent.factor();
    if (leaf.extent.isStatic() ? extent <= longest : longest == kMaxOffset) {
      leaf.extent = 1;
    } else if (extent % longest == 0) {
      piece.extent = longest;
      leaf.extent = leaf.extent.isStatic() ? Entry(extent / longest)
                                           : Entry::runTime(extent / longest);
      leaf.stride = leaf.stride * longest;
    } else {
      return std::nullopt;
    }

    for (auto [digit, step, space] : zip(digits, *steps, room)) {
      piece.stride = piece.stride + digit.stride * step;
      space -= step * (piece.extent.factor() - 1);
      if (space < 0)
        return std::nullopt;
    }
    return piece;
  }

  Leaves digits;
  Entry lastStride;
  /// How much each digit can still grow.
  Shape room;
};

} // namespace

Expected<Layout> compose(const Layout &outer, const Layout &inner) {
  Composer composer(outer);
  std::optional<Leaf> misfit;
  Layout result = inner.mapLeaves([&](const Leaf &leaf) {
    std::optional<Layout> part = misfit ? Layout() : composer.over(leaf);
    if (!part)
      misfit = leaf;
    return part.value_or(Layout());
  });
  if (misfit)
    return makeError("{0} composed with {1} is no layout: the steps of {2} do "
                     "not divide its modes evenly",
                     toString(outer), toString(inner),
                     toString(Layout::flat(*misfit)));
  if (inner.isLeaf() && !result.isLeaf())
    result = Layout::tuple({std::move(result)});
  if (Error error = result.verify())
    return error;
  return result;
}

} // namespace tf
