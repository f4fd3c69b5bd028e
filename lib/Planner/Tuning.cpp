//===- Tuning.cpp - The planner's numbers that come from timing -----------===//

#include "tf/Planner/Tuning.h"

using namespace tf;

constexpr CostVector kStreamingWeights = {
    0.019,   // SourceSectors
    0.0119,  // DestinationSectors
    0.0108,  // SourceLines
    0.0071,  // DestinationLines
    0.245,   // SourceRuns
    0.0528,  // DestinationRuns
    0.0527,  // SourcePages
    0.0901,  // DestinationPages
    1.51,    // StraddledSectors
    18.4,    // Blocks
    0.0549,  // LoadLines
    0.0188,  // StoreLines
    0.0979,  // ScatteredLoads
    0.0636,  // ScatteredStores
    0.803,   // PartialStores
    0.00283, // Wavefronts
    0.00765, // Instructions
    0.226,   // ShiftedLoads
    1.9,     // ShiftedSpans
    37.6,    // TailEffect
    0.00385, // SourceStage
    0.00401, // DestinationStage
    0.0486,  // ExposedLatency
    0.014,   // BytesInFlight
    0.0342,  // ThreadSectors
    0.175,   // InverseOccupancy
    0.134,   // DirectLoads
    0.417,   // DirectStores
    0.23,    // ExcessRequests
    0.279,   // ExcessPasses
    0.0396,  // ExcessInstructions
};

constexpr CostVector kCachedWeights = {
    0.0215,  // SourceSectors
    0.0234,  // DestinationSectors
    0.0207,  // SourceLines
    0.0241,  // DestinationLines
    0.0215,  // SourceRuns
    0.294,   // DestinationRuns
    2.46,    // SourcePages
    9.17,    // DestinationPages
    1.6,     // StraddledSectors
    3.28,    // Blocks
    0.0699,  // LoadLines
    0.0617,  // StoreLines
    0.875,   // ScatteredLoads
    0.612,   // ScatteredStores
    4.24,    // PartialStores
    0.16,    // Wavefronts
    0.00241, // Instructions
    1.39,    // ShiftedLoads
    2.39,    // ShiftedSpans
    72.1,    // TailEffect
    0.314,   // SourceStage
    0.0062,  // DestinationStage
    1.44,    // ExposedLatency
    0.0521,  // BytesInFlight
    0.0274,  // ThreadSectors
    0.518,   // InverseOccupancy
    0.143,   // DirectLoads
    0.272,   // DirectStores
    0.101,   // ExcessRequests
    0.0726,  // ExcessPasses
    0.0131,  // ExcessInstructions
};

constexpr decltype(Tuning::orders) kOrders = {{
    {32768, 1024, 128}, // Cached
    {8192, 1024, 128},  // AlignedRows
    {8192, 4096, 128},  // MisalignedRows
}};

const Tuning &tf::defaultTuning() {
  static constexpr Tuning kTuning{kStreamingWeights, kCachedWeights, kOrders};
  return kTuning;
}
