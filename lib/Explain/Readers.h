//===- Readers.h - Shared layouts that wgmma and TMA can read -------------===//

#ifndef TF_LIB_EXPLAIN_READERS_H
#define TF_LIB_EXPLAIN_READERS_H

#include "tf/Transfer/Transfer.h"

namespace tf {

/// Each names the form that the buffer has, or says why it has none. Modes 0
/// and 1 are the tile, for wgmma (M or N, K); any others are stages.
llvm::Expected<std::string> matchWgmmaLayout(const Operand &buffer);
llvm::Expected<std::string> matchTmaLayout(const Operand &buffer);

} // namespace tf

#endif // TF_LIB_EXPLAIN_READERS_H
