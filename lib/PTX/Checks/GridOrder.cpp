//===- GridOrder.cpp - How fenced flags order one block after another -----===//

#include "GridOrder.h"

using namespace tf;
using namespace tf::ptx;

ReleaseGraph::NodeId ReleaseGraph::join(NodeId a, NodeId b) {
  if (!b || a == b || nodes[a].parents[1] == b)
    return a;
  if (!a)
    return b;
  nodes.push_back({{a, b}});
  return nodes.size() - 1;
}

llvm::SmallVector<GridOrder::NodeId> GridOrder::knownTo(int warp) const {
  llvm::SmallVector<NodeId> known;
  for (auto [index, other] : llvm::enumerate(warps)) {
    uint32_t seen = int(index) == warp
                        ? Stamp::kInFlight
                        : hazards.seenBy(warp).timeOf(index * kWarpLanes);
    auto end =
        llvm::partition_point(other.acquisitions, [&](Acquisition acquisition) {
          return acquisition.time <= seen;
        });
    if (end != other.acquisitions.begin())
      known.push_back(std::prev(end)->known);
  }
  return known;
}

void GridOrder::fenceRelease(int warp, const VectorClock &clock) {
  NodeId known = 0;
  for (NodeId node : knownTo(warp))
    known = graph.join(known, node);
  graph.releases.push_back({block, clock});
  graph.nodes.push_back({{known, 0}, &graph.releases.back()});
  warps[warp].released = graph.nodes.size() - 1;
}

void GridOrder::publish(int warp, uint64_t flag, bool replaces) {
  if (replaces)
    graph.flags.erase(flag);
  if (NodeId released = warps[warp].released) {
    NodeId &published = graph.flags[flag];
    published = graph.join(published, released);
  }
}

void GridOrder::observe(int warp, uint64_t flag) {
  WarpOrder &order = warps[warp];
  NodeId published = graph.flags.lookup(flag);
  if (std::exchange(order.lastFlag, published) != published)
    order.observed = graph.join(order.observed, published);
}

void GridOrder::fenceAcquire(int warp) {
  WarpOrder &order = warps[warp];
  if (order.observed && (order.acquisitions.empty() ||
                         order.acquisitions.back().known != order.observed))
    order.acquisitions.push_back(
        {uint32_t(hazards.now(warp * kWarpLanes, 0).time), order.observed});
}

bool GridOrder::isOrdered(BlockStamp earlier, int warp) {
  WarpOrder &order = warps[warp];
  auto isCovered = [&] {
    auto found = order.clockOfBlock.find(earlier.block);
    return found != order.clockOfBlock.end() &&
           found->second.covers(earlier.stamp);
  };
  if (isCovered())
    return true;
  for (NodeId node : knownTo(warp))
    order.reach(node);
  while (!order.frontier.empty()) {
    const auto &[parents, release] = graph.nodes[order.frontier.top()];
    order.frontier.pop();
    for (NodeId parent : parents)
      order.reach(parent);
    if (!release)
      continue;
    order.clockOfBlock[release->block].join(release->clock);
    if (release->block == earlier.block && isCovered())
      return true;
  }
  return false;
}
