//===- Masks.cpp - Which threads move each value --------------------------===//

#include "tf/Transfer/Masks.h"

#include "tf/Support/Error.h"
#include "llvm/ADT/BitVector.h"

using namespace tf;

namespace {

int64_t sizeOf(llvm::ArrayRef<int64_t> shape) {
  return llvm::product_of(shape);
}

/// Whether only broadcast steps hold an element twice. The shard covers the
/// tile, so it is enough to count.
bool duplicatesOnlyByBroadcast(const Geometry &geometry) {
  if (!geometry.steps)
    return false;
  int64_t held = 1;
  const auto &[thread, value, block] = *geometry.steps;
  for (const Step &step : llvm::concat<const Step>(thread, value, block))
    held *= step.isBroadcast() ? 1 : step.extent;
  return held == sizeOf(geometry.tiler) * sizeOf(geometry.repeats);
}

std::vector<int64_t> broadcastDigits(llvm::ArrayRef<Step> list) {
  return Geometry::tabulate(
      list, [](const Step &step) { return step.isBroadcast(); });
}

bool movesAlong(llvm::ArrayRef<Step> list, size_t mode) {
  return llvm::any_of(list, [&](const Step &step) { return step.delta[mode]; });
}

} // namespace

SetId Masks::intern(const ThreadSet &set) {
  auto [entry, isNew] = ids.try_emplace(set, sets.size());
  if (isNew)
    sets.push_back(set);
  return entry->second;
}

template <typename Predicate>
SetId Masks::select(const Geometry &geometry, Predicate keep) {
  ThreadSet set(geometry.warps());
  for (uint64_t thread = 0; thread < uint64_t(geometry.threads); ++thread)
    set[thread / kWarpLanes] |= LaneMask(keep(thread)) << thread % kWarpLanes;
  return intern(set);
}

SetId Masks::intersect(SetId left, SetId right) {
  return left == right ? left : subtract(left, subtract(left, right));
}

SetId Masks::subtract(SetId left, SetId right) {
  if (left == right)
    return kNoThreads;
  if (right == kNoThreads)
    return left;
  auto [entry, isNew] = differences.try_emplace({left, right});
  if (!isNew)
    return entry->second;
  ThreadSet rest = sets[left];
  for (auto [lanes, removed] : llvm::zip(rest, sets[right]))
    lanes &= ~removed;
  return entry->second = intern(rest);
}

llvm::Error Masks::findOwners(const Geometry &geometry) {
  std::vector<SetId> &owners = byValue.destination;
  if (duplicatesOnlyByBroadcast(geometry)) {
    auto isBroadcast = [](const Step &step) { return step.isBroadcast(); };
    if (llvm::any_of(geometry.steps->thread, isBroadcast)) {
      std::vector<int64_t> copy = broadcastDigits(geometry.steps->thread);
      uniform = select(geometry, [&](int64_t thread) { return !copy[thread]; });
    }
    if (llvm::any_of(geometry.steps->value, isBroadcast))
      for (int64_t copy : broadcastDigits(geometry.steps->value))
        owners.push_back(copy ? kNoThreads : uniform);
  } else if (geometry.steps && !geometry.steps->block.empty()) {
    return makeError("a split over blocks may store an element twice only "
                     "along a broadcast axis");
  } else {
    // Repeats never meet, so the owners within one tiler hold for all.
    llvm::BitVector taken(sizeOf(geometry.tiler));
    std::vector<ThreadSet> first(geometry.valuesPerTiler,
                                 ThreadSet(geometry.warps()));
    for (int64_t thread = 0; thread < geometry.threads; ++thread) {
      for (int64_t value = 0; value < geometry.valuesPerTiler; ++value) {
        int64_t index = 0;
        for (auto [coordinate, extent] :
             llvm::zip(geometry.coordinatesOf(thread, value), geometry.tiler))
          index = index * extent + coordinate;
        first[value][thread / kWarpLanes] |= LaneMask(!taken[index])
                                             << thread % kWarpLanes;
        taken.set(index);
      }
    }
    for (int64_t value = 0; value < geometry.values; ++value)
      owners.push_back(intern(first[value % geometry.valuesPerTiler]));
  }
  // Between two memories, what a thread will not store it does not load.
  byValue.source = owners;
  return llvm::Error::success();
}

