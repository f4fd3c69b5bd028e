//===- Blocks.cpp - Spreading a copy of two global tensors over a grid ----===//

#include "Blocks.h"

#include "tf/Layout/Algebra.h"
#include "tf/Layout/Views.h"
#include "tf/Support/Error.h"

using namespace llvm;
using namespace tf;

/// Each set of them has a row of its own in the report.
static constexpr int kMaxRaggedModes = 8;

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
static Error cutToWholeTilers(Copy &copy, const ShardLayout &shard) {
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
    if (Error error = cutToWholeTilers(copy, shard))
      return error;
  return spreadOverBlocks(shard, copy.transfer.shape);
}

/// The blocks that are last along each of `modes`, and not last along any other
/// mode that has a ragged end.
static Expected<EdgeBlocks> edgeAlong(const Transfer &ragged,
                                      ArrayRef<size_t> modes) {
  EdgeBlocks edge{ragged, 1};
  Transfer &window = edge.transfer;
  window.shape = std::exchange(window.split->tiler, {});
  SmallVector<WindowRange> ranges;
  for (auto [mode, step] : enumerate(window.shape)) {
    int64_t extent = ragged.valid[mode].factor();
    bool isLast = is_contained(modes, mode);
    int64_t blocks = isLast ? 1 : std::max<int64_t>(extent / step, 1);
    ranges.push_back({.offset = isLast ? extent / step * step : 0,
                      .step = blocks > 1 ? step : 0,
                      .extent = step});
    window.valid[mode] = isLast ? extent % step : std::min(extent, step);
    edge.blocks *= blocks;
  }
  for (Role role : kRoles) {
    Operand &operand = window.operand(role);
    Expected<View> view = windowView(
        {operand.layout, operand.elementBits, operand.alignBytes}, ranges);
    if (!view)
      return view.takeError();
    operand.layout = view->tile.layout;
    operand.alignBytes = view->tile.alignBytes;
  }
  return edge;
}

Expected<std::vector<EdgeBlocks>> tf::edgesOf(const Transfer &ragged) {
  std::vector<SmallVector<size_t>> choices(1);
  for (auto [mode, step] : enumerate(ragged.split->tiler)) {
    int64_t extent = ragged.valid[mode].factor();
    if (extent < step || extent % step == 0)
      continue;
    if (choices.size() == size_t{1} << kMaxRaggedModes)
      return makeError("the tiler leaves a ragged end in more than {0} modes",
                       kMaxRaggedModes);
    for (size_t i = 0, count = choices.size(); i < count; ++i)
      choices.emplace_back(SmallVector<size_t>(choices[i])).push_back(mode);
  }
  std::vector<EdgeBlocks> edges;
  for (ArrayRef<size_t> modes : drop_begin(choices))
    if (Error error = edgeAlong(ragged, modes).moveInto(edges.emplace_back()))
      return error;
  return edges;
}
