//===- DigitOrders.h - Unswizzled layouts worth trying for a shared tile --===//

#ifndef TF_LIB_TRANSFER_SEARCH_DIGITORDERS_H
#define TF_LIB_TRANSFER_SEARCH_DIGITORDERS_H

#include "tf/Model/SwizzleSearch.h"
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

/// `tile` with those multiples of `unitBytes` added to `paddableStrides` that
/// serve `requests` in the fewest wavefronts for the least memory. Each leaf of
/// the tile must step over all the leaves with smaller strides.
MemoryTile padLeaves(const MemoryTile &tile,
                     llvm::ArrayRef<int64_t> paddableStrides, int unitBytes,
                     llvm::ArrayRef<SharedRequest> requests,
                     const Target &target);

} // namespace tf

#endif // TF_LIB_TRANSFER_SEARCH_DIGITORDERS_H
