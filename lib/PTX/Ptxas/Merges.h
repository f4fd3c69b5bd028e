//===- Merges.h - Which loads and stores become one -----------------------===//

#ifndef TF_LIB_PTX_PTXAS_MERGES_H
#define TF_LIB_PTX_PTXAS_MERGES_H

#include "AddressForms.h"

namespace tf::ptx {

/// How much an assembler is taken to attempt. A figure is sure only if all
/// three give it.
enum class Aggressiveness : uint8_t { Conservative, Likely, Aggressive };

/// One bit for each byte of an access.
using ByteMask = uint32_t;

/// Whether what was loaded from `space` before `op` may not hold after it.
bool clobbers(const Program &program, const Op &op, Space space);

/// The requests of each access, by Op::access. `usedBytes` has those of each
/// load that the kernel goes on to use.
std::vector<Access::Pieces> planMerges(const Program &program,
                                       const Dominators &dominators,
                                       llvm::ArrayRef<AddressForm> forms,
                                       llvm::ArrayRef<ByteMask> usedBytes,
                                       Aggressiveness aggressiveness);

} // namespace tf::ptx

#endif // TF_LIB_PTX_PTXAS_MERGES_H
