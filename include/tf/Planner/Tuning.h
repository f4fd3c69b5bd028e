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

enum class CostTerm : uint8_t {
  /// The sectors of each tensor that a tile covers.
  SourceSectors,
  DestinationSectors,
  /// Its lines.
  SourceLines,
  DestinationLines,
  /// Its separate stretches.
  SourceRuns,
  DestinationRuns,
  /// Its pages.
  SourcePages,
  DestinationPages,
  /// Sectors of the destination that it shares with another tile.
  PartedSectors,
  Blocks,
  /// Lines, summed over the requests.
  LoadLines,
  StoreLines,
  /// Of those, the ones beyond what the bytes need, on a side with no stage.
  ScatteredLoads,
  ScatteredStores,
  /// Sectors that a store does not fill.
  PartialStores,
  Wavefronts,
  Instructions,
  /// Vectors that a warp shifts out of two loads, from each memory.
  ShiftedLoads,
  ShiftedSpans,
  // The next seven are the tile's sectors, times:
  /// the share of the whole that one block is;
  Imbalance,
  /// 1 for each side with a stage;
  SourceStage,
  DestinationStage,
  /// the share by which too few loads are in flight;
  Starvation,
  /// the bytes in flight, which blur the order that DRAM sees;
  Crowding,
  /// the sectors of one thread;
  ThreadSectors,
  /// the share of a multiprocessor that one block is.
  Lumpiness,
  /// Requests on a side with no stage.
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

/// A copy stays in L2, or it streams through DRAM. Then its source's rows start
/// at lines, or they do not.
enum class CopyKind : uint8_t { Cached, WholeLines, PartedLines, Count };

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

/// Measured on an H100, and used for every target.
const Tuning &defaultTuning();

} // namespace tf

#endif // TF_PLANNER_TUNING_H
