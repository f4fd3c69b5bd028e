//===- Coverage.cpp - Whether a layout reaches every offset ---------------===//

#include "Steps.h"
#include "tf/Layout/BitSpan.h"
#include "tf/Layout/ComposedLayout.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/BitVector.h"

using namespace llvm;

namespace tf {

/// The least offset that is not reached under the swizzle. Steps extend a run
/// without holes until one strides past its end, and then so do all the rest.
static int64_t firstHole(const ComposedLayout &layout) {
  if (layout.offset + layout.layout.offsetRange().first > 0)
    return 0;
  int64_t end = 1;
  for (const StrideStep &step : sortedSteps(layout.layout)) {
    if (step.stride > end)
      break;
    end = step.reach() + 1;
  }
  return end;
}

/// The least offset outside `origin` XORed with the span of `bases`.
static int64_t firstOutsideSpan(int64_t origin, ArrayRef<int64_t> bases) {
  BitSpan span;
  for (int64_t basis : bases)
    span.insert(basis);
  if (!span.contains(origin))
    return 0;
  int64_t bit = 1;
  while (span.contains(bit))
    bit *= 2;
  return bit;
}

static Expected<int64_t> findAnyHole(const ComposedLayout &layout,
                                     int64_t size) {
  if (size % layout.swizzle.period() == 0 && layout.swizzle.isBijective())
    return layout.swizzle(firstHole(layout));
  if (auto bases = xorBases(layout))
    return firstOutsideSpan(layout(0), *bases);
  int64_t elements = layout.layout.size().factor();
  if (elements > kMaxEnumerated)
    return makeError("cannot tell whether {0} reaches every element: its "
                     "swizzle is irregular over more than {1} of them",
                     toString(layout), kMaxEnumerated);
  BitVector reached(elements + 1);
  forEachOffset(layout, [&](int64_t offset) {
    if (offset <= elements)
      reached.set(offset);
  });
  return reached.find_first_unset();
}

Expected<std::optional<int64_t>> findMissedOffset(const ComposedLayout &layout,
                                                  int64_t size) {
  Expected<int64_t> hole = findAnyHole(layout, size);
  if (!hole)
    return hole.takeError();
  return *hole < size ? std::optional(*hole) : std::nullopt;
}

} // namespace tf
