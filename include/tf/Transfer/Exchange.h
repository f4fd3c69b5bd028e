//===- Exchange.h - Copies from registers to registers --------------------===//
//
// Where every warp already holds what it needs, values move in packets of one
// register: kept, chosen by lane, or shuffled. Otherwise, or where that costs
// more, they go through shared memory as an ordinary store and load.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TRANSFER_EXCHANGE_H
#define TF_TRANSFER_EXCHANGE_H

#include "tf/Model/Result.h"
#include "tf/Transfer/Plan.h"

namespace tf {

/// A lane for each lane.
using LaneTable = std::array<uint8_t, kWarpLanes>;

/// Every warp runs the same one.
struct WarpExchange {
  /// `lanes` take `packet`. Lanes that no choice names take the first.
  struct Choice {
    int packet;
    LaneMask lanes;
  };
  using Choices = llvm::SmallVector<Choice, 2>;

  /// Each shuffle makes a new packet, numbered on from those in `packets`.
  struct Shuffle {
    Choices sent;
    LaneTable from;
  };
  struct Delivery {
    /// Of the destination, in the packet's order.
    llvm::SmallVector<int, 2> values;
    /// Empty for values that lie outside the tile in every thread.
    Choices received;
  };

  /// The source's values in each.
  std::vector<llvm::SmallVector<int, 2>> packets;
  std::vector<Shuffle> shuffles;
  std::vector<Delivery> deliveries;
};

/// A barrier, the store, a barrier and the load. The first barrier lets all of
/// a kernel's exchanges use one scratch buffer.
struct SharedExchange {
  static constexpr int kBarriers = 2;

  Plan store, load;
  int64_t scratchBytes = 0;
  /// Of both together.
  Figures figures;

  const Operand &scratch() const { return load.paths.back().transfer.source; }
};

struct Exchange {
  /// Elements travel in the narrower of their two types.
  int elementBits = 0;
  std::variant<WarpExchange, SharedExchange> route;
  ExchangeFigures figures;
  /// On the scale of costOf.
  int64_t cost = 0;
};

/// The cheapest route. Requires a verified transfer between registers.
llvm::Expected<Exchange> planExchange(const Transfer &transfer,
                                      const Target &target);

} // namespace tf

#endif // TF_TRANSFER_EXCHANGE_H
