//===- Window.cpp - A part of a tile, and where it starts -----------------===//

#include "TracedModes.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <numeric>

using namespace llvm;
using namespace tf;
using namespace tf::views;

namespace {

/// Where a window starts: `known`, plus terms that `divisor` divides.
struct Start {
  int64_t known = 0;
  int64_t divisor = 0;
  SmallVector<OffsetTerm, 2> terms;
};

} // namespace

static Expected<int64_t> offsetOf(int64_t coordinate, int64_t stride) {
  std::optional<int64_t> product = checkedMul(coordinate, stride);
  if (!product || *product <= -kMaxOffset || *product >= kMaxOffset)
    return makeError("offset {0} * {1} overflows the limit of {2}", coordinate,
                     stride, kMaxOffset);
  return *product;
}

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
