//===- Repairs.h - Swizzles and padding for a kernel's shared memory ------===//

#ifndef TF_PTX_REPAIRS_H
#define TF_PTX_REPAIRS_H

#include "tf/PTX/Explain.h"

namespace tf::ptx {

/// Gives the transfers that meet in banks the swizzle or the pitch that helps
/// their buffer most, where all its readers and writers could follow it.
/// Without `keepSharedPatterns` there are none.
void addRepairs(Explanation &explanation);

} // namespace tf::ptx

#endif // TF_PTX_REPAIRS_H
