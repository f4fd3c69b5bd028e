//===- TmaOperands.h - What TMA asks of each side of a copy ---------------===//

#ifndef TF_LIB_TRANSFER_ATOMS_TMAOPERANDS_H
#define TF_LIB_TRANSFER_ATOMS_TMAOPERANDS_H

#include "tf/Transfer/Tma.h"

namespace tf {

/// Nothing unless the copy is between global and shared memory.
std::optional<Role> globalRoleOf(const Transfer &transfer);

/// Whether the tile's offset from its base is always a multiple of `bytes`.
bool startsOnMultiple(const Operand &operand, int64_t bytes);

} // namespace tf

#endif // TF_LIB_TRANSFER_ATOMS_TMAOPERANDS_H
