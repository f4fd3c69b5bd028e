//===- Sampling.h - Which blocks stand for a large grid -------------------===//

#ifndef TF_LIB_PTX_REPORT_SAMPLING_H
#define TF_LIB_PTX_REPORT_SAMPLING_H

#include "Executor/Grid.h"

namespace tf::ptx {

/// About `wanted` blocks whose weights add up to the grid. Along each axis the
/// first and the last block stand apart, so every corner, edge and face has its
/// own samples. The same grid always gives the same blocks.
std::vector<WeightedBlock> sampleGrid(Dim3 grid, int64_t wanted);

/// Runs a few blocks to learn their cost. Gives nothing if the whole grid can
/// be walked in about a second, and otherwise a sample.
llvm::Expected<std::vector<WeightedBlock>>
sampleIfLarge(const LaunchState &launch);

} // namespace tf::ptx

#endif // TF_LIB_PTX_REPORT_SAMPLING_H
