//===- Tuning.cpp - The planner's numbers that come from timing -----------===//

#include "tf/Planner/Tuning.h"

using namespace tf;

constexpr CostVector kStreamingWeights = {
    0.07,   // SourceSectors
    0.07,   // DestinationSectors
    0,      // SourceLines
    0,      // DestinationLines
    0.16,   // SourceRuns
    0.16,   // DestinationRuns
    0,      // SourcePages
    0,      // DestinationPages
    1.6,    // PartedSectors
    2.6,    // Blocks
    0.06,   // LoadLines
    0.125,  // StoreLines
    0.03,   // ScatteredLoads
    0.08,   // ScatteredStores
    0.12,   // PartialStores
    0.02,   // Wavefronts
    0.014,  // Instructions
    0.05,   // ShiftedLoads
    0.05,   // ShiftedSpans
    2.5,    // Imbalance
    0.018,  // SourceStage
    0.018,  // DestinationStage
    0.05,   // Starvation
    0.03,   // Crowding
    0.0075, // ThreadSectors
    0.01,   // Lumpiness
    0.16,   // DirectLoads
    0.19,   // DirectStores
    0.7,    // ExcessRequests
    0.06,   // ExcessPasses
    0,      // ExcessInstructions
};

constexpr CostVector kCachedWeights = {
    0.127,  // SourceSectors
    0.683,  // DestinationSectors
    0,      // SourceLines
    0,      // DestinationLines
    0.274,  // SourceRuns
    0,      // DestinationRuns
    0,      // SourcePages
    0,      // DestinationPages
    0.3,    // PartedSectors
    19.5,   // Blocks
    0.136,  // LoadLines
    0.597,  // StoreLines
    0.02,   // ScatteredLoads
    0,      // ScatteredStores
    0.31,   // PartialStores
    0.116,  // Wavefronts
    0.005,  // Instructions
    0.2,    // ShiftedLoads
    0.2,    // ShiftedSpans
    8.93,   // Imbalance
    0.028,  // SourceStage
    0.028,  // DestinationStage
    0.051,  // Starvation
    0.11,   // Crowding
    0.0107, // ThreadSectors
    0.437,  // Lumpiness
    0.003,  // DirectLoads
    0.2,    // DirectStores
    0,      // ExcessRequests
    0.16,   // ExcessPasses
    0,      // ExcessInstructions
};

constexpr decltype(Tuning::orders) kOrders = {{
    {32768, 1024, 128}, // Cached
    {32768, 1024, 128}, // WholeLines
    {32768, 1024, 128}, // PartedLines
}};

const Tuning &tf::defaultTuning() {
  static constexpr Tuning kTuning{kStreamingWeights, kCachedWeights, kOrders};
  return kTuning;
}