void Masks::restrict(const Geometry &geometry, Role role, size_t mode,
                     int64_t limit) {
  std::vector<SetId> &list = byValue[role];
  list.resize(geometry.values, uniform);
  if (!geometry.steps) {
    // Repeats of the tiler that leave as much room are masked alike.
    llvm::DenseMap<std::pair<int64_t, int64_t>, SetId> known;
    for (int64_t value = 0; value < geometry.values; ++value) {
      int64_t extent = geometry.tiler[mode];
      int64_t start =
          geometry.coordinatesOf<int64_t>(0, value)[mode] / extent * extent;
      if (start + extent <= limit)
        continue;
      auto [entry, isNew] =
          known.try_emplace({start, value % geometry.valuesPerTiler});
      if (isNew)
        entry->second = select(geometry, [&](int64_t thread) {
          return geometry.coordinatesOf(thread, value)[mode] < limit;
        });
      list[value] = intersect(list[value], entry->second);
    }
    return;
  }
  auto along = [&](const Step &step) { return step.delta[mode]; };
  std::vector<int64_t> ofThread =
      Geometry::tabulate(geometry.steps->thread, along);
  std::vector<int64_t> ofValue =
      Geometry::tabulate(geometry.steps->value, along);
  int64_t farthestThread = ofThread.back();
  llvm::DenseMap<std::pair<int64_t, SetId>, SetId> known;
  for (auto [id, coordinate] : llvm::zip(list, ofValue)) {
    if (coordinate + farthestThread < limit)
      continue;
    int64_t room = std::max<int64_t>(limit - coordinate, 0);
    auto [entry, isNew] = known.try_emplace({room, id});
    if (isNew)
      entry->second = intersect(id, select(geometry, [&](int64_t thread) {
                                  return ofThread[thread] < room;
                                }));
    id = entry->second;
  }
}

llvm::Expected<Masks> Masks::of(const Transfer &transfer,
                                const Geometry &geometry) {
  Masks masks;
  masks.valid = transfer.valid;
  masks.intern(ThreadSet(geometry.warps()));
  masks.uniform = masks.select(geometry, [](int64_t) { return true; });
  if (transfer.destination.inMemory())
    if (llvm::Error error = masks.findOwners(geometry))
      return error;

  for (Role role : kRoles) {
    if (!geometry.memory[role])
      continue;
    for (size_t mode = 0; mode < geometry.shape.size(); ++mode) {
      Entry valid =
          transfer.isMasked(role) ? transfer.valid[mode] : geometry.shape[mode];
      int64_t limit = valid.isStatic() ? valid.factor() : geometry.shape[mode];
      bool restricted =
          geometry.overhangs(mode) || limit < geometry.shape[mode];
      if ((restricted || !valid.isStatic()) && geometry.steps &&
          movesAlong(geometry.steps->block, mode))
        return makeError("mode {0} is both masked and split over blocks; give "
                         "each block a window instead",
                         mode);
      if (restricted)
        masks.restrict(geometry, role, mode, limit);
      if (!valid.isStatic())
        masks.modes[role].push_back(mode);
    }
  }
  return masks;
}

bool Masks::canPartAtRunTime(const Geometry &geometry, Role role, int64_t first,
                             int64_t second) const {
  if (modes[role].empty())
    return false;
  for (int64_t thread = 0; thread < geometry.threads; ++thread) {
    Coordinates<int64_t> one = geometry.coordinatesOf(thread, first),
                         other = geometry.coordinatesOf(thread, second);
    for (int mode : modes[role])
      if (one[mode] / valid[mode].factor() !=
          other[mode] / valid[mode].factor())
        return true;
  }
  return false;
}
