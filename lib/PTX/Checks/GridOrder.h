//===- GridOrder.h - How fenced flags order one block after another -------===//
//
// A vector clock with an entry for each block would make every atomic cost as
// much as the grid is large. So what a warp knows is a node of a graph instead,
// whose leaves are the releasing fences that it has heard of. The graph is
// searched only when two blocks touch one byte, newest nodes first.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PTX_CHECKS_GRIDORDER_H
#define TF_LIB_PTX_CHECKS_GRIDORDER_H

#include "GlobalShadow.h"

#include "llvm/ADT/DenseSet.h"

#include <queue>

namespace tf::ptx {

/// The graph, which all blocks of a launch share.
struct ReleaseGraph {
  /// Node 0 knows nothing.
  using NodeId = uint32_t;
  struct Release {
    uint32_t block;
    /// The accesses of that block that came before the fence.
    VectorClock clock;
  };
  /// Knows all that its parents know.
  struct Node {
    std::array<NodeId, 2> parents{};
    const Release *release = nullptr;
  };

  NodeId join(NodeId a, NodeId b);

  std::deque<Node> nodes{1};
  std::deque<Release> releases;
  /// What has been published through each address.
  llvm::DenseMap<uint64_t, NodeId> flags;
};

/// What the warps of one block know of other blocks. The terms are those of
/// Hazards, which has the order within the block.
class GridOrder {
public:
  GridOrder(ReleaseGraph &graph, const Hazards &hazards, uint32_t block,
            int warps)
      : graph(graph), hazards(hazards), block(block), warps(warps) {}

  void fenceRelease(int warp, const VectorClock &clock);
  void publish(int warp, uint64_t flag, bool replaces);
  void observe(int warp, uint64_t flag);
  void fenceAcquire(int warp);

  /// Whether `earlier` comes before what the warp does now.
  bool isOrdered(BlockStamp earlier, int warp);

private:
  using NodeId = ReleaseGraph::NodeId;
  struct Acquisition {
    uint32_t time;
    NodeId known;
  };
  struct WarpOrder {
    NodeId released = 0, observed = 0, lastFlag = 0;
    /// By time. Each knows all that those before it know.
    std::vector<Acquisition> acquisitions;

    /// The search goes on from where it stopped, as knowledge only grows.
    std::priority_queue<NodeId> frontier;
    llvm::DenseSet<NodeId> reached;
    llvm::DenseMap<uint32_t, VectorClock> clockOfBlock;

    void reach(NodeId node) {
      if (node && reached.insert(node).second)
        frontier.push(node);
    }
  };

  /// What the warp has acquired, itself or through its block's barriers.
  llvm::SmallVector<NodeId> knownTo(int warp) const;

  ReleaseGraph &graph;
  const Hazards &hazards;
  uint32_t block;
  std::vector<WarpOrder> warps;
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_CHECKS_GRIDORDER_H
