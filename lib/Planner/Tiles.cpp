//===- Tiles.cpp - Tiles that give both sides long runs -------------------===//

#include "Tiles.h"

#include "tf/Transfer/Geometry.h"

#include <bit>
#include <cmath>
#include <numeric>
#include <set>

using namespace tf;
using namespace tf::planner;

namespace {

/// The limit on a tile of the wider element type. A stage of this size fits
/// without opting in to more shared memory.
constexpr int64_t kMaxTileBytes = 40 << 10;

/// The extent near `wanted`, a multiple of `grain`, that overlaps least and
/// divides best among threads.
int64_t roundExtent(int64_t wanted, int64_t grain, int64_t whole) {
  constexpr double kOddPenalty = 0.1, kDistancePenalty = 0.03;
  wanted = std::max(wanted, grain);
  if (2 * whole <= 3 * wanted)
    return whole;
  if (wanted == 1)
    return 1;
  int64_t pace =
      std::max<int64_t>(grain, llvm::bit_floor(uint64_t(wanted)) / 16);
  int64_t best = 0;
  double least = INFINITY, wantedBits = std::log2(wanted);
  for (int64_t extent = llvm::alignTo(llvm::divideCeil(wanted * 2, 3), pace);
       2 * extent <= 3 * wanted; extent += pace) {
    double overlap = double(llvm::alignTo(whole, extent)) / double(whole);
    double odd = 1 - std::countr_zero(uint64_t(extent)) / wantedBits;
    double score = overlap + kOddPenalty * std::max(odd, 0.0);
    if (score >= least)
      continue;
    score +=
        kDistancePenalty * std::abs(std::log2(double(extent) / double(wanted)));
    if (score < least) {
      least = score;
      best = extent;
    }
  }
  return best;
}

/// For each axis, the multiple that makes both sides' rows whole spans, so that
/// they can be shifted.
Shape spanGrainsOf(const Box &box, const Target &target) {
  Shape grains(box.extents.size(), 1);
  for (Role role : kRoles) {
    const StridedTensor &tensor = box.tensors[role];
    int64_t &grain = grains[tensor.order[0]];
    grain = std::max(grain, tensor.elementsIn(target.widestSharedBytes));
  }
  return grains;
}

Shape growWithGrains(const Box &box, ByRole<int64_t> wanted,
                     llvm::ArrayRef<int64_t> grains) {
  Shape tile(box.extents.size(), 1);
  for (Role role : kRoles) {
    int64_t taken = 1;
    for (int axis : box.tensors[role].order) {
      int64_t more = std::max<int64_t>(1, (wanted[role] + taken / 2) / taken);
      int64_t extent = roundExtent(more, grains[axis], box.extents[axis]);
      tile[axis] = std::max(tile[axis], extent);
      if (extent < box.extents[axis])
        break;
      taken *= extent;
    }
  }
  return tile;
}

/// The tile with an overlap that lets it store only whole sectors. Returns
/// nothing if that would save no sector, or take over a third of the tile.
std::optional<Tile> withSeam(const Box &box, const Shape &extents,
                             const Shape &grains, const Target &target) {
  const StridedTensor &tensor = box.tensors.destination;
  int64_t sector = tensor.elementsIn(target.sectorBytes);
  int64_t run = tensor.runOf(extents, box.extents);
  const int *axis = llvm::find_if(tensor.order, [&](int each) {
    return extents[each] < box.extents[each];
  });
  Tile tile{extents};
  if (axis == tensor.order.end() ||
      tensor.strides[*axis] * extents[*axis] != run ||
      (box.alignmentOf(Role::Destination, extents, tile) | run) % sector == 0)
    return std::nullopt;
  tile.seamAxis = *axis;
  tile.seam = int64_t(llvm::alignTo(
      llvm::divideCeil(sector, tensor.strides[*axis]), grains[*axis]));
  if (3 * tile.seam > extents[*axis])
    return std::nullopt;
  return tile;
}

} // namespace

Shape planner::grainsOf(const Box &box, llvm::ArrayRef<Role> roles,
                        const Target &target) {
  Shape grains(box.extents.size(), 1);
  for (Role role : roles) {
    const StridedTensor &tensor = box.tensors[role];
    int64_t run = tensor.runOf(box.extents, box.extents);
    int64_t outside = box.alignmentOf(role, box.extents, {box.extents}) |
                      tensor.elementsIn(target.sectorBytes);
    for (auto [grain, stride, extent] :
         llvm::zip(grains, tensor.strides, box.extents)) {
      int64_t kept = stride < run ? powerOfTwoIn(outside | stride * extent) : 1;
      kept = std::max(kept, tensor.elementsIn(1));
      grain = std::max(grain, kept / std::gcd(kept, stride));
    }
  }
  return grains;
}

Tile planner::growTile(const Box &box, ByRole<int64_t> wanted,
                       const Target &target) {
  return {growWithGrains(box, wanted, grainsOf(box, kRoles, target))};
}

std::vector<Tile> planner::listTiles(const Box &box, const Target &target) {
  int64_t most = std::min(box.tensors.source.elementsIn(kMaxTileBytes),
                          box.tensors.destination.elementsIn(kMaxTileBytes));
  std::set<Shape> seen;
  std::vector<Tile> tiles;
  // Alignment can cost more than it saves, so each side also goes without.
  for (const Shape &grains :
       {grainsOf(box, kRoles, target), grainsOf(box, Role::Source, target),
        grainsOf(box, Role::Destination, target), spanGrainsOf(box, target),
        Shape(box.extents.size(), 1)}) {
    for (int64_t from = 2; from <= most; from *= 2) {
      for (int64_t to = 2; to <= most; to *= 2) {
        Shape extents = growWithGrains(box, {from, to}, grains);
        if (sizeOf(extents) > most)
          break;
        if (!seen.insert(extents).second)
          continue;
        tiles.push_back({extents});
        if (std::optional<Tile> seamed = withSeam(box, extents, grains, target))
          tiles.push_back(std::move(*seamed));
      }
    }
  }
  return tiles;
}
