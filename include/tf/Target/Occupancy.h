//===- Occupancy.h - What a multiprocessor and the caches hold ------------===//

#ifndef TF_TARGET_OCCUPANCY_H
#define TF_TARGET_OCCUPANCY_H

#include "tf/Target/Target.h"

namespace tf {

/// The facts of a target that bear on a whole launch, and on no single request.
struct Capacities {
  Fact<int> threadsPerMultiprocessor;
  Fact<int> blocksPerMultiprocessor;
  /// The global memory that one entry of a multiprocessor's TLB covers.
  Fact<int> pageBytes;
  /// The most that a kernel can read and write in all, and still be served by
  /// L2 when it runs again.
  Fact<int> l2WorkingSetBytes;
};

Capacities capacitiesOf(const Target &target);

/// What one block takes of a multiprocessor. A resource that is 0 is no limit.
struct BlockResources {
  int64_t threads = 1;
  int64_t sharedBytes = 0;
  int64_t registersPerThread = 0;
};

/// The blocks that one multiprocessor holds at a time, or 0 if none fits. The
/// hardware rounds each block's registers and shared memory up to units that
/// this ignores, so it may hold fewer.
int64_t residentBlocks(const Target &target, const BlockResources &block);

} // namespace tf

#endif // TF_TARGET_OCCUPANCY_H
