//===- Grid.h - Runs blocks on all cores ----------------------------------===//

#ifndef TF_LIB_PTX_EXECUTOR_GRID_H
#define TF_LIB_PTX_EXECUTOR_GRID_H

#include "Report/Tally.h"

namespace tf::ptx {

/// A block, and how many of the grid's it stands for.
struct WeightedBlock {
  int64_t index;
  int64_t weight = 1;
};

/// Runs `blockAt(0)` to `blockAt(count - 1)`. Of several errors, the first in
/// that order is returned. `progress` is told now and then, on the calling
/// thread, how many are done.
llvm::Expected<Tally>
runBlocks(const LaunchState &launch, int64_t count,
          llvm::function_ref<WeightedBlock(int64_t)> blockAt,
          llvm::function_ref<void(int64_t)> progress = {});

} // namespace tf::ptx

#endif // TF_LIB_PTX_EXECUTOR_GRID_H
