//===- Predicates.cpp - Which threads run a path's accesses, as IR --------===//

#include "Predicates.h"

using namespace tf;

Integer Predicates::emitMembership(const ThreadSet &set) {
  int64_t first = set.size() * kWarpLanes, last = 0, count = 0;
  for (int64_t each = 0; each < path.geometry.threads; ++each) {
    if (contains(set, each)) {
      first = std::min(first, each);
      last = each;
      ++count;
    }
  }
  if (!count)
    return 0;
  Integer inRange = first ? isLess(first - 1, thread) : 1;
  if (last + 1 < path.transfer.blockThreads)
    inRange = both(inRange, isLess(thread, last + 1));
  if (count == last - first + 1)
    return inRange;

  // Any other set is a table of lane masks, with one entry for each change.
  Integer lanes = int32_t(set[0]);
  for (int64_t warp = 1; warp <= last / kWarpLanes; ++warp)
    if (set[warp] != set[warp - 1])
      lanes = select(isLess(thread, warp * kWarpLanes), lanes,
                     int32_t(set[warp]), kWarpLanes);
  return both(inRange, isEqual(lanes >> thread % kWarpLanes & 1, 1));
}

Integer Predicates::isIn(SetId set) {
  auto [entry, isNew] = memberships.try_emplace(set);
  if (isNew)
    entry->second = emitMembership(path.masks[set]);
  return entry->second;
}

Integer Predicates::areValid(Role role, llvm::ArrayRef<int> values) {
  const Geometry &geometry = path.geometry;
  Integer all = 1;
  for (int mode : path.masks.runTimeModes(role)) {
    if (!geometry.steps) {
      for (int value : values)
        all = both(all, isLess(geometry.coordinatesOf(thread, value)[mode],
                               valid[mode]));
      continue;
    }
    auto along = [&](const Step &step) { return step.delta[mode]; };
    auto [entry, isNew] = room.try_emplace(mode);
    if (isNew) {
      // Clamped to the tile, the extent fits the cheaper 32-bit comparisons.
      int64_t extent = geometry.shape[mode];
      Integer within =
          select(isLess(valid[mode], extent), valid[mode], extent, 64);
      within = select(isLess(within, 0), 0, within, 64).resized(32);
      entry->second =
          within - Geometry::sumSteps(geometry.steps->thread, thread, along);
    }
    int64_t farthest = 0;
    for (int64_t value : values)
      farthest = std::max(
          farthest, Geometry::sumSteps(geometry.steps->value, value, along));
    all = both(all, isLess(farthest, entry->second));
  }
  return all;
}

Integer Predicates::runs(Role role, const Access &access) {
  const SidePlan &side = path.sides[role];
  Integer runs = isIn(access.threads);
  runs = both(runs, areValid(role, side.valuesOf(access.values)));
  if (!access.wider.size)
    return runs;
  Integer widerRuns = isIn(access.widerThreads);
  return both(runs, negate(both(widerRuns,
                                areValid(role, side.valuesOf(access.wider)))));
}

Integer Predicates::sourceBytes(const Access &access) {
  llvm::ArrayRef<int> values = path.sides.source.valuesOf(access.values);
  const Masks &masks = path.masks;
  Integer bytes = 0;
  for (auto [index, value] : llvm::enumerate(values)) {
    SetId movers = masks.movers(Role::Source, value);
    // Only the last of a stretch that is valid together needs a test.
    if (index + 1 < values.size() &&
        movers == masks.movers(Role::Source, values[index + 1]) &&
        !masks.canPartAtRunTime(path.geometry, Role::Source, value,
                                values[index + 1]))
      continue;
    Integer exists = movers == access.threads ? 1 : isIn(movers);
    bytes = select(both(exists, areValid(Role::Source, value)),
                   path.geometry.memory.source->bytesIn(index + 1), bytes, 32);
  }
  return bytes;
}
