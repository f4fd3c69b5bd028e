//===- Overlap.h - Whether two strided tensors share a byte ---------------===//

#ifndef TF_LIB_TENSORCOPY_OVERLAP_H
#define TF_LIB_TENSORCOPY_OVERLAP_H

#include "tf/TensorCopy/TensorCopy.h"

namespace tf {

enum class Overlap : uint8_t { None, Some, TooHardToTell };

/// Exact, also for tensors that interleave, such as two halves of each row.
Overlap findOverlap(const DeviceTensor &first, const DeviceTensor &second);

} // namespace tf

#endif // TF_LIB_TENSORCOPY_OVERLAP_H
