//===- Search.cpp - The cheapest way to copy a box ------------------------===//
//
// Laying out a stage is the slow step. So every choice is first costed with
// ideal stages, and only those that could still win get real ones.
//
//===----------------------------------------------------------------------===//

#include "Search.h"

#include "Tiles.h"

#include <cmath>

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
  TileSearch(const Box &box, const Tile &tile, const Target &target)
      : box(box), target(target), tiles(double(box.tileCount(tile))),
        ofTile(tileTerms(box, tile, target)),
        mappings(listMappings(box, tile, target)) {}

  std::vector<Choice> listChoices() const {
    std::vector<Choice> choices;
    for (const Mapping &mapping : mappings) {
      ByRole<Terms> direct;
      ByRole<std::optional<Terms>> ideal;
      for (Role role : kRoles) {
        direct[role] = directTerms(box, role, mapping, target);
        ideal[role] = stagedTerms(box, role, mapping, nullptr, target);
      }
      for (bool source : {false, true})
        for (bool destination : {false, true})
          if ((!source || ideal.source) &&
              (destination ? ideal.destination.has_value()
                           : !mapping.tile.seamAxis))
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
    tiling.cost = tiles * tiling.terms.weigh(box);
    return tiling;
  }

private:
  Choice choose(const Mapping &mapping, ByRole<bool> staged,
                const ByRole<Terms> &direct,
                const ByRole<std::optional<Terms>> &ideal) const {
    Choice choice{&mapping, staged, ofTile};
    Terms hoped;
    ByRole<double> bytes;
    for (Role role : kRoles) {
      if (!staged[role]) {
        choice.known += direct[role];
        continue;
      }
      hoped += ideal[role].value_or(Terms());
      bytes[role] = box.sides[role].bytesIn(mapping.tile.size());
    }
    hoped += choice.known;
    hoped += blockTerms(box, mapping, bytes, target);
    choice.leastCost = tiles * hoped.weigh(box);
    return choice;
  }

  const Box &box;
  const Target &target;
  double tiles;
  Terms ofTile;
  std::vector<Mapping> mappings;
};

} // namespace

std::vector<Tiling> planner::rankTilings(const Box &box, const Tile &tile,
                                         size_t count, double ceiling,
                                         const Target &target) {
  for (Role role : kRoles)
    if (box.stepOf(role, tile) % box.sides[role].elementsIn(1))
      return {};
  TileSearch search(box, tile, target);
  std::vector<Choice> choices = search.listChoices();
  auto byCost = [](const Choice &one, const Choice &other) {
    return std::tie(one.leastCost, one.mapping, one.staged.source) <
           std::tie(other.leastCost, other.mapping, other.staged.source);
  };
  llvm::sort(choices, byCost);
  std::vector<Tiling> best;
  size_t stagings = 0;
  for (const Choice &choice : choices) {
    if (choice.leastCost >= ceiling)
      break;
    if (choice.staged != ByRole<bool>() && ++stagings > kStagingsTried * count)
      continue;
    std::optional<Tiling> tiling = search.complete(choice);
    if (!tiling || tiling->cost >= ceiling)
      continue;
    auto place =
        std::ranges::upper_bound(best, tiling->cost, {}, &Tiling::cost);
    best.insert(place, std::move(*tiling));
    if (best.size() > count)
      best.pop_back();
    if (best.size() == count)
      ceiling = best.back().cost;
  }
  return best;
}

std::optional<Tiling> planner::findTiling(const Box &box,
                                          const Target &target) {
  std::vector<std::pair<double, Tile>> tiles;
  for (Tile &tile : listTiles(box, target))
    tiles.emplace_back(double(box.tileCount(tile)) *
                           tileTerms(box, tile, target).weigh(box),
                       std::move(tile));
  llvm::sort(tiles, [](const auto &one, const auto &other) {
    return std::tie(one.first, one.second.extents, one.second.seam) <
           std::tie(other.first, other.second.extents, other.second.seam);
  });
  std::optional<Tiling> best;
  for (auto [rank, entry] : llvm::enumerate(tiles)) {
    if (best && (rank >= kTilesTried || entry.first >= best->cost))
      break;
    for (Tiling &tiling : rankTilings(box, entry.second, 1,
                                      best ? best->cost : INFINITY, target))
      best = std::move(tiling);
  }
  return best;
}
