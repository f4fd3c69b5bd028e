//===- ThreadLayout.cpp - Which thread holds which elements of a tile -----===//

#include "ThreadLayout.h"

#include "tf/Layout/Algebra.h"
#include "tf/Transfer/Shifted.h"

#include <numeric>

using namespace tf;
using namespace tf::planner;

namespace {

/// These limits keep a thread's registers few and its code short.
constexpr int64_t kMaxThreadBytes = 192, kMaxAccesses = 64;
constexpr int64_t kBlockThreads[] = {128, 256, 512};
/// How many lanes go along one side before the rest go along the other.
constexpr int64_t kLeadingLanes[] = {0, 16, 8, 4};

/// The widest vector that `subtile` has on one side.
int64_t vectorOf(const Box &box, Role role, bool shifted, const Shape &subtile,
                 const Tile &tile, const Target &target) {
  const StridedTensor &tensor = box.tensors[role];
  int64_t bits = tensor.runOf(subtile, box.extents) |
                 tensor.elementsIn(target.widestSharedBytes);
  if (!shifted)
    bits |= box.alignmentOf(role, subtile, tile);
  else if (role == Role::Destination)
    bits |= box.alignmentInRow(role, subtile, tile);
  return bits & -bits;
}

/// Whether this side's rows can be shifted, and would gain by it.
bool mayShift(const Box &box, Role role, const Tile &tile,
              const Target &target) {
  const StridedTensor &tensor = box.tensors[role];
  int64_t span = tensor.elementsIn(target.widestSharedBytes);
  if (tensor.elementBits < 8)
    return false;
  if (role == Role::Source)
    return box.mayShiftLoads;
  int64_t lengths = tensor.runOf(tile.extents, box.extents);
  if (tile.seamAxis)
    lengths |= tile.seam * tensor.strides[*tile.seamAxis];
  return (lengths | tensor.baseAlignment) % span == 0 &&
         box.alignmentOf(role, tile.extents, tile) < span;
}

/// The least subtiles that have a vector of 1, 2, 4 and more elements.
llvm::SmallVector<Shape> subtilesOf(const Box &box, Role role, bool shifted,
                                    const Tile &tile, const Target &target) {
  llvm::SmallVector<Shape> subtiles;
  for (int64_t vector = 1;; vector *= 2) {
    Shape subtile(tile.extents.size(), 1);
    int64_t missing = vector;
    for (int axis : box.tensors[role].order) {
      subtile[axis] =
          tile.extents[axis] % missing ? tile.extents[axis] : missing;
      missing /= std::gcd(missing, tile.extents[axis]);
    }
    if (vectorOf(box, role, shifted, subtile, tile, target) < vector)
      return subtiles;
    subtiles.push_back(std::move(subtile));
  }
}

class ThreadLayoutBuilder {
public:
  ThreadLayoutBuilder(const Tile &tile, const Shape &subtile)
      : covered(tile.extents.size(), 1) {
    layout.tile = tile;
    for (auto [axis, extent] : llvm::enumerate(subtile))
      add(AxisFactor::Level::Subtile, int(axis), extent);
  }

  /// Adds threads along `order`, up to `most` in all.
  void addThreads(llvm::ArrayRef<int> order, int64_t most, bool mayLeaveGaps) {
    for (int axis : order) {
      int64_t left = leftOf(axis);
      int64_t count = std::clamp<int64_t>(most / layout.threads, 1, left);
      while (left % count)
        --count;
      add(AxisFactor::Level::Thread, axis, count);
      if (count < left && !mayLeaveGaps)
        return;
    }
  }

  ThreadLayout finish() {
    for (int axis = 0; axis < int(covered.size()); ++axis)
      add(AxisFactor::Level::Repeat, axis, leftOf(axis));
    return std::move(layout);
  }

private:
  int64_t leftOf(int axis) const {
    return layout.tile.extents[axis] / covered[axis];
  }

  void add(AxisFactor::Level level, int axis, int64_t extent) {
    if (extent == 1)
      return;
    auto &factors = layout.factors;
    if (!factors.empty() && factors.back().level == level &&
        factors.back().axis == axis)
      factors.back().extent *= extent;
    else
      factors.push_back({level, axis, extent, covered[axis]});
    covered[axis] *= extent;
    (level == AxisFactor::Level::Thread ? layout.threads : layout.values) *=
        extent;
  }

