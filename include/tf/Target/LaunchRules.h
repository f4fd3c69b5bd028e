//===- LaunchRules.h - The blocks and grids that a GPU launches -----------===//

#ifndef TF_TARGET_LAUNCHRULES_H
#define TF_TARGET_LAUNCHRULES_H

#include "tf/Target/Target.h"

#include <array>

namespace tf {

/// Each takes the extents x, y and z, and names the limit that they break.
llvm::Error verifyBlockShape(std::array<int64_t, 3> block,
                             const Target &target);
llvm::Error verifyGridShape(std::array<int64_t, 3> grid);

} // namespace tf

#endif // TF_TARGET_LAUNCHRULES_H
