//===- Axes.h - A copy between two memories, as strided loops -------------===//

#ifndef TF_TRANSFER_AXES_H
#define TF_TRANSFER_AXES_H

#include "tf/Transfer/Transfer.h"

namespace tf {

struct CopyAxis {
  int64_t extent;
  ByRole<int64_t> stride;
};

/// The fewest nested loops that make a copy. None has an extent of 1.
struct CopyAxes {
  llvm::SmallVector<CopyAxis> axes;
  /// Of the first element, from each base.
  ByRole<int64_t> offset;
};

/// The loops, turned and ordered so that the strides of `leading` rise from 0.
/// Fails on run-time entries, swizzles, and nested modes with no common leaves.
llvm::Expected<CopyAxes> axesOf(const Transfer &transfer, Role leading);

} // namespace tf

#endif // TF_TRANSFER_AXES_H
