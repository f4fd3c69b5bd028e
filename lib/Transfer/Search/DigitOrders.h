//===- DigitOrders.h - Unswizzled layouts worth trying for a shared tile --===//

#ifndef TF_LIB_TRANSFER_SEARCH_DIGITORDERS_H
#define TF_LIB_TRANSFER_SEARCH_DIGITORDERS_H

#include "tf/Transfer/SharedLayoutSearch.h"

namespace tf {

/// Dense layouts of the tile, the plainest first: each mode as the fastest, and
/// then the orders that give a use a vector or a matrix.
std::vector<Layout> denseLayouts(const MemoryTile &present,
                                 llvm::ArrayRef<SharedUse> uses,
                                 const Target &target);

/// `dense` with each row of its fastest mode padded to an odd multiple of
/// `unit` elements; nothing if it has one row, or is so already.
std::optional<Layout> padRows(const Layout &dense, int64_t unit);

} // namespace tf

#endif // TF_LIB_TRANSFER_SEARCH_DIGITORDERS_H
