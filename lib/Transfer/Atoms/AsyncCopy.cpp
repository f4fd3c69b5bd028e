//===- AsyncCopy.cpp - The atoms of cp.async.ca and cp.async.cg -----------===//

#include "VectorAtom.h"

#include "tf/Support/Error.h"

using namespace tf;

namespace {

using llvm::Error;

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

/// The form of machine instruction that one access of a path becomes.
AsyncFill fillOf(const Path &path, const Access &access) {
  if (path.transfer.valid.empty())
    return AsyncFill::None;
  const Masks &masks = path.masks;
  llvm::ArrayRef<int> values = path.sides.source.valuesOf(access.values);
  SetId readers = masks.movers(Role::Source, values.front());
  for (auto [value, next] : llvm::zip(values, values.drop_front()))
    if (masks.movers(Role::Source, next) != readers ||
        masks.canPartAtRunTime(path.geometry, Role::Source, value, next))
      return AsyncFill::Size;
  return readers == access.threads && masks.runTimeModes(Role::Source).empty()
             ? AsyncFill::None
             : AsyncFill::Predicate;
}

/// The form of the instruction that really runs an access. No form costs more
/// than one with a size, so that stands in where the instruction is not found.
AsyncFill runningFill(const CountedSide &side, const Access &access) {
  const SidePlan &running = side.running.sides.source;
  size_t index = &access - side.plan().accesses.data();
  return index < running.accesses.size() &&
                 running.accesses[index].values == access.values
             ? fillOf(side.running, running.accesses[index])
             : AsyncFill::Size;
}

/// Whether static valid extents keep some thread from reading all of a vector.
bool readsPart(const CountedSide &side, const Access &access) {
  return !side.path.transfer.valid.empty() &&
         side.path.masks.movers(Role::Source,
                                side.plan().valuesOf(access.values).back()) !=
             access.threads;
}

/// The bytes that each lane reads. It is empty if all read the whole width.
llvm::SmallVector<uint8_t, kWarpLanes> sourceBytesOf(const WarpAccess &at) {
  if (!readsPart(at, at.access))
    return {};
  const Masks &masks = at.path.masks;
  llvm::SmallVector<uint8_t, kWarpLanes> bytes(kWarpLanes);
  for (int value : at.plan().valuesOf(at.access.values)) {
    LaneMask movers = masks[masks.movers(Role::Source, value)][at.warp];
    for (int lane = 0; lane < kWarpLanes; ++lane)
      bytes[lane] += movers >> lane & 1;
  }
  for (uint8_t &elements : bytes)
    elements = at.map().bytesIn(elements);
  return bytes;
}

template <typename Keys>
int64_t countDistinct(Keys &keys) {
  if (!llvm::is_sorted(keys))
    std::ranges::sort(keys);
  return llvm::unique(keys) - keys.begin();
}

/// cp.async.cg counts its sectors by pairs of a shared block and a global line,
/// and fetches them by pairs of a block and a sector: see countBypassingCopy.
void boundBypassingSectors(const OpenSide &side, Counts &least) {
  const MemoryMap &map = *side.maps.memory.source;
  auto countPairs = [&](int globalBytes) {
    llvm::SmallVector<std::pair<int64_t, int64_t>, 128> pairs;
    side.forEachVector(side.moved, [&](const Segment &half) {
      pairs.emplace_back(map.bytesIn(half.start.destination) &
                             -side.target.sectorBytes,
                         map.bytesIn(half.start.source) & -globalBytes);
    });
    return countDistinct(pairs) * side.moved.copies;
  };
  int64_t shown = countPairs(side.target.lineBytes);
  least.sectors = side.maps.isPinned ? shown : std::min(least.sectors, shown);
  if (side.maps.isPinned)
    least.fetchedSectors = countPairs(side.target.sectorBytes);
}

/// Each word that cp.async.ca reads from one bank of L1 takes a wavefront.
void boundCachedWavefronts(const OpenSide &side, Counts &least) {
  const Target &target = side.target;
  const MemoryMap &map = *side.maps.memory.source;
  llvm::SmallVector<int64_t, 32> depth(target.banks);
  side.forEachVector(side.whole, [&](const Segment &vector) {
    int64_t first = map.bytesIn(vector.start.source);
    for (int64_t byte = 0; byte < map.bytesIn(vector.length);
         byte += target.bankBytes)
      depth[((first + byte) & (target.wavefrontBytes() - 1)) /
            target.bankBytes] += side.whole.copies;
  });
  least.wavefronts = std::max(least.wavefronts, *llvm::max_element(depth));
}

/// Each route that some vector of cp.async.cg takes needs a wavefront.
void boundBypassingWavefronts(const OpenSide &side, Counts &least) {
  const Target &target = side.target;
  const Footprint &tile = side.whole;
  const MemoryMap &map = *side.maps.memory.source;
  llvm::SmallVector<std::array<int64_t, 3>, 64> routes;
  llvm::SmallVector<int64_t, 64> lines;
  side.forEachVector(tile, [&](const Segment &vector) {
    routes.push_back(bypassingRoute(target, map.bytesIn(vector.start.source),
                                    map.bytesIn(vector.start.destination)));
    lines.push_back(routes.back()[0]);
  });
  // Copies of a part lie whole lines apart, but they may still share lines
  // unless the part fills its own or lies in one.
  int64_t line = map.elementsIn(target.lineBytes);
  bool copiesAreApart = llvm::any_of(kRoles, [&](Role role) {
    std::vector<OffsetRange> ranges = tile.walk.rangesOf(role);
    return (ranges.front().first & -line) ==
               ((ranges.back().second - 1) & -line) ||
           llvm::all_of(ranges, [&](OffsetRange range) {
             return (range.first | range.second) % line == 0;
           });
  });
  least.wavefronts =
      std::max(least.wavefronts,
               countDistinct(routes) * (copiesAreApart ? tile.copies : 1));
  int64_t globalLines = countDistinct(lines) * tile.copies;
  if (least.wavefronts <= globalLines)
    least.idealWavefronts =
        std::clamp(idealBypassingWavefronts(
                       target, std::ssize(routes) * tile.copies, globalLines),
                   least.idealWavefronts, least.wavefronts);
}

struct AsyncCopyAtom : VectorAtom {
  explicit AsyncCopyAtom(Via via)
      : VectorAtom(
            {.isAsynchronous = true, .bypassesL1 = via == Via::AsyncBypassing}),
        via(via) {}

