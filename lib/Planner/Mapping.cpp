//===- Mapping.cpp - Which thread reorders which elements of a tile -------===//

#include "Mapping.h"

#include "tf/Transfer/Shifted.h"

#include <numeric>

using namespace tf;
using namespace tf::planner;

namespace {

/// Limits on one thread, which keep its registers and its code few.
constexpr int64_t kMaxThreadBytes = 192, kMaxAccesses = 64;
constexpr int64_t kBlockThreads[] = {128, 256, 512};
/// How many lanes go along one side before the rest go along the other.
constexpr int64_t kLeadingLanes[] = {0, 16, 8, 4};

/// The widest vector that `corner` has on one side.
int64_t vectorOf(const Box &box, Role role, bool shifted, const Shape &corner,
                 const Tile &tile, const Target &target) {
  const Side &side = box.sides[role];
  int64_t bits = side.runOf(corner, box.extents) |
                 side.elementsIn(target.widestSharedBytes);
  if (!shifted)
    bits |= box.alignmentOf(role, corner, tile);
  else if (role == Role::Destination)
    bits |= box.alignmentInRow(role, corner, tile);
  return bits & -bits;
}

/// Whether this side's rows can be shifted, and would gain by it.
bool mayShift(const Box &box, Role role, const Tile &tile,
              const Target &target) {
  const Side &side = box.sides[role];
  int64_t span = side.elementsIn(target.widestSharedBytes);
  if (side.elementBits < 8)
    return false;
  if (role == Role::Source)
    return box.mayShiftLoads;
  int64_t lengths = side.runOf(tile.extents, box.extents);
  if (tile.seamAxis)
    lengths |= tile.seam * side.strides[*tile.seamAxis];
  return (lengths | side.baseAlignment) % span == 0 &&
         box.alignmentOf(role, tile.extents, tile) < span;
}

/// The least corners that have a vector of 1, 2, 4 and more elements.
llvm::SmallVector<Shape> cornersOf(const Box &box, Role role, bool shifted,
                                   const Tile &tile, const Target &target) {
  llvm::SmallVector<Shape> corners;
  for (int64_t vector = 1;; vector *= 2) {
    Shape corner(tile.extents.size(), 1);
    int64_t missing = vector;
    for (int axis : box.sides[role].order) {
      corner[axis] =
          tile.extents[axis] % missing ? tile.extents[axis] : missing;
      missing /= std::gcd(missing, tile.extents[axis]);
    }
    if (vectorOf(box, role, shifted, corner, tile, target) < vector)
      return corners;
    corners.push_back(std::move(corner));
  }
}

class MappingBuilder {
public:
  MappingBuilder(const Tile &tile, const Shape &corner)
      : covered(tile.extents.size(), 1) {
    mapping.tile = tile;
    for (auto [axis, extent] : llvm::enumerate(corner))
      add(Part::Level::Corner, int(axis), extent);
  }

  /// Adds threads along `order`, up to `most` in all.
  void addThreads(llvm::ArrayRef<int> order, int64_t most, bool mayLeaveGaps) {
    for (int axis : order) {
      int64_t left = leftOf(axis);
      int64_t count = std::clamp<int64_t>(most / mapping.threads, 1, left);
      while (left % count)
        --count;
      add(Part::Level::Thread, axis, count);
      if (count < left && !mayLeaveGaps)
        return;
    }
  }

  Mapping finish() {
    for (int axis = 0; axis < int(covered.size()); ++axis)
      add(Part::Level::Repeat, axis, leftOf(axis));
    return std::move(mapping);
  }

private:
  int64_t leftOf(int axis) const {
    return mapping.tile.extents[axis] / covered[axis];
  }

  void add(Part::Level level, int axis, int64_t extent) {
    if (extent == 1)
      return;
    auto &parts = mapping.parts;
    if (!parts.empty() && parts.back().level == level &&
        parts.back().axis == axis)
      parts.back().extent *= extent;
    else
      parts.push_back({level, axis, extent, covered[axis]});
    covered[axis] *= extent;
    (level == Part::Level::Thread ? mapping.threads : mapping.values) *= extent;
  }

