//===- Slice.cpp - Fixing some coordinates of a layout --------------------===//

#include "tf/Layout/Slice.h"

#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace llvm;

namespace tf {

static Error addOffsetOf(const Layout &mode, int64_t index,
                         ComposedLayout &result) {
  Entry size = mode.size();
  if (index < 0 || (size.isStatic() && index >= size.factor()))
    return makeError("index {0} is outside the mode {1} of size {2}", index,
                     toString(mode), toString(size));
  // Composing with 2:index yields the offset as a stride, run-time ones too.
  Expected<Layout> step = compose(mode, Layout(2, index));
  if (!step) {
    consumeError(step.takeError());
    return makeError("cannot tell where index {0} is in the mode {1}", index,
                     toString(mode));
  }
  Entry offset = step->leaf().stride;
  if (offset.isStatic())
    result.offset += offset.factor();
  else
    result.offsetDivisor = std::gcd(result.offsetDivisor, offset.factor());
  return Error::success();
}

static Error select(const Layout &layout, const Selection &selection,
                    std::vector<Layout> &kept, ComposedLayout &result) {
  if (selection.index)
    return addOffsetOf(layout, *selection.index, result);
  if (selection.modes.empty()) {
    kept.push_back(layout);
    return Error::success();
  }
  if (selection.modes.size() != layout.rank())
    return makeError("the slice has {0} modes, but {1} has {2}",
                     selection.modes.size(), toString(layout), layout.rank());
  for (auto [mode, part] : zip(layout.modes(), selection.modes))
    if (Error error = select(mode, part, kept, result))
      return error;
  return Error::success();
}

Expected<ComposedLayout> slice(const ComposedLayout &layout,
                               const Selection &selection) {
  ComposedLayout result = layout;
  std::vector<Layout> kept;
  if (Error error = select(layout.layout, selection, kept, result))
    return error;
  result.layout = Layout::tuple(std::move(kept));
  if (Error error = result.verify())
    return error;
  return result;
}

} // namespace tf
