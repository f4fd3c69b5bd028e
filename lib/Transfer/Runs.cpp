//===- Runs.cpp - Cutting contiguous runs into ld, st and cp.async --------===//

#include "PathPlanner.h"

#include "SortByKey.h"
#include "tf/Support/Error.h"
#include "tf/Transfer/Shifted.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"

#include <bit>

using namespace tf;
using llvm::Error;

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

/// Whether two accesses lie so near that one wider access could serve both.
bool hasNeighbours(const SidePlan &side, const Placement &placement,
                   int widestBytes) {
  llvm::SmallVector<int64_t> starts;
  for (const Access &access : side.accesses)
    if (access.widthBytes < widestBytes)
      starts.push_back(placement.sortKey(side.order[access.values.begin]));
  sortByKey(starts, std::identity());
  int64_t span = placement.map().elementsIn(widestBytes);
  return std::ranges::adjacent_find(starts, [&](int64_t low, int64_t high) {
           return high - low < span;
         }) != starts.end();
}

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

/// Whether the valid elements of a source vector always come first in it, so
/// that a source size can say which they are.
bool validElementsLead(Path &path, llvm::ArrayRef<int> values) {
  Masks &masks = path.masks;
  for (auto [first, next] : llvm::zip(values, values.drop_front())) {
    if (masks.subtract(masks.movers(Role::Source, next),
                       masks.movers(Role::Source, first)) != kNoThreads)
      return false;
    for (int mode : masks.runTimeModes(Role::Source))
      for (int64_t thread = 0; thread < path.geometry.threads; ++thread)
        if (path.geometry.coordinatesOf(thread, next)[mode] <
            path.geometry.coordinatesOf(thread, first)[mode])
          return false;
  }
  return true;
}

bool masksSplitBytes(const Path &path, llvm::ArrayRef<int> values) {
  if (path.transfer.source.elementBits >= 8)
    return false;
  for (size_t i = 0; i + 1 < values.size(); i += 2)
    if (path.masks.movers(Role::Source, values[i]) !=
            path.masks.movers(Role::Source, values[i + 1]) ||
        path.masks.canPartAtRunTime(path.geometry, Role::Source, values[i],
                                    values[i + 1]))
      return true;
  return false;
}

Error checkAsyncOperands(const Transfer &transfer, const Target &target) {
  if (!target.hasAsyncCopy)
    return makeError("{0} has no cp.async", target.name);
  if (transfer.source.space != Space::Global ||
      transfer.destination.space != Space::Shared)
    return makeError("cp.async copies from global to shared memory only, not "
                     "from {0} to {1}",
                     spaceName(transfer.source.space),
                     spaceName(transfer.destination.space));
  if (transfer.converts)
    return makeError("cp.async cannot convert the element type");
  if (!transfer.valid.empty() && !transfer.fillsWithZero)
    return makeError("cp.async can fill only with zero");
  return Error::success();
}

} // namespace

int tf::widestAccess(const Transfer &transfer, const Target &target,
                     Space space) {
  int widest = space == Space::Global ? target.widestGlobalBytes
                                      : target.widestSharedBytes;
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

llvm::Expected<ByRole<SidePlan>> Runs::cutPlain() {
  ByRole<SidePlan> sides;
  for (const Role &role : kRoles) {
    if (!placement[role])
      continue;
    Space space = placement[role]->map().space;
    sides[role] = VectorCutter(*this, role, role,
                               widestAccess(path.transfer, target, space))
                      .cut();
    // ptxas knows the alignment of shared memory. That of global memory it
    // learns from a wider access, and it then widens a load of three words to
    // four.
    sides[role].keepApart =
        (space == Space::Shared || role == Role::Source) &&
        hasNeighbours(sides[role], *placement[role],
                      space == Space::Shared ? target.widestSharedBytes
                                             : sides[role].widthBytes());
  }
  for (const Access &access : sides.destination.accesses)
    if (access.values.size * path.transfer.destination.elementBits < 8)
      return makeError("a thread would write half a byte of the destination; "
                       "each must hold both 4-bit elements of every byte that "
                       "it writes");
  return sides;
}

llvm::Expected<ByRole<SidePlan>> Runs::cutShifted() {
  const Transfer &transfer = path.transfer;
  if (transfer.source.space != Space::Global || transfer.destination.inMemory())
    return makeError("a shifted load goes from global memory to registers");
  if (transfer.source.elementBits < 8 ||
      !transfer.source.layout.swizzle.isIdentity())
    return makeError("a shifted load needs whole bytes, and no swizzle");
  if (!transfer.valid.empty() ||
      llvm::any_of(llvm::seq(path.geometry.shape.size()),
                   [&](size_t mode) { return path.geometry.overhangs(mode); }))
    return makeError("a shifted load cannot be masked, by valid extents or by "
                     "a tiler that overhangs");
  int widest = std::min<int>(widestAccess(transfer, target, Space::Global),
                             target.widestSharedBytes);
  SidePlan side = VectorCutter(*this, Role::Source, {}, widest).cut();
  for (Access &access : side.accesses) {
    int64_t alignBytes = placement.source->map().bytesIn(
        placement.source->alignment(side.order[access.values.begin]));
    if (alignBytes >= access.widthBytes)
      continue;
    if (access.widthBytes < kNarrowestShiftedBytes)
      return makeError("a shifted load moves at least {0} B a lane, but a "
                       "thread has a misaligned piece of only {1} B",
                       kNarrowestShiftedBytes, access.widthBytes);
    access.shiftStepBytes = int(alignBytes);
  }
  side.keepApart = hasNeighbours(side, *placement.source, side.widthBytes());
  return ByRole<SidePlan>{std::move(side)};
}

llvm::Expected<ByRole<SidePlan>> Runs::cutAsync(Opcode opcode) {
  if (Error error = checkAsyncOperands(path.transfer, target))
    return error;
  bool bypasses = opcode == Opcode::AsyncBypassing;
  llvm::StringRef name =
      viaName(bypasses ? Via::AsyncBypassing : Via::AsyncCached);
  int narrowest =
      bypasses ? target.widestAsyncBytes : target.narrowestAsyncBytes;
  int widest = std::min<int>(widestAccess(path.transfer, target, Space::Shared),
                             target.widestAsyncBytes);
  if (widest < narrowest)
    return makeError("{0} moves at least {1} B a lane, but the width is pinned "
                     "to {2} B",
                     name, narrowest, widest);

  SidePlan side =
      VectorCutter(*this, Role::Destination, kRoles, widest).cut(narrowest);
  side.opcode = opcode;
  for (const Access &access : side.accesses) {
    if (access.widthBytes < narrowest)
      return makeError("{0} moves at least {1} B a lane, but a thread has a "
                       "piece of only {2} B that is contiguous and aligned on "
                       "both sides",
                       name, narrowest, access.widthBytes);
    llvm::ArrayRef<int> values = side.valuesOf(access.values);
    if (!path.transfer.valid.empty() &&
        (!validElementsLead(path, values) || masksSplitBytes(path, values)))
      return makeError("{0} can skip only whole bytes at the end of a vector, "
                       "but the valid extents mask others",
                       name);
  }
  return ByRole<SidePlan>{side, side};
}