  Mapping mapping;
  Shape covered;
};

bool fitsThread(const Box &box, int64_t values, ByRole<int64_t> vector) {
  return llvm::all_of(kRoles, [&](Role role) {
    return box.sides[role].bytesIn(values) <= kMaxThreadBytes &&
           values <= kMaxAccesses * vector[role];
  });
}

void addMappings(const Box &box, const Tile &tile, const Shape &corner,
                 ByRole<int64_t> vector, ByRole<bool> shifted,
                 std::vector<Mapping> &mappings) {
  size_t first = mappings.size();
  for (Role role : kRoles) {
    llvm::ArrayRef<int> order = box.sides[role].order;
    for (int64_t lanes : kLeadingLanes) {
      MappingBuilder warp(tile, corner);
      if (lanes) {
        warp.addThreads(order, lanes, false);
        warp.addThreads(box.sides[otherRole(role)].order, kWarpLanes, false);
      }
      for (int64_t threads : kBlockThreads) {
        MappingBuilder block = warp;
        block.addThreads(order, threads + threads / 4, true);
        Mapping mapping = block.finish();
        mapping.vector = vector;
        mapping.shifted = shifted;
        if (fitsThread(box, mapping.values, vector) &&
            llvm::none_of(llvm::drop_begin(mappings, first),
                          [&](const Mapping &known) {
                            return known.parts == mapping.parts;
                          }))
          mappings.push_back(std::move(mapping));
      }
    }
  }
}

/// Whether a shifted side has vectors that it would not have otherwise.
bool gainsByShifts(const Box &box, Role role, const Shape &corner,
                   const Tile &tile, int64_t vector) {
  return box.sides[role].bytesIn(vector) >= kNarrowestShiftedBytes &&
         vector > box.alignmentOf(role, corner, tile);
}

void addCorners(const Box &box, const Tile &tile, ByRole<bool> shifted,
                const Target &target, std::vector<Mapping> &mappings) {
  llvm::SmallVector<Shape> seen;
  llvm::SmallVector<Shape> ofDestination =
      cornersOf(box, Role::Destination, shifted.destination, tile, target);
  for (const Shape &from :
       cornersOf(box, Role::Source, shifted.source, tile, target)) {
    for (const Shape &to : ofDestination) {
      Shape corner;
      for (auto [one, other] : llvm::zip(from, to))
        corner.push_back(std::lcm(one, other));
      ByRole<int64_t> vector;
      for (Role role : kRoles)
        vector[role] = vectorOf(box, role, shifted[role], corner, tile, target);
      // A thread writes whole bytes.
      if (llvm::is_contained(seen, corner) ||
          box.sides.destination.bytesIn(vector.destination) < 1 ||
          !fitsThread(box, sizeOf(corner), vector) ||
          llvm::any_of(kRoles, [&](Role role) {
            return shifted[role] &&
                   !gainsByShifts(box, role, corner, tile, vector[role]);
          }))
        continue;
      seen.push_back(corner);
      addMappings(box, tile, corner, vector, shifted, mappings);
    }
  }
}

} // namespace

std::vector<Mapping> planner::listMappings(const Box &box, const Tile &tile,
                                           const Target &target) {
  std::vector<Mapping> mappings;
  for (bool source : {false, true})
    for (bool destination : {false, true})
      if ((!source || mayShift(box, Role::Source, tile, target)) &&
          (!destination || mayShift(box, Role::Destination, tile, target)))
        addCorners(box, tile, {source, destination}, target, mappings);
  return mappings;
}

PartStrides planner::globalStrides(const Side &side, const Mapping &mapping) {
  PartStrides strides;
  for (const Part &part : mapping.parts)
    strides.push_back(side.strides[part.axis] * part.step);
  return strides;
}

LaneAccess planner::firstRequest(const Side &side, const Mapping &mapping,
                                 const PartStrides &strides, int64_t vector,
                                 int64_t warp, int64_t first) {
  struct Counter {
    int64_t digit, extent, stride;
  };
  llvm::SmallVector<Counter, 8> counters;
  int64_t thread = warp * kWarpLanes, rest = thread, offset = first;
  for (auto [part, stride] : llvm::zip(mapping.parts, strides)) {
    if (part.level != Part::Level::Thread)
      continue;
    counters.push_back({rest % part.extent, part.extent, stride});
    offset += counters.back().digit * stride;
    rest /= part.extent;
  }
  LaneAccess access{std::max(1, int(side.bytesIn(vector)))};
  for (int lane = 0; lane < kWarpLanes && thread + lane < mapping.threads;
       ++lane) {
    access.active |= LaneMask{1} << lane;
    access.address[lane] = offset * side.elementBits >> 3;
    for (Counter &counter : counters) {
      offset += counter.stride;
      if (++counter.digit < counter.extent)
        break;
      offset -= std::exchange(counter.digit, 0) * counter.stride;
    }
  }
  return access;
}
