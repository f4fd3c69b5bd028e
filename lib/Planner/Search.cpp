//===- Search.cpp - The cheapest way to copy a box ------------------------===//
//
// Laying out a stage is the slow step. So every choice is first costed with
// ideal stages, and only those that could still win get real ones.
//
//===----------------------------------------------------------------------===//

#include "Search.h"

#include "Tiles.h"

using namespace tf;
using namespace tf::planner;

namespace {

/// These bound the time that planning takes.
constexpr size_t kTilesTried = 40, kStagingsTried = 24;

struct Choice {
  const Mapping *mapping;
  ByRole<bool> staged;
  /// Of the tile, and of the sides that are not staged.
  Terms known;
  double leastCost;
};

class TileSearch {
public:
  TileSearch(const Box &box, const Tile &tile, const CostVector &weights,
             const Target &target)
      : box(box), weights(weights), target(target),
        tiles(double(box.tileCount(tile))),
        ofTile(tileTerms(box, tile, target)),
        mappings(listMappings(box, tile, target)) {}

  std::vector<Choice> listChoices() const {
    std::vector<Choice> choices;
    for (const Mapping &mapping : mappings) {
      ByRole<std::optional<Terms>> direct, ideal;
      for (Role role : kRoles) {
        // Shifts bypass the source's stage, and need the destination's.
        bool reads = role == Role::Source;
        if (reads || !(mapping.shifted[role] || mapping.tile.seamAxis))
          direct[role] = directTerms(box, role, mapping, target);
        if (!reads || !mapping.shifted[role])
          ideal[role] = stagedTerms(box, role, mapping, nullptr, target);
      }
      for (bool source : {false, true})
        for (bool destination : {false, true})
          if ((source ? ideal : direct).source &&
              (destination ? ideal : direct).destination)
            choices.push_back(
                choose(mapping, {source, destination}, direct, ideal));
    }
    return choices;
  }

  /// Nothing if its stages do not fit.
  std::optional<Tiling> complete(const Choice &choice) const {
    Tiling tiling{*choice.mapping, {}, choice.known};
    ByRole<double> bytes;
    for (Role role : kRoles) {
      if (!choice.staged[role])
        continue;
      const Stage &stage = tiling.stages[role].emplace(
          layOutStage(box, role, tiling.mapping, target));
      tiling.terms += stagedTerms(box, role, tiling.mapping, &stage, target)
                          .value_or(Terms());
      bytes[role] = box.sides[role].bytesIn(stage.elements);
    }
    if (bytes.source + bytes.destination + 2 * target.wavefrontBytes() >
        target.sharedBytesWithoutOptIn)
      return std::nullopt;
    tiling.terms += blockTerms(box, tiling.mapping, bytes, target);
    tiling.cost = tiles * tiling.terms.weigh(weights);
    return tiling;
  }

private:
  Choice choose(const Mapping &mapping, ByRole<bool> staged,
                const ByRole<std::optional<Terms>> &direct,
                const ByRole<std::optional<Terms>> &ideal) const {
    Choice choice{&mapping, staged, ofTile};
    Terms hoped;
    ByRole<double> bytes;
    for (Role role : kRoles) {
      if (!staged[role]) {
        choice.known += direct[role].value_or(Terms());
        continue;
      }
      hoped += ideal[role].value_or(Terms());
      bytes[role] = box.sides[role].bytesIn(mapping.tile.size());
    }
    hoped += choice.known;
    hoped += blockTerms(box, mapping, bytes, target);
    choice.leastCost = tiles * hoped.weigh(weights);
    return choice;
  }

  const Box &box;
  const CostVector &weights;
  const Target &target;
  double tiles;
  Terms ofTile;
  std::vector<Mapping> mappings;
};

/// Replaces `best` with any cheaper tiling that has this tile.
void tryTile(const Box &box, const Tile &tile, const CostVector &weights,
             const Target &target, std::optional<Tiling> &best) {
  for (Role role : kRoles)
    if (box.stepOf(role, tile) % box.sides[role].elementsIn(1))
      return;
  TileSearch search(box, tile, weights, target);
  std::vector<Choice> choices = search.listChoices();
  llvm::sort(choices, [](const Choice &one, const Choice &other) {
    return std::tie(one.leastCost, one.mapping, one.staged.source,
                    one.staged.destination) <
           std::tie(other.leastCost, other.mapping, other.staged.source,
                    other.staged.destination);
  });
  size_t stagings = 0;
  for (const Choice &choice : choices) {
    if (best && choice.leastCost >= best->cost)
      return;
    if (choice.staged != ByRole<bool>() && ++stagings > kStagingsTried)
      continue;
    std::optional<Tiling> tiling = search.complete(choice);
    if (tiling && (!best || tiling->cost < best->cost))
      best = std::move(tiling);
  }
}

} // namespace

std::optional<Tiling> planner::findTiling(const Box &box,
                                          const CostVector &weights,
                                          const Target &target) {
  std::vector<std::pair<double, Tile>> tiles;
  for (Tile &tile : listTiles(box, target))
    tiles.emplace_back(double(box.tileCount(tile)) *
                           tileTerms(box, tile, target).weigh(weights),
                       std::move(tile));
  llvm::sort(tiles, [](const auto &one, const auto &other) {
    return std::tie(one.first, one.second.extents, one.second.seam) <
           std::tie(other.first, other.second.extents, other.second.seam);
  });
  std::optional<Tiling> best;
  for (auto [rank, entry] : llvm::enumerate(tiles)) {
    if (best && (rank >= kTilesTried || entry.first >= best->cost))
      break;
    tryTile(box, entry.second, weights, target, best);
  }
  return best;
}