  Preference preferenceFor(const Transfer &transfer) const override {
    return transfer.asynchronous ? Preference::WhereverLegal
                                 : Preference::Never;
  }

  llvm::Expected<ByRole<SidePlan>> cut(Runs &runs) const override {
    const Target &target = runs.target;
    Path &path = runs.path;
    if (Error error = checkAsyncOperands(path.transfer, target))
      return error;
    llvm::StringRef name = viaName(via);
    int narrowest = traits.bypassesL1 ? target.widestAsyncBytes
                                      : target.narrowestAsyncBytes;
    int widest =
        std::min<int>(widestAccess(path.transfer, target, Space::Shared),
                      target.widestAsyncBytes);
    if (widest < narrowest)
      return makeError(
          "{0} moves at least {1} B a lane, but the width is pinned "
          "to {2} B",
          name, narrowest, widest);

    SidePlan side =
        runs.cutVectors(Role::Destination, kRoles, widest, narrowest);
    for (const Access &access : side.accesses) {
      if (access.widthBytes < narrowest)
        return makeError(
            "{0} moves at least {1} B a lane, but a thread has a "
            "piece of only {2} B that is contiguous and aligned on "
            "both sides",
            name, narrowest, access.widthBytes);
      llvm::ArrayRef<int> values = side.valuesOf(access.values);
      if (!path.transfer.valid.empty() &&
          (!validElementsLead(path, values) || masksSplitBytes(path, values)))
        return makeError(
            "{0} can skip only whole bytes at the end of a vector, "
            "but the valid extents mask others",
            name);
    }
    return ByRole<SidePlan>{side, side};
  }

  std::string instruction(const Path &) const override {
    return viaName(via).str();
  }

  Traffic trafficOf(Space, Role role) const override {
    return role == Role::Source ? Traffic::GlobalLoad
                                : Traffic::AsyncSharedStore;
  }

  void
  forEachRequest(const WarpAccess &at,
                 llvm::function_ref<void(SampleRequest)> visit) const override {
    SampleRequest request{trafficOf(at.map().space, at.role),
                          at.lanesIn(at.offsets)};
    auto sourceBytes = sourceBytesOf(at);
    LaneMask zeroed = at.isEmptyTile ? request.access.active : 0;
    for (auto [lane, bytes] : llvm::enumerate(sourceBytes))
      zeroed |= LaneMask(!bytes) << lane;
    if (at.role == Role::Destination) {
      request.asyncCopy = {at.lanesIn(*at.otherOffsets), request.access,
                           traits.bypassesL1, runningFill(at, at.access),
                           zeroed};
      request.counts = countAsyncDestination(at.target, *request.asyncCopy);
    } else {
      request.counts =
          traits.bypassesL1
              ? countBypassingCopy(at.target, request.access,
                                   at.lanesIn(*at.otherOffsets), sourceBytes)
              : countGlobal(at.target, request.access, sourceBytes);
      request.access.active &= ~zeroed;
    }
    visit(request);
  }

  std::optional<int> formOf(const CountedSide &side,
                            const Access &access) const override {
    if (readsPart(side, access))
      return std::nullopt;
    return int(runningFill(side, access));
  }

  bool dependsOnOtherSide(Role role) const override {
    return role == Role::Destination || traits.bypassesL1;
  }

  Sensitivity sensitivity(const Target &target, Role counted,
                          Space space) const override {
    Traffic traffic = counted == Role::Source
                          ? VectorAtom::trafficOf(space, counted)
                          : Traffic::AsyncSharedStore;
    return Sensitivity::of(target, traffic, traits.bypassesL1);
  }

  int mostWavefrontsPerLane(const CountedSide &side) const override {
    int most = 1;
    for (const Access &access : side.plan().accesses)
      most = std::max(most, tf::mostWavefrontsPerLane(
                                traits.bypassesL1, runningFill(side, access)));
    return most;
  }

  void tightenBound(const OpenSide &side, Counts &least) const override {
    if (side.role == Role::Source) {
      if (traits.bypassesL1)
        boundBypassingSectors(side, least);
      return;
    }
    // With no pin some split may make plain stores, and with a mask the form of
    // the instruction depends on the split.
    if (side.maps.isPinned && side.transfer.valid.empty())
      (traits.bypassesL1 ? boundBypassingWavefronts
                         : boundCachedWavefronts)(side, least);
  }

  Via via;
};

} // namespace

const Atom &tf::atomForAsyncCached() {
  static const AsyncCopyAtom atom(Via::AsyncCached);
  return atom;
}

const Atom &tf::atomForAsyncBypassing() {
  static const AsyncCopyAtom atom(Via::AsyncBypassing);
  return atom;
}