  ThreadLayout layout;
  Shape covered;
};

bool fitsThread(const Box &box, int64_t values, ByRole<int64_t> vector) {
  return llvm::all_of(kRoles, [&](Role role) {
    return box.tensors[role].bytesIn(values) <= kMaxThreadBytes &&
           values <= kMaxAccesses * vector[role];
  });
}

void addLayouts(const Box &box, const Tile &tile, const Shape &subtile,
                ByRole<int64_t> vector, ByRole<bool> shifted,
                std::vector<ThreadLayout> &layouts) {
  size_t first = layouts.size();
  for (Role role : kRoles) {
    llvm::ArrayRef<int> order = box.tensors[role].order;
    for (int64_t lanes : kLeadingLanes) {
      ThreadLayoutBuilder warp(tile, subtile);
      if (lanes) {
        warp.addThreads(order, lanes, false);
        warp.addThreads(box.tensors[otherRole(role)].order, kWarpLanes, false);
      }
      for (int64_t threads : kBlockThreads) {
        ThreadLayoutBuilder block = warp;
        block.addThreads(order, threads + threads / 4, true);
        ThreadLayout layout = block.finish();
        layout.vector = vector;
        layout.shifted = shifted;
        if (fitsThread(box, layout.values, vector) &&
            llvm::none_of(llvm::drop_begin(layouts, first),
                          [&](const ThreadLayout &known) {
                            return known.factors == layout.factors;
                          }))
          layouts.push_back(std::move(layout));
      }
    }
  }
}

/// Whether a shifted side has vectors that it would not have otherwise.
bool gainsByShifts(const Box &box, Role role, const Shape &subtile,
                   const Tile &tile, int64_t vector) {
  return box.tensors[role].bytesIn(vector) >= kNarrowestShiftedBytes &&
         vector > box.alignmentOf(role, subtile, tile);
}

void addSubtiles(const Box &box, const Tile &tile, ByRole<bool> shifted,
                 const Target &target, std::vector<ThreadLayout> &layouts) {
  llvm::SmallVector<Shape> seen;
  llvm::SmallVector<Shape> ofDestination =
      subtilesOf(box, Role::Destination, shifted.destination, tile, target);
  for (const Shape &from :
       subtilesOf(box, Role::Source, shifted.source, tile, target)) {
    for (const Shape &to : ofDestination) {
      Shape subtile;
      for (auto [one, other] : llvm::zip(from, to))
        subtile.push_back(std::lcm(one, other));
      ByRole<int64_t> vector;
      for (Role role : kRoles)
        vector[role] =
            vectorOf(box, role, shifted[role], subtile, tile, target);
      // A thread writes whole bytes.
      if (llvm::is_contained(seen, subtile) ||
          box.tensors.destination.bytesIn(vector.destination) < 1 ||
          !fitsThread(box, sizeOf(subtile), vector) ||
          llvm::any_of(kRoles, [&](Role role) {
            return shifted[role] &&
                   !gainsByShifts(box, role, subtile, tile, vector[role]);
          }))
        continue;
      seen.push_back(subtile);
      addLayouts(box, tile, subtile, vector, shifted, layouts);
    }
  }
}

} // namespace

std::vector<ThreadLayout> planner::listThreadLayouts(const Box &box,
                                                     const Tile &tile,
                                                     const Target &target) {
  std::vector<ThreadLayout> layouts;
  for (bool source : {false, true})
    for (bool destination : {false, true})
      if ((!source || mayShift(box, Role::Source, tile, target)) &&
          (!destination || mayShift(box, Role::Destination, tile, target)))
        addSubtiles(box, tile, {source, destination}, target, layouts);
  return layouts;
}

std::optional<ShardLayout>
planner::coalescedSplit(const Box &box, Role role, const Tile &tile,
                        int64_t vector, int64_t threads, const Target &target) {
  for (const Shape &subtile : subtilesOf(box, role, false, tile, target)) {
    if (sizeOf(subtile) != vector ||
        vectorOf(box, role, false, subtile, tile, target) != vector)
      continue;
    ThreadLayoutBuilder builder(tile, subtile);
    builder.addThreads(box.tensors[role].order, threads, false);
    if (ThreadLayout layout = builder.finish(); layout.threads == threads)
      return layout.toShard();
  }
  return std::nullopt;
}

ShardLayout ThreadLayout::toShard() const {
  Leaves ofThreads, ofValues;
  for (const AxisFactor &factor : factors)
    (factor.level == AxisFactor::Level::Thread ? ofThreads : ofValues)
        .push_back(
            {factor.extent,
             factor.step *
                 sizeOf(llvm::ArrayRef(tile.extents).take_front(factor.axis))});
  ShardLayout shard;
  shard.threadValue.layout = Layout::tuple(
      {coalesce(Layout::flat(ofThreads)), coalesce(Layout::flat(ofValues))});
  return shard;
}
