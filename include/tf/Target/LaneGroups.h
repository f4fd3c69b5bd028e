//===- LaneGroups.h - The lanes that one wavefront serves -----------------===//

#ifndef TF_TARGET_LANEGROUPS_H
#define TF_TARGET_LANEGROUPS_H

#include "tf/Target/Target.h"

namespace tf {

/// The groups in which shared memory serves a warp, each as a mask with one bit
/// a lane. One wavefront serves lanes of one group only. `groupLanes` is a
/// power of two. NVIDIA's groups are of consecutive lanes, which other GPUs'
/// are not.
llvm::ArrayRef<uint32_t> laneGroups(const Target &target, int groupLanes);

} // namespace tf

#endif // TF_TARGET_LANEGROUPS_H
