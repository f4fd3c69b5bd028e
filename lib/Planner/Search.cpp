//===- Search.cpp - The cheapest way to copy a box ------------------------===//
//
// There are thousands of candidates, too many to plan. So formulas rank them
// all, and only a shortlist becomes Transfers and is costed by their plans.
//
//===----------------------------------------------------------------------===//

#include "Search.h"

#include "Tiles.h"
#include "tf/Support/Error.h"

#include <cmath>

using namespace tf;
using namespace tf::planner;

namespace {

/// These bound the time that planning takes.
constexpr size_t kTilesTried = 40, kShortlistSize = 16;

struct Candidate {
  ThreadLayout layout;
  /// The least bytes of each side's stage, or 0 if it has none.
  ByRole<int64_t> stageBytes;
  ByRole<Terms> sideTerms;
  double estimatedCost;
};

class TilingSearch {
public:
  TilingSearch(const Box &box, const CostVector &weights, const Target &target)
      : box(box), weights(weights), target(target) {}

  llvm::Expected<Tiling> run() {
    std::vector<std::pair<double, Tile>> tiles;
    for (Tile &tile : listTiles(box, target))
      tiles.emplace_back(costOf(tile, tileTerms(box, tile, target)),
                         std::move(tile));
    llvm::sort(tiles, [](const auto &one, const auto &other) {
      return std::tie(one.first, one.second.extents, one.second.seam) <
             std::tie(other.first, other.second.extents, other.second.seam);
    });
    for (auto [rank, entry] : llvm::enumerate(tiles)) {
      if ((rank >= kTilesTried && !shortlist.empty()) ||
          !isShortlisted(entry.first))
        break;
      screen(entry.second);
    }

    std::optional<Tiling> best;
    for (const Candidate &candidate : shortlist) {
      double toBeat = best ? best->cost : HUGE_VAL;
      if (candidate.estimatedCost >= toBeat)
        break;
      llvm::Expected<Tiling> tiling = plan(candidate, toBeat);
      if (!tiling)
        return tiling.takeError();
      if (tiling->cost < toBeat)
        best = std::move(*tiling);
    }
    if (!best)
      return makeError("tiles would part the two 4-bit elements of a byte; "
                       "every row must start at a byte, and the destination's "
                       "must end at one");
    return std::move(*best);
  }

private:
  double costOf(const Tile &tile, const Terms &terms) const {
    return double(box.tileCount(tile)) * terms.weigh(weights);
  }

  bool isShortlisted(double cost) const {
    return shortlist.size() < kShortlistSize ||
           cost < shortlist.back().estimatedCost;
  }

  /// The shared memory that is left beside these stages and their alignment.
  int64_t spareBytes(ByRole<int64_t> stageBytes) const {
    return target.sharedBytesWithoutOptIn - 2 * target.wavefrontBytes() -
           stageBytes.source - stageBytes.destination;
  }

  /// Estimates every way to copy `tile`, and shortlists the cheapest.
  void screen(const Tile &tile) {
    for (Role role : kRoles)
      if (box.stepOf(role, tile) % box.tensors[role].elementsIn(1))
        return;
    Terms ofTile = tileTerms(box, tile, target);
    for (const ThreadLayout &layout : listThreadLayouts(box, tile, target)) {
      ByRole<std::array<std::optional<Terms>, 2>> byStaging;
      for (Role role : kRoles)
        for (bool staged : {false, true})
          byStaging[role][staged] =
              estimateSide(box, role, layout, staged, target);
      for (bool source : {false, true})
        for (bool destination : {false, true})
          if (const auto &load = byStaging.source[source])
            if (const auto &store = byStaging.destination[destination])
              screen(layout, {source, destination}, ofTile, *load, *store);
    }
  }

  void screen(const ThreadLayout &layout, ByRole<bool> staged, Terms terms,
              const Terms &load, const Terms &store) {
    terms += load;
    terms += store;
    // Most candidates are out before the slower terms are added.
    if (!isShortlisted(costOf(layout.tile, terms)))
      return;
    ByRole<int64_t> bytes;
    for (Role role : kRoles)
      if (staged[role])
        bytes[role] = unpaddedStageBytes(box, role, layout, target);
    terms += blockTerms(box, layout, bytes.source + bytes.destination, target);
    double cost = costOf(layout.tile, terms);
    if (!isShortlisted(cost) || spareBytes(bytes) < 0)
      return;
    shortlist.insert(std::ranges::upper_bound(shortlist, cost, {},
                                              &Candidate::estimatedCost),
                     {layout, bytes, {load, store}, cost});
    if (shortlist.size() > kShortlistSize)
      shortlist.pop_back();
  }

  /// Makes the candidate's copies, and costs it by them. It stops after the
  /// source if the cost has then reached `toBeat`.
  llvm::Expected<Tiling> plan(Candidate candidate, double toBeat) const {
    const ThreadLayout &layout = candidate.layout;
    ByRole<int64_t> &bytes = candidate.stageBytes;
    Tiling tiling{layout};
    for (Role role : kRoles) {
      llvm::Expected<TileCopies> copies =
          bytes[role]
              ? copyThroughStage(box, role, layout,
                                 bytes[role] + spareBytes(bytes), target)
              : copyDirectly(box, role, layout);
      if (!copies)
        return copies.takeError();
      Terms &ofSide = candidate.sideTerms[role];
      if (llvm::Error error =
              countSide(ofSide, role, *copies, target).moveInto(ofSide))
        return error;
      if (const std::optional<Stage> &stage = copies->stage)
        bytes[role] = int64_t(box.tensors[role].bytesIn(stage->elements));
      tiling.copies[role] = std::move(*copies);
      tiling.terms = tileTerms(box, layout.tile, target);
      tiling.terms += candidate.sideTerms.source;
      tiling.terms += candidate.sideTerms.destination;
      tiling.terms +=
          blockTerms(box, layout, bytes.source + bytes.destination, target);
      tiling.cost = costOf(layout.tile, tiling.terms);
      if (tiling.cost >= toBeat)
        break;
    }
    return tiling;
  }

  const Box &box;
  const CostVector &weights;
  const Target &target;
  /// The cheapest candidates so far, by rising estimate.
  std::vector<Candidate> shortlist;
};

} // namespace

llvm::Expected<Tiling> planner::findTiling(const Box &box,
                                           const CostVector &weights,
                                           const Target &target) {
  return TilingSearch(box, weights, target).run();
}
