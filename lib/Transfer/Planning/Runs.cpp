//===- Runs.cpp - A thread's values, as contiguous runs -------------------===//

#include "Runs.h"

#include "SortByKey.h"
#include "llvm/ADT/DenseMap.h"

#include <bit>

using namespace tf;

namespace {

/// Takes the widest aligned vector at each point of a run. Where some threads
/// have only part of a vector, halves stand in for it, and so on down.
class VectorCutter {
public:
  /// The vectors must be aligned on every side in `aligned`, and follow the
  /// masks of `role`.
  VectorCutter(Runs &runs, Role role, llvm::ArrayRef<Role> aligned,
               int widestBytes)
      : runs(runs), masks(runs.path.masks), role(role), aligned(aligned),
        map(runs.placement[role]->map()), widest(map.elementsIn(widestBytes)) {}

  /// Stops after an access of less than `narrowestBytes`.
  SidePlan cut(int narrowestBytes = 0) {
    narrowest = narrowestBytes;
    side.accesses.reserve(runs.order.size());
    side.order = runs.order;
    cutRange({0, int(side.order.size())}, widest, {}, kNoThreads);
    return std::move(side);
  }

private:
  SetId moversAt(int position) const {
    return masks.movers(role, side.order[position]);
  }

  int vectorAt(int begin, int64_t limit) const {
    limit = std::min<int64_t>(limit, runs.length[begin]);
    if (limit == 1)
      return 1;
    for (Role each : aligned)
      limit =
          std::min(limit, runs.placement[each]->alignment(side.order[begin]));
    int size = 1;
    while (size < limit && moversAt(begin + size) != kNoThreads)
      ++size;
    return std::bit_floor(unsigned(size));
  }

  bool isLoadedElsewhere(ValueSlice range) const {
    return role == Role::Source &&
           llvm::all_of(side.valuesOf(range), [&](int value) {
             return runs.path.loadedAs[value] != value;
           });
  }

  void cutRange(ValueSlice range, int64_t limit, ValueSlice wider,
                SetId widerThreads) {
    for (int begin = range.begin, end = begin + range.size;
         begin < end && !isTooNarrow;) {
      ValueSlice vector{begin,
                        vectorAt(begin, std::min<int64_t>(limit, end - begin))};
      if (wider.size || !isLoadedElsewhere(vector))
        addVector(vector, wider, widerThreads);
      begin += vector.size;
    }
  }

  void addVector(ValueSlice vector, ValueSlice wider, SetId widerThreads) {
    llvm::ArrayRef<int> values = side.valuesOf(vector);
    SetId threads = masks.movers(role, values[0]);
    bool ragged = false;
    for (int value : values.drop_front()) {
      ragged |=
          masks.movers(role, value) != threads ||
          masks.canPartAtRunTime(runs.path.geometry, role, values[0], value);
      threads = masks.intersect(threads, masks.movers(role, value));
    }
    bool standsIn = !masks.runTimeModes(role).empty();
    if (SetId own = standsIn ? threads : masks.subtract(threads, widerThreads);
        own != kNoThreads) {
      Access &access = side.accesses.emplace_back();
      access.values = vector;
      access.widthBytes = int(std::max<int64_t>(1, map.bytesIn(vector.size)));
      access.threads = own;
      access.wider = standsIn ? wider : ValueSlice();
      access.widerThreads = standsIn ? widerThreads : kNoThreads;
      isTooNarrow = access.widthBytes < narrowest;
    }
    if (ragged)
      cutRange(vector, vector.size / 2, vector, threads);
  }

