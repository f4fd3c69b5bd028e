//===- Blocks.h - Spreading a copy of two global tensors over a grid ------===//

#ifndef TF_LIB_EXPLAIN_BLOCKS_H
#define TF_LIB_EXPLAIN_BLOCKS_H

#include "tf/Explain/Copy.h"

namespace tf {

/// Whether each repeat of the shard's tiler gets a block of its own.
bool needsSeveralBlocks(const Transfer &transfer, const ShardLayout &shard,
                        bool wholeKernel);

/// The shard with a block mode. An edge that whole tilers do not cover moves
/// from `copy.transfer` to `copy.ragged`.
llvm::Expected<ShardLayout>
giveEachTilerABlock(Copy &copy, const ShardLayout &shard,
                    std::vector<std::string> &notes);

/// Blocks at one edge or corner of a ragged copy, which all do the same.
struct EdgeBlocks {
  /// One block's window, with the extents that lie within the tensors.
  Transfer transfer;
  int64_t blocks;
};

/// The blocks of `Copy::ragged` that `Copy::transfer` leaves out.
llvm::Expected<std::vector<EdgeBlocks>> edgesOf(const Transfer &ragged);

} // namespace tf

#endif // TF_LIB_EXPLAIN_BLOCKS_H
