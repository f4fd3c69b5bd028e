//===- Axes.cpp - A copy between two memories, as strided loops -----------===//

#include "tf/Transfer/Axes.h"

#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

using namespace tf;

/// Cuts the leaves of two modes of one size until they have the same extents.
static bool addCommonLeaves(ByRole<Leaves> leaves,
                            llvm::SmallVectorImpl<CopyAxis> &axes) {
  ByRole<Leaf *> next{leaves.source.begin(), leaves.destination.begin()};
  while (next.source != leaves.source.end()) {
    CopyAxis axis{std::min(next.source->extent.factor(),
                           next.destination->extent.factor())};
    for (Role role : kRoles) {
      Leaf &leaf = *next[role];
      if (leaf.extent.factor() % axis.extent)
        return false;
      axis.stride[role] = leaf.stride.factor();
      leaf = {leaf.extent.factor() / axis.extent, leaf.stride * axis.extent};
      if (leaf.extent == 1)
        ++next[role];
    }
    if (axis.extent > 1)
      axes.push_back(axis);
  }
  return true;
}

static void mergeAxes(llvm::SmallVectorImpl<CopyAxis> &axes) {
  for (CopyAxis *inner = axes.begin(); inner != axes.end();) {
    CopyAxis *outer = std::find_if(inner + 1, axes.end(), [&](CopyAxis axis) {
      return llvm::all_of(kRoles, [&](Role role) {
        return axis.stride[role] == inner->stride[role] * inner->extent;
      });
    });
    if (outer == axes.end()) {
      ++inner;
      continue;
    }
    inner->extent *= outer->extent;
    axes.erase(outer);
  }
}

llvm::Expected<CopyAxes> tf::axesOf(const Transfer &transfer, Role leading) {
  CopyAxes loops;
  for (Role role : kRoles) {
    const ComposedLayout &layout = transfer.operand(role).layout;
    if (!layout.isStatic() || !layout.swizzle.isIdentity())
      return makeError("the {0} must be static and have no swizzle, but is {1}",
                       roleName(role), toString(layout));
    loops.offset[role] = layout.offset;
  }
  for (auto [from, to] : llvm::zip(transfer.source.layout.layout.modes(),
                                   transfer.destination.layout.layout.modes()))
    if (!addCommonLeaves({coalesce(from).leaves(), coalesce(to).leaves()},
                         loops.axes))
      return makeError("the modes {0} and {1} cannot be cut into the same "
                       "leaves",
                       toString(from), toString(to));
  for (CopyAxis &axis : loops.axes) {
    if (axis.stride[leading] >= 0)
      continue;
    for (Role role : kRoles) {
      loops.offset[role] += (axis.extent - 1) * axis.stride[role];
      axis.stride[role] = -axis.stride[role];
    }
  }
  llvm::sort(loops.axes, [&](CopyAxis one, CopyAxis other) {
    return std::pair(one.stride[leading], one.stride[otherRole(leading)]) <
           std::pair(other.stride[leading], other.stride[otherRole(leading)]);
  });
  mergeAxes(loops.axes);
  return loops;
}
