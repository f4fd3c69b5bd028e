//===- Blocks.cpp - Spreading a copy of two global tensors over a grid ----===//

#include "Blocks.h"

#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tf;

bool tf::needsSeveralBlocks(const Transfer &transfer, const ShardLayout &shard,
                            bool wholeKernel) {
  return transfer.source.space == Space::Global &&
         transfer.destination.space == Space::Global &&
         shard.threadValue.layout.rank() == 2 && !shard.tiler.empty() &&
         !errorToBool(ShardLayout{shard.threadValue}.verify(shard.tiler)) &&
         (!shard.view || shard.view->isStatic()) &&
         shard.tiler.size() == shard.viewedShape(transfer.shape).size() &&
         (wholeKernel ||
          sizeOf({shard.threads(), shard.values(transfer.shape)}) >
              kMaxBlockElements);
}

/// Sets a ragged edge aside, since a block mode cannot be masked.
static Error cutToWholeTilers(Copy &copy, const ShardLayout &shard,
                              std::vector<std::string> &notes) {
  Transfer &transfer = copy.transfer;
  Shape extents = transfer.shape, covered;
  // Valid extents that do not suit the tile are for verifyTransfer to report.
  if (!transfer.valid.empty() && transfer.valid.size() != extents.size())
    return Error::success();
  for (auto [extent, valid] : zip(extents, transfer.valid))
    if (std::exchange(extent, valid.factor()) < valid.factor())
      return Error::success();
  std::vector<Layout> modes;
  for (auto [extent, step] : zip(extents, shard.tiler)) {
    covered.push_back(extent > step ? extent / step * step : extent);
    modes.emplace_back(covered.back(), 1);
  }
  if (covered == transfer.shape)
    return Error::success();
  copy.ragged = transfer;
  copy.ragged->split = shard;
  copy.ragged->valid.assign(extents.begin(), extents.end());
  copy.ragged->blockThreads = int(shard.threads());
  transfer.shape = covered;
  transfer.valid.clear();
  notes.push_back(formatv("the figures leave out the edge of the {0} "
                          "tensors that whole tilers do not cover",
                          shapeToString(extents)));
  for (Role role : kRoles) {
    Layout &layout = transfer.operand(role).layout.layout;
    if (Error error = composeModes(layout, modes).moveInto(layout))
      return error;
  }
  return Error::success();
}

Expected<ShardLayout> tf::giveEachTilerABlock(Copy &copy,
                                              const ShardLayout &shard,
                                              std::vector<std::string> &notes) {
  notes.emplace_back("each repeat of the tiler is one block's");
  if (!shard.view)
    if (Error error = cutToWholeTilers(copy, shard, notes))
      return error;
  return spreadOverBlocks(shard, copy.transfer.shape);
}
