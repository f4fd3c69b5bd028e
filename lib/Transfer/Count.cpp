//===- Count.cpp - From a path to requests, and their cost ----------------===//

#include "Count.h"

#include "tf/Transfer/Shifted.h"
#include "llvm/ADT/DenseMap.h"

using namespace tf;

namespace {

/// XORing one term into every lane's address only renames the banks.
bool isAlikeThroughout(const Path &path, Role role, const OffsetTable &table) {
  return path.geometry.memory[role]->space == Space::Shared && table.isLinear();
}

} // namespace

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
  if (role == Role::Source && side.opcode == Opcode::AsyncBypassing) {
    destination.emplace(path.geometry, Role::Destination,
                        nominalBinding(*path.geometry.memory.destination));
    destinationPeriod = periodOf(Role::Destination);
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
  return Sensitivity::of(target, path.geometry.memory[which]->space,
                         role == Role::Source &&
                             side.opcode == Opcode::AsyncBypassing);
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

void SideCounter::bindDestination(const Binding &binding) {
  if (destination->rebind(path.geometry, binding))
    classify();
}

bool SideCounter::differByPeriods(int64_t warp, int64_t other) const {
  if (!path.geometry.steps ||
      llvm::any_of(path.masks.allSets(), [&](const ThreadSet &set) {
        return set[warp] != set[other];
      }))
    return false;
  if (isAlikeThroughout(path, role, offsets))
    return true;
  auto isShifted = [&](const OffsetTable &table, int64_t elements) {
    auto shiftOf = [&](int lane) {
      return table.layoutOffset(warp * kWarpLanes + lane, 0) -
             table.layoutOffset(other * kWarpLanes + lane, 0);
    };
    if (shiftOf(0) & (elements - 1))
      return false;
    for (int lane = 1; lane < kWarpLanes; ++lane)
      if (shiftOf(lane) != shiftOf(0))
        return false;
    return true;
  };
  return isShifted(offsets, period) &&
         (!destination || isShifted(*destination, destinationPeriod));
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
  return role == Role::Source && side.isAsync() &&
         !path.transfer.valid.empty() &&
         path.masks.movers(role, side.valuesOf(access.values).back()) !=
             access.threads;
}

llvm::SmallVector<SideCounter::Class> SideCounter::accessClasses() const {
  llvm::SmallVector<Class> classes;
  llvm::SmallDenseMap<std::tuple<int64_t, int64_t, int, int, SetId>, int, 16>
      known;
  int64_t residues = isAlikeThroughout(path, role, offsets) ? 0 : period - 1;
  for (auto [index, access] : llvm::enumerate(side.accesses)) {
    if (access.wider.size)
      continue;
    if (path.geometry.steps && !side.isMatrix() && !hasSourceSize(access)) {
      int value = side.order[access.values.begin];
      std::tuple key(offsets.layoutOffset(0, value) & residues,
                     destination ? destination->layoutOffset(0, value) &
                                       (destinationPeriod - 1)
                                 : 0,
                     access.widthBytes, access.shiftStepBytes, access.threads);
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

SampleRequest SideCounter::request(const Access &access, int64_t warp,
                                   const LaneAccess &lanes) const {
  SampleRequest sample{traffic(), lanes};
  if (!isGlobal(sample.traffic)) {
    sample.operation = side.isMatrix()        ? SharedOperation::Matrix
                       : role == Role::Source ? SharedOperation::Load
                                              : SharedOperation::Store;
    sample.counts = countShared(target, sample.access, sample.operation);
    return sample;
  }
  llvm::SmallVector<uint8_t, kWarpLanes> sourceBytes;
  if (hasSourceSize(access)) {
    std::array<uint8_t, kWarpLanes> valid{};
    for (int value : side.valuesOf(access.values)) {
      LaneMask movers = path.masks[path.masks.movers(role, value)][warp];
      for (int lane = 0; lane < kWarpLanes; ++lane)
        valid[lane] += movers >> lane & 1;
    }
    for (int elements : valid)
      sourceBytes.push_back(path.geometry.memory[role]->bytesIn(elements));
  }
  sample.counts =
      destination
          ? countBypassingCopy(target, sample.access,
                               lanesOf(*destination, access, warp), sourceBytes)
          : countGlobal(target, sample.access, sourceBytes);
  for (auto [lane, bytes] : llvm::enumerate(sourceBytes))
    sample.access.active &= ~(LaneMask(!bytes) << lane);
  return sample;
}

SideFigures SideCounter::count(std::optional<SampleRequest> *costliest) const {
  SideFigures figures{.widthBytes = widthBytes,
                      .bypassesL1 = needsDestination()};
  for (const Class &warp : warps) {
    for (const Class &alike : accesses) {
      const Access &access = side.accesses[alike.member];
      auto add = [&](const LaneAccess &lanes) {
        SampleRequest sample = request(access, warp.member, lanes);
        figures.total += sample.counts * (warp.size * alike.size);
        if (costliest && sample.counts.requests &&
            (!*costliest || wastedBytes(target, sample.counts) >
                                wastedBytes(target, (*costliest)->counts)))
          *costliest = sample;
      };
      LaneAccess lanes = lanesOf(offsets, access, warp.member);
      if (access.shiftStepBytes)
        llvm::for_each(requestsAround(lanes), add);
      else
        add(lanes);
    }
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
