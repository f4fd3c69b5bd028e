//===- Steps.h - A layout's leaves in the order of their strides ----------===//
//
// Which offsets a layout reaches depends neither on the order of its leaves nor
// on the signs of their strides, but for a shift.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_LAYOUT_STEPS_H
#define TF_LIB_LAYOUT_STEPS_H

#include "tf/Layout/Layout.h"

#include "llvm/ADT/STLExtras.h"

namespace tf {

struct StrideStep {
  int64_t extent;
  /// The magnitude of the leaf's stride.
  int64_t stride;
  /// What one more in this leaf adds to the index; negated with the stride.
  int64_t indexStride;
  /// The greatest offset that the steps before this one add up to.
  int64_t reachBelow = 0;

  int64_t reach() const { return reachBelow + (extent - 1) * stride; }
};

/// The leaves of more than one element and of a static stride, least stride
/// first. Requires a static shape.
inline llvm::SmallVector<StrideStep, 8> sortedSteps(const Layout &layout) {
  llvm::SmallVector<StrideStep, 8> steps;
  int64_t indexStride = 1;
  for (auto [extent, stride] : layout.leaves()) {
    if (extent.factor() > 1 && stride.isStatic())
      steps.push_back({extent.factor(), std::abs(stride.factor()),
                       stride.factor() < 0 ? -indexStride : indexStride});
    indexStride *= extent.factor();
  }
  llvm::sort(steps, [](const StrideStep &left, const StrideStep &right) {
    return std::pair(left.stride, left.indexStride) <
           std::pair(right.stride, right.indexStride);
  });
  for (size_t i = 1; i < steps.size(); ++i)
    steps[i].reachBelow = steps[i - 1].reach();
  return steps;
}

} // namespace tf

#endif // TF_LIB_LAYOUT_STEPS_H
