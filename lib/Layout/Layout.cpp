//===- Layout.cpp - Nested shape:stride layouts ---------------------------===//

#include "tf/Layout/Layout.h"

#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <numeric>

using namespace llvm;

namespace tf {

static int64_t saturate(int64_t value) {
  return std::clamp(value, -kMaxOffset, kMaxOffset);
}

static int64_t saturatingProduct(int64_t left, int64_t right) {
  int64_t product = 0;
  if (MulOverflow(left, right, product))
    return (left < 0) == (right < 0) ? kMaxOffset : -kMaxOffset;
  return saturate(product);
}

int64_t sizeOf(ArrayRef<int64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1},
                         saturatingProduct);
}

Shape coordinatesOf(int64_t index, ArrayRef<int64_t> shape) {
  Shape coordinates;
  for (int64_t extent : shape) {
    coordinates.push_back(index % extent);
    index /= extent;
  }
  return coordinates;
}

Entry operator*(Entry left, Entry right) {
  int64_t product = saturatingProduct(left.factor(), right.factor());
  if (product == 0 || (left.isStatic() && right.isStatic()))
    return product;
  return Entry::runTime(std::abs(product));
}

Entry operator+(Entry left, Entry right) {
  if (left.isStatic() && right.isStatic())
    return saturate(saturate(left.factor()) + saturate(right.factor()));
  return Entry::runTime(std::gcd(left.factor(), right.factor()));
}

/// Whether `holds` is true of every leaf, tried in order.
template <typename Predicate>
static bool allLeaves(const Layout &layout, const Predicate &holds) {
  if (layout.isLeaf())
    return holds(layout.leaf());
  return all_of(layout.modes(),
                [&](const Layout &mode) { return allLeaves(mode, holds); });
}

template <typename Visitor>
static void forEachLeaf(const Layout &layout, const Visitor &visit) {
  allLeaves(layout, [&](const Leaf &leaf) {
    visit(leaf);
    return true;
  });
}

Layout Layout::tuple(std::vector<Layout> modes) {
  Layout layout;
  layout.children = std::move(modes);
  return layout;
}

Layout Layout::flat(ArrayRef<Leaf> leaves) {
  if (leaves.size() == 1)
    return {leaves[0].extent, leaves[0].stride};
  Layout layout;
  layout.children.reserve(leaves.size());
  for (const Leaf &leaf : leaves)
    layout.children.emplace_back(leaf.extent, leaf.stride);
  return layout;
}

Layout Layout::compact(ArrayRef<int64_t> shape) {
  Leaves leaves;
  Entry stride = 1;
  for (int64_t extent : shape) {
    leaves.push_back({extent, stride});
    stride = stride * extent;
  }
  return flat(leaves);
}

Leaves Layout::leaves() const {
  Leaves result;
  forEachLeaf(*this, [&](const Leaf &leaf) { result.push_back(leaf); });
  return result;
}

Layout Layout::mapLeaves(function_ref<Layout(const Leaf &)> replace) const {
  if (isLeaf())
    return replace(single);
  Layout result;
  result.children.reserve(children.size());
  for (const Layout &mode : children)
    result.children.push_back(mode.mapLeaves(replace));
  return result;
}

static bool nestsWithin(const Layout &layout, int depth) {
  return layout.isLeaf() ||
         (depth > 0 && all_of(layout.modes(), [&](const Layout &mode) {
            return nestsWithin(mode, depth - 1);
          }));
}

Error Layout::verify() const {
  if (!nestsWithin(*this, kMaxLayoutDepth))
    return makeError("the layout nests deeper than the limit of {0} levels",
                     kMaxLayoutDepth);
  Leaves all = leaves();
  if (all.size() > kMaxLayoutLeaves)
    return makeError("the layout has {0} leaves, over the limit of {1}",
                     all.size(), kMaxLayoutLeaves);
  int64_t reach = 0;
  for (auto [extent, stride] : all) {
    if (extent.factor() < 1)
      return makeError("extent {0} in {1} is not positive", toString(extent),
                       toString(*this));
    if (!stride.isStatic() && stride.factor() < 1)
      return makeError("the divisor of stride {0} in {1} is not positive",
                       toString(stride), toString(*this));
    int64_t step = std::abs(saturate(stride.factor()));
    reach += saturatingProduct(extent.factor() - 1, step);
    if (step >= kMaxOffset || reach >= kMaxOffset)
      return makeError("the offsets of {0} overflow the limit of 2^{1}",
                       toString(*this), Log2_64(kMaxOffset));
  }
  if (size().factor() >= kMaxOffset)
    return makeError("the size of {0} overflows the limit of 2^{1}",
                     toString(*this), Log2_64(kMaxOffset));
  return Error::success();
}

bool Layout::hasStaticShape() const {
  return allLeaves(*this,
                   [](const Leaf &leaf) { return leaf.extent.isStatic(); });
}

bool Layout::isStatic() const {
  return allLeaves(*this, [](const Leaf &leaf) {
    return leaf.extent.isStatic() && leaf.stride.isStatic();
  });
}

Entry Layout::size() const {
  Entry product = 1;
  forEachLeaf(*this,
              [&](const Leaf &leaf) { product = product * leaf.extent; });
  return product;
}

Shape Layout::shape() const {
  Shape extents;
  for (const Layout &mode : modes())
    extents.push_back(mode.size().factor());
  return extents;
}

std::pair<int64_t, int64_t> Layout::offsetRange() const {
  int64_t least = 0, greatest = 0;
  forEachLeaf(*this, [&](const Leaf &leaf) {
    int64_t reach = (leaf.extent.factor() - 1) * leaf.stride.factor();
    (reach < 0 ? least : greatest) += reach;
  });
  return {least, greatest};
}

int64_t Layout::operator()(int64_t index) const {
  int64_t offset = 0;
  const Leaf *last = &single;
  forEachLeaf(*this, [&](const Leaf &leaf) {
    offset += index % leaf.extent.factor() * leaf.stride.factor();
    index /= leaf.extent.factor();
    last = &leaf;
  });
  return offset + index * last->extent.factor() * last->stride.factor();
}

bool Layout::operator==(const Layout &other) const {
  return single == other.single && children == other.children;
}

hash_code hash_value(const Layout &layout) {
  if (!layout.isLeaf())
    return hash_combine_range(layout.modes());
  auto [extent, stride] = layout.leaf();
  return hash_combine(extent.factor(), extent.isStatic(), stride.factor(),
                      stride.isStatic());
}

} // namespace tf
