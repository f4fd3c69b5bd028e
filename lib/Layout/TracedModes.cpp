//===- TracedModes.cpp - Modes that know where their entries come from ----===//

#include "TracedModes.h"

#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace llvm;
using namespace tf;
using namespace tf::views;

void views::append(Mode &mode, const TracedLeaf &leaf) {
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

SmallVector<Mode, 4> views::traceModes(const Layout &layout) {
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

Expected<View> views::withModes(const MemoryTile &source,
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

Error views::verifyExtents(ArrayRef<int64_t> shape) {
  for (int64_t extent : shape)
    if (extent < 1 || extent >= kMaxOffset)
      return makeError("extent {0} is not between 1 and {1}", extent,
                       kMaxOffset - 1);
  return Error::success();
}
