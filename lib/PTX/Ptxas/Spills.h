//===- Spills.h - Whether ptxas keeps a kernel's values in registers ------===//
//
// PTX has registers without number, so a spill to local memory shows only in
// machine code. A kernel far below its limit is taken not to spill; of any
// other, ptxas is asked.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PTX_PTXAS_SPILLS_H
#define TF_LIB_PTX_PTXAS_SPILLS_H

#include "Program/Program.h"

namespace tf::ptx {

/// Whether the kernel is near enough to its limit of registers to ask. The
/// program must not be sliced yet.
bool maySpill(const Program &program, const Target &target);

/// An uncosted transfer if ptxas says that the kernel spills, or cannot be
/// asked.
std::optional<TransferResult> findSpills(const Program &program,
                                         const Target &target);

} // namespace tf::ptx

#endif // TF_LIB_PTX_PTXAS_SPILLS_H
