//===- Tuning.h - The planner's numbers that come from timing -------------===//
//
// The planner counts the terms below for each way to copy a tile, and takes the
// least weighted sum. benchmarks/copy/tune.py fits the weights, and picks the
// orders of blocks, on a GPU.
//
//===----------------------------------------------------------------------===//

#ifndef TF_PLANNER_TUNING_H
#define TF_PLANNER_TUNING_H

#include <array>
#include <cstdint>

namespace tf {

/// What is counted for one tile.
enum class CostTerm : uint8_t {
  /// The sectors, lines, separate runs and pages that it covers in each tensor.
  SourceSectors,
  DestinationSectors,
  SourceLines,
  DestinationLines,
  SourceRuns,
  DestinationRuns,
  SourcePages,
  DestinationPages,
  /// The sectors of the destination that it shares with another tile.
  StraddledSectors,
  Blocks,
  /// The lines of each global request, summed over the requests.
  LoadLines,
  StoreLines,
  /// Those of the lines that the bytes do not need, on a side with no stage.
  ScatteredLoads,
  ScatteredStores,
  /// The sectors that a store does not fill.
  PartialStores,
  Wavefronts,
  Instructions,
  /// The vectors that a warp shifts out of two loads, from each memory.
  ShiftedLoads,
  ShiftedSpans,
  // Each of the next seven is multiplied by the tile's sectors.
  /// One block's share of the grid, which the last wave may run alone.
  TailEffect,
  /// These are 1 for a side with a stage.
  SourceStage,
  DestinationStage,
  /// The share by which too few loads are in flight to hide DRAM's latency.
  ExposedLatency,
  /// The bytes that resident blocks move. More blur the order that DRAM sees.
  BytesInFlight,
  /// The sectors that one thread moves.
  ThreadSectors,
  /// One over the blocks that a multiprocessor holds.
  InverseOccupancy,
  /// The requests on a side with no stage.
  DirectLoads,
  DirectStores,
  /// The direct requests, the lines and wavefronts, and the instructions,
  /// beyond those that the time of the sectors hides.
  ExcessRequests,
  ExcessPasses,
  ExcessInstructions,
  Count
};

/// A number for each CostTerm.
using CostVector = std::array<double, size_t(CostTerm::Count)>;

/// A copy stays in L2, or it streams through DRAM. The source's rows of one
/// that streams are aligned if each starts at a line.
enum class CopyKind : uint8_t { Cached, AlignedRows, MisalignedRows, Count };

struct BlockOrder {
  /// The run of each tensor that consecutive blocks cover, the destination's
  /// first.
  int64_t destinationRunBytes, sourceRunBytes;
  /// The tf.prefetch of loads from long rows, or 0.
  int64_t prefetchBytes;
};

struct Tuning {
  CostVector streaming, cached;
  std::array<BlockOrder, size_t(CopyKind::Count)> orders;

  const CostVector &weightsFor(CopyKind kind) const {
    return kind == CopyKind::Cached ? cached : streaming;
  }
  const BlockOrder &orderFor(CopyKind kind) const {
    return orders[size_t(kind)];
  }
};

/// These numbers were fitted on an H100, and serve every target.
const Tuning &defaultTuning();

} // namespace tf

#endif // TF_PLANNER_TUNING_H