  Runs &runs;
  Masks &masks;
  Role role;
  llvm::ArrayRef<Role> aligned;
  const MemoryMap &map;
  int64_t widest;
  int narrowest = 0;
  bool isTooNarrow = false;
  SidePlan side;
};

/// Whether two values of a thread may lie at one place in the source.
bool canLoadTwice(const Path &path) {
  const Geometry &geometry = path.geometry;
  // Between two memories, the masks leave each element to one value.
  bool movesEachOnce =
      geometry.memory.destination ||
      (geometry.threads * geometry.values == sizeOf(geometry.shape) &&
       path.transfer.shard()->blocks() == 1);
  if (!movesEachOnce)
    return true;
  const MemoryMap &map = *geometry.memory.source;
  StridesAndExtents digits;
  for (const Digit &digit : map.digits)
    if (digit.stride.isStatic())
      digits.emplace_back(digit.stride.factor(), digit.extent);
  return !nest(digits) || !map.swizzle.isBijective();
}

} // namespace

int tf::widestBytesIn(const Target &target, Space space) {
  switch (space) {
  case Space::Global:
    return target.widestGlobalBytes;
  case Space::Shared:
  case Space::Register:
    return target.widestSharedBytes;
  }
  llvm_unreachable("every space is handled");
}

int tf::widestAccess(const Transfer &transfer, const Target &target,
                     Space space) {
  int widest = widestBytesIn(target, space);
  return transfer.widthBytes ? std::min(widest, transfer.widthBytes) : widest;
}

Runs::Runs(const Target &target, Path &path) : target(target), path(path) {
  for (Role role : kRoles)
    if (path.geometry.memory[role])
      placement[role].emplace(target, path.geometry, path.masks, role);
  Role leading = placement.destination ? Role::Destination : Role::Source;
  std::vector<std::pair<int64_t, int>> keyed;
  keyed.reserve(path.geometry.values);
  for (int value = 0; value < path.geometry.values; ++value)
    if (path.masks.movers(leading, value) != kNoThreads)
      keyed.emplace_back(placement[leading]->sortKey(value), value);
  sortByKey(keyed, [](const auto &entry) { return entry.first; });

  path.loadedAs.resize(path.geometry.values);
  std::iota(path.loadedAs.begin(), path.loadedAs.end(), 0);
  llvm::DenseMap<std::pair<int64_t, SetId>, int> firstAt;
  bool canRepeat = placement.source && canLoadTwice(path);
  if (canRepeat)
    firstAt.reserve(keyed.size());
  order.reserve(keyed.size());
  for (int value : llvm::make_second_range(keyed)) {
    if (const auto &source = placement.source; canRepeat) {
      std::pair key(source->sortKey(value),
                    path.masks.movers(Role::Source, value));
      int first = firstAt.try_emplace(key, value).first->second;
      if (first != value && source->isAt(first, value, 0) &&
          !path.masks.canPartAtRunTime(path.geometry, Role::Source, first,
                                       value))
        path.loadedAs[value] = first;
    }
    if (placement.destination || path.loadedAs[value] == value)
      order.push_back(value);
  }

  length.assign(order.size(), 1);
  for (int i = int(order.size()) - 2; i >= 0; --i)
    if (llvm::all_of(kRoles, [&](Role role) {
          return !placement[role] ||
                 placement[role]->isAt(order[i], order[i + 1], 1);
        }))
      length[i] += length[i + 1];
}

SidePlan Runs::cutVectors(Role role, llvm::ArrayRef<Role> aligned,
                          int widestBytes, int narrowestBytes) {
  return VectorCutter(*this, role, aligned, widestBytes).cut(narrowestBytes);
}

bool Runs::hasNeighbours(const SidePlan &side, Role role,
                         int widestBytes) const {
  llvm::SmallVector<int64_t> starts;
  for (const Access &access : side.accesses)
    if (access.widthBytes < widestBytes)
      starts.push_back(
          placement[role]->sortKey(side.order[access.values.begin]));
  sortByKey(starts, std::identity());
  int64_t span = placement[role]->map().elementsIn(widestBytes);
  return std::ranges::adjacent_find(starts, [&](int64_t low, int64_t high) {
           return high - low < span;
         }) != starts.end();
}
