//===- Count.cpp - From a path to requests, and their cost ----------------===//

#include "Count.h"

#include "llvm/ADT/DenseMap.h"

using namespace tf;

SideCounter::SideCounter(const CountedSide &side)
    : side(side), target(side.target), path(side.path),
      atom(vectorAtomOf(path.via)),
      offsets(path.geometry, side.role, nominalBinding(side.map())) {
  Role role = side.role;
  auto periodOf = [&](Role which) {
    const MemoryMap &map = *path.geometry.memory[which];
    return std::max(map.elementsIn(sensitivityOf(which).shiftPeriod),
                    map.swizzle.period());
  };
  period = periodOf(role);
  if (atom.dependsOnOtherSide(role)) {
    other.emplace(path.geometry, otherRole(role),
                  nominalBinding(*path.geometry.memory[otherRole(role)]));
    otherPeriod = periodOf(otherRole(role));
  }
  classify();
}

void SideCounter::classify() {
  warps = warpClasses();
  accesses = accessClasses();
}

Sensitivity SideCounter::sensitivityOf(Role operand) const {
  return atom.sensitivity(target, side.role,
                          path.geometry.memory[operand]->space);
}

/// XORing one term into every lane's address only renames the banks.
bool SideCounter::isAlikeThroughout() const {
  return side.map().space == Space::Shared && !other && offsets.isLinear();
}

int64_t SideCounter::work() const {
  const Geometry &geometry = path.geometry;
  if (!geometry.steps)
    return geometry.threads * geometry.values;
  return geometry.values +
         geometry.threads *
             std::min<int64_t>(side.plan().accesses.size(), period);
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

llvm::SmallVector<SideCounter::Class> SideCounter::accessClasses() const {
  llvm::SmallVector<Class> classes;
  llvm::SmallDenseMap<std::tuple<int64_t, int64_t, int, int, SetId>, int, 16>
      known;
  int64_t residues = isAlikeThroughout() ? 0 : period - 1;
  for (auto [index, access] : llvm::enumerate(side.plan().accesses)) {
    if (access.wider.size)
      continue;
    if (std::optional<int> form = atom.formOf(side, access);
        form && path.geometry.steps) {
      int value = side.plan().order[access.values.begin];
      std::tuple key(offsets.layoutOffset(0, value) & residues,
                     other ? other->layoutOffset(0, value) & (otherPeriod - 1)
                           : 0,
                     access.widthBytes, *form, access.threads);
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

void SideCounter::forEachRequest(
    const Access &access, int64_t warp,
    llvm::function_ref<void(SampleRequest)> visit) const {
  atom.forEachRequest({side, access, warp, offsets, other ? &*other : nullptr},
                      visit);
}

SampleRequest SideCounter::request(const Access &access, int64_t warp) const {
  SampleRequest last;
  forEachRequest(access, warp, [&](const SampleRequest &each) { last = each; });
  return last;
}

SideFigures SideCounter::count(std::optional<SampleRequest> *costliest) const {
  SideFigures figures{.widthBytes = side.plan().widthBytes(),
                      .bypassesL1 =
                          side.role == Role::Source && atom.traits.bypassesL1};
  for (const Class &warp : warps) {
    Counts total;
    std::optional<SampleRequest> own;
    for (const Class &alike : accesses) {
      const Access &access = side.plan().accesses[alike.member];
      forEachRequest(access, warp.member, [&](SampleRequest sample) {
        total += sample.counts * alike.size;
        sample.counts.idealSectors =
            sample.counts.usefulBytes / target.sectorBytes;
        if (costliest && sample.counts.requests)
          keepCostlier(target, own, sample);
      });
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
    keepCostlier(target, *costliest, *own);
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
