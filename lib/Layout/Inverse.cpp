//===- Inverse.cpp - Complements and inverses -----------------------------===//

#include "Steps.h"
#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace tf {

/// The steps of a static layout, if each starts past the one before.
static Expected<SmallVector<StrideStep, 8>> nestedSteps(const Layout &layout,
                                                        StringRef wanted) {
  if (!layout.isStatic())
    return makeError("{0} has no {1}: it has a run-time entry",
                     toString(layout), wanted);
  SmallVector<StrideStep, 8> steps = sortedSteps(layout);
  erase_if(steps, [](const StrideStep &step) { return step.stride == 0; });
  int64_t span = 1;
  for (const StrideStep &step : steps) {
    if (step.indexStride < 0)
      return makeError("{0} has no {1}: stride -{2} is negative",
                       toString(layout), wanted, step.stride);
    if (step.stride < span)
      return makeError("{0} has no {1}: stride {2} falls within the {3} "
                       "offsets that the smaller strides span",
                       toString(layout), wanted, step.stride, span);
    span = step.extent * step.stride;
  }
  return steps;
}

static Entry divideRoundingUp(Entry size, int64_t divisor) {
  if (size.isStatic())
    return divideCeilSigned(size.factor(), divisor);
  return Entry::runTime(size.factor() % divisor ? 1 : size.factor() / divisor);
}

static Expected<Layout> coalesceAndVerify(ArrayRef<Leaf> leaves) {
  Layout result = coalesce(Layout::flat(leaves));
  if (Error error = result.verify())
    return error;
  return result;
}

Expected<Layout> complement(const Layout &layout, Entry size) {
  auto steps = nestedSteps(layout, "complement");
  if (!steps)
    return steps.takeError();
  Leaves gaps;
  int64_t span = 1;
  for (const StrideStep &step : *steps) {
    gaps.push_back({step.stride / span, span});
    span = step.extent * step.stride;
  }
  gaps.push_back({divideRoundingUp(size, span), span});
  return coalesceAndVerify(gaps);
}

Layout rightInverse(const Layout &layout) {
  // A run-time extent hides the indices of all the leaves after it.
  Leaves leaves = coalesce(layout).leaves();
  Layout known = Layout::flat(ArrayRef(leaves).take_while(
      [](const Leaf &leaf) { return leaf.extent.isStatic(); }));
  Leaves inverse;
  int64_t run = 1;
  for (const StrideStep &step : sortedSteps(known)) {
    if (step.stride != run || step.indexStride < 0)
      continue;
    inverse.push_back({step.extent, step.indexStride});
    run *= step.extent;
  }
  return coalesce(Layout::flat(inverse));
}

Expected<Layout> leftInverse(const Layout &layout) {
  Layout merged = coalesce(layout);
  auto steps = nestedSteps(merged, "left inverse");
  if (!steps)
    return steps.takeError();
  if (steps->size() != sortedSteps(merged).size())
    return makeError("{0} has no left inverse: it has a stride of 0",
                     toString(layout));
  // Each step's digit takes all the offsets up to the next stride.
  Leaves inverse{{1, 0}};
  int64_t below = 1;
  for (const StrideStep &step : *steps) {
    if (step.stride % below)
      return makeError("{0} has no left inverse: stride {1} does not divide "
                       "stride {2}",
                       toString(layout), below, step.stride);
    inverse.back().extent = step.stride / below;
    inverse.push_back({step.extent, step.indexStride});
    below = step.stride;
  }
  return coalesceAndVerify(inverse);
}

} // namespace tf
