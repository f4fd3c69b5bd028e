//===- Count.cpp - From a path to requests, and their cost ----------------===//

#include "Count.h"

#include "tf/Transfer/Shifted.h"
#include "llvm/ADT/DenseMap.h"

using namespace tf;

AsyncFill tf::fillOf(const Path &path, const Access &access) {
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

Traffic tf::trafficOf(Space space, Role role, bool asynchronous) {
  if (space == Space::Global)
    return role == Role::Source ? Traffic::GlobalLoad : Traffic::GlobalStore;
  if (role == Role::Source)
    return Traffic::SharedLoad;
  return asynchronous ? Traffic::AsyncSharedStore : Traffic::SharedStore;
}

SideCounter::SideCounter(const Target &target, const Path &path, Role role)
    : target(target), path(path), role(role), side(path.sides[role]),
      offsets(path.geometry, role,
              nominalBinding(*path.geometry.memory[role])) {
  auto periodOf = [&](Role which) {
    const MemoryMap &map = *path.geometry.memory[which];
    return std::max(map.elementsIn(sensitivityOf(which).shiftPeriod),
                    map.swizzle.period());
  };
  period = periodOf(role);
  if (role == Role::Source ? bypassesL1() : side.isAsync()) {
    other.emplace(path.geometry, otherSide(role),
                  nominalBinding(*path.geometry.memory[otherSide(role)]));
    otherPeriod = periodOf(otherSide(role));
  }
  widthBytes = side.widthBytes();
  classify();
}

void SideCounter::classify() {
  warps = warpClasses();
  accesses = accessClasses();
}

Traffic SideCounter::traffic() const {
  return trafficOf(path.geometry.memory[role]->space, role, side.isAsync());
}

Sensitivity SideCounter::sensitivityOf(Role which) const {
  if (traffic() == Traffic::AsyncSharedStore)
    return Sensitivity::ofAsyncWavefronts(target, bypassesL1());
  return Sensitivity::of(target, path.geometry.memory[which]->space,
                         bypassesL1());
}

int SideCounter::mostWavefrontsPerLane() const {
  int most = 1;
  for (const Access &access : side.accesses)
    if (traffic() == Traffic::AsyncSharedStore)
      most = std::max(
          most, tf::mostWavefrontsPerLane(
                    bypassesL1(), assumedFill.value_or(fillOf(path, access))));
  return most;
}

/// XORing one term into every lane's address only renames the banks.
bool SideCounter::isAlikeThroughout() const {
  return path.geometry.memory[role]->space == Space::Shared && !other &&
         offsets.isLinear();
}

int64_t SideCounter::work() const {
  const Geometry &geometry = path.geometry;
  if (!geometry.steps)
    return geometry.threads * geometry.values;
  return geometry.values +
         geometry.threads * std::min<int64_t>(side.accesses.size(), period);
}

void SideCounter::bind(const Binding &binding) {
  if (offsets.rebind(path.geometry, binding))
    classify();
}

void SideCounter::bindOtherSide(const Binding &binding) {
  if (other->rebind(path.geometry, binding))
    classify();
}

bool SideCounter::differByPeriods(int64_t warp, int64_t otherWarp) const {
  if (!path.geometry.steps ||
      llvm::any_of(path.masks.allSets(), [&](const ThreadSet &set) {
        return set[warp] != set[otherWarp];
      }))
    return false;
  if (isAlikeThroughout())
    return true;
  auto isShifted = [&](const OffsetTable &table, int64_t elements) {
    auto shiftOf = [&](int lane) {
      return table.layoutOffset(warp * kWarpLanes + lane, 0) -
             table.layoutOffset(otherWarp * kWarpLanes + lane, 0);
    };
    if (shiftOf(0) & (elements - 1))
      return false;
    for (int lane = 1; lane < kWarpLanes; ++lane)
      if (shiftOf(lane) != shiftOf(0))
        return false;
    return true;
  };
  return isShifted(offsets, period) &&
         (!other || isShifted(*other, otherPeriod));
}

llvm::SmallVector<SideCounter::Class> SideCounter::warpClasses() const {
  llvm::SmallVector<Class> classes;
  for (int64_t warp = 0; warp < path.geometry.warps(); ++warp) {
    Class *known = llvm::find_if(classes, [&](const Class &each) {
      return differByPeriods(warp, each.member);
    });
    if (known == classes.end())
      classes.push_back({warp, 1});
    else
      ++known->size;
  }
  return classes;
}

bool SideCounter::hasSourceSize(const Access &access) const {
  return side.isAsync() && !path.transfer.valid.empty() &&
         path.masks.movers(Role::Source, side.valuesOf(access.values).back()) !=
             access.threads;
}

llvm::SmallVector<SideCounter::Class> SideCounter::accessClasses() const {
  llvm::SmallVector<Class> classes;
  llvm::SmallDenseMap<std::tuple<int64_t, int64_t, int, int, SetId>, int, 16>
      known;
  int64_t residues = isAlikeThroughout() ? 0 : period - 1;
  for (auto [index, access] : llvm::enumerate(side.accesses)) {
    if (access.wider.size)
      continue;
    if (path.geometry.steps && !side.isMatrix() && !hasSourceSize(access)) {
      int value = side.order[access.values.begin];
      std::tuple key(
          offsets.layoutOffset(0, value) & residues,
          other ? other->layoutOffset(0, value) & (otherPeriod - 1) : 0,
          access.widthBytes,
          side.isAsync() ? int(fillOf(path, access)) : access.shiftStepBytes,
          access.threads);
      auto [entry, isNew] = known.try_emplace(key, classes.size());
      if (!isNew) {
        ++classes[entry->second].size;
        continue;
      }
    }
    classes.push_back({int64_t(index), 1});
  }
  return classes;
}

LaneAccess SideCounter::lanesOf(const OffsetTable &table, const Access &access,
                                int64_t warp) const {
  llvm::ArrayRef<int> values = side.valuesOf(access.values);
  int64_t first = warp * kWarpLanes;
  LaneAccess lanes{access.widthBytes, path.masks[access.threads][warp]};
  if (!side.isMatrix()) {
    table.addressLanes(first, values[0], lanes);
    return lanes;
  }
  lanes.widthBytes = target.matrixRowBytes;
  int rows = access.widthBytes * kWarpLanes / lanes.widthBytes;
  lanes.active &= llvm::maskTrailingOnes<LaneMask>(rows);
  for (int lane = 0; lane < rows; ++lane) {
    MatrixRow row = matrixRowOf(target, side.opcode,
                                path.geometry.memory[role]->elementBits, lane);
    lanes.address[lane] =
        table.addressBytes(first + row.lane, values[row.position]);
  }
  return lanes;
}

llvm::SmallVector<uint8_t, kWarpLanes>
SideCounter::sourceBytesOf(const Access &access, int64_t warp) const {
  if (!hasSourceSize(access))
    return {};
  llvm::SmallVector<uint8_t, kWarpLanes> bytes(kWarpLanes);
  for (int value : side.valuesOf(access.values)) {
    LaneMask movers = path.masks[path.masks.movers(Role::Source, value)][warp];
    for (int lane = 0; lane < kWarpLanes; ++lane)
      bytes[lane] += movers >> lane & 1;
  }
  for (uint8_t &elements : bytes)
    elements = path.geometry.memory.source->bytesIn(elements);
  return bytes;
}

SampleRequest SideCounter::request(const Access &access, int64_t warp,
                                   const LaneAccess &lanes) const {
  SampleRequest sample{traffic(), lanes};
  if (!isGlobal(sample.traffic) && !side.isAsync()) {
    sample.operation = side.isMatrix()        ? SharedOperation::Matrix
                       : role == Role::Source ? SharedOperation::Load
                                              : SharedOperation::Store;
    sample.counts = countShared(target, sample.access, sample.operation);
    return sample;
  }
  auto sourceBytes = sourceBytesOf(access, warp);
  LaneMask zeroed = 0;
  for (auto [lane, bytes] : llvm::enumerate(sourceBytes))
    zeroed |= LaneMask(!bytes) << lane;
  if (sample.traffic == Traffic::AsyncSharedStore) {
    sample.asyncCopy = {lanesOf(*other, access, warp), lanes, bypassesL1(),
                        assumedFill.value_or(fillOf(path, access)), zeroed};
    sample.counts = countAsyncDestination(target, *sample.asyncCopy);
    return sample;
  }
  sample.counts =
      other ? countBypassingCopy(target, lanes, lanesOf(*other, access, warp),
                                 sourceBytes)
            : countGlobal(target, lanes, sourceBytes);
  sample.access.active &= ~zeroed;
  return sample;
}

SideFigures SideCounter::count(std::optional<SampleRequest> *costliest) const {
  SideFigures figures{.widthBytes = widthBytes,
                      .bypassesL1 = role == Role::Source && bypassesL1()};
  auto keepCostlier = [&](std::optional<SampleRequest> &kept,
                          const SampleRequest &sample) {
    if (!kept ||
        wastedBytes(target, sample.counts) > wastedBytes(target, kept->counts))
      kept = sample;
  };
  for (const Class &warp : warps) {
    Counts total;
    std::optional<SampleRequest> own;
    for (const Class &alike : accesses) {
      const Access &access = side.accesses[alike.member];
      auto add = [&](const LaneAccess &lanes) {
        SampleRequest sample = request(access, warp.member, lanes);
        total += sample.counts * alike.size;
        sample.counts.idealSectors =
            sample.counts.usefulBytes / target.sectorBytes;
        if (costliest && sample.counts.requests)
          keepCostlier(own, sample);
      };
      LaneAccess lanes = lanesOf(offsets, access, warp.member);
      if (access.shiftStepBytes)
        llvm::for_each(requestsAround(lanes), add);
      else
        add(lanes);
    }
    // Requests that each use part of a sector could have been one request, so
    // only the bytes of the whole warp are rounded up to sectors.
    total.idealSectors =
        llvm::divideCeil(total.usefulBytes, target.sectorBytes.value);
    figures.total += total * warp.size;
    if (!own)
      continue;
    if (total.idealSectors == total.fetchedSectors)
      own->counts.idealSectors = own->counts.fetchedSectors;
    keepCostlier(*costliest, *own);
  }
  return figures;
}

Figures tf::countNominal(const Target &target, const Path &path) {
  Figures figures;
  for (Role role : kRoles) {
    if (path.geometry.memory[role]) {
      SideCounter counter(target, path, role);
      figures[counter.traffic()] = counter.count();
    }
  }
  return figures;
}
