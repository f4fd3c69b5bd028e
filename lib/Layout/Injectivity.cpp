//===- Injectivity.cpp - Whether two elements share an offset -------------===//

#include "Steps.h"
#include "tf/Layout/BitSpan.h"
#include "tf/Layout/ComposedLayout.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace llvm;

namespace tf {
namespace {

/// Two indices with one offset.
struct Collision {
  int64_t first = 0, second = 0;

  /// Puts `difference` digits of `step` between the two.
  Collision moved(const StrideStep &step, int64_t difference) const {
    Collision result = *this;
    int64_t distance = difference * step.indexStride;
    (distance > 0 ? result.first : result.second) += std::abs(distance);
    return result;
  }
};

/// Looks for differences of digits, not all zero, whose offsets cancel.
class CollisionSearch {
public:
  std::optional<Collision> run(ArrayRef<StrideStep> steps) {
    for (auto [place, step] : enumerate(steps)) {
      if (step.stride == 0)
        return Collision().moved(step, 1);
      if (step.stride <= step.reachBelow)
        if (auto found = withTop(step, steps.take_front(place)))
          return found;
    }
    return std::nullopt;
  }
  bool gaveUp() const { return budget <= 0; }

private:
  /// A collision in which `top` is the greatest step whose digits differ.
  std::optional<Collision> withTop(const StrideStep &top,
                                   ArrayRef<StrideStep> below) {
    for (const StrideStep &other : below) {
      int64_t common = std::gcd(top.stride, other.stride);
      int64_t up = other.stride / common, down = top.stride / common;
      if (up < top.extent && down < other.extent)
        return Collision().moved(top, up).moved(other, -down);
    }
    // Against one other step, that closed form is complete.
    return below.size() > 1 ? cancel(top, below, 0, 1) : std::nullopt;
  }

  /// Differences, that of `top` at least `from`, that add up to `-excess`.
  std::optional<Collision> cancel(const StrideStep &top,
                                  ArrayRef<StrideStep> below, int64_t excess,
                                  int64_t from) {
    int64_t first =
        std::max(from, divideCeilSigned(-top.reachBelow - excess, top.stride));
    int64_t last = std::min(
        top.extent - 1, divideFloorSigned(top.reachBelow - excess, top.stride));
    for (int64_t digits = first; digits <= last && --budget > 0; ++digits) {
      auto found = below.empty() ? Collision()
                                 : cancel(below.back(), below.drop_back(),
                                          excess + digits * top.stride,
                                          1 - below.back().extent);
      if (found)
        return found->moved(top, digits);
    }
    return std::nullopt;
  }

  int64_t budget = kMaxEnumerated;
};

} // namespace

static Error tooIrregular(const ComposedLayout &layout) {
  return makeError("cannot tell whether {0} overlaps itself: it is too "
                   "irregular to check within {1} steps",
                   toString(layout), kMaxEnumerated);
}

/// Two elements that only a swizzle with dependent bases brings together.
static Expected<std::optional<Collision>>
findSwizzleCollision(const ComposedLayout &layout) {
  if (auto bases = xorBases(layout)) {
    BitSpan span;
    for (int64_t basis : *bases)
      if (int64_t index = span.insert(basis))
        return Collision{0, index};
    return std::nullopt;
  }
  int64_t size = layout.layout.size().factor();
  if (size > kMaxEnumerated)
    return tooIrregular(layout);
  std::vector<std::pair<int64_t, int64_t>> indexAtOffset;
  forEachOffset(layout, [&](int64_t offset) {
    indexAtOffset.emplace_back(offset, indexAtOffset.size());
  });
  std::sort(indexAtOffset.begin(), indexAtOffset.end());
  for (auto [one, next] : zip(indexAtOffset, drop_begin(indexAtOffset)))
    if (one.first == next.first)
      return Collision{one.second, next.second};
  return std::nullopt;
}

/// The layout at the least run-time extents that can show an overlap.
static ComposedLayout atLeastExtents(const ComposedLayout &layout) {
  auto fix = [](const Leaf &leaf) {
    int64_t least = leaf.extent.isStatic() ? 1 : 2;
    return Layout(std::max(leaf.extent.factor(), least), leaf.stride);
  };
  return {layout.layout.mapLeaves(fix), layout.swizzle, layout.offset};
}

Error verifyInjective(const ComposedLayout &layout) {
  ComposedLayout fixed = atLeastExtents(layout);
  if (Error error = fixed.verify())
    return error;
  CollisionSearch search;
  std::optional<Collision> collision = search.run(sortedSteps(fixed.layout));
  if (!collision && search.gaveUp())
    return tooIrregular(layout);
  if (!collision && !fixed.swizzle.isBijective())
    if (Error error = findSwizzleCollision(fixed).moveInto(collision))
      return error;
  if (!collision)
    return Error::success();
  auto [first, second] = std::minmax(collision->first, collision->second);
  Shape shape = fixed.layout.shape();
  return makeError("{0} overlaps itself: coordinates {1} and {2} are both at "
                   "offset {3}",
                   toString(layout), tupleToString(coordinatesOf(first, shape)),
                   tupleToString(coordinatesOf(second, shape)), fixed(first));
}

} // namespace tf
