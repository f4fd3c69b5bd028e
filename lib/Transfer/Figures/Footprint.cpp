//===- Footprint.cpp - Where a whole tile lies in two memories ------------===//

#include "Footprint.h"

#include "Atoms/VectorAtom.h"
#include "PlanFigures.h"

using namespace tf;

namespace {

using Parts = llvm::SmallVector<CommonMode, 6>;

ByRole<int64_t> offsetsAt(const TileMaps &maps, const ByRole<Binding> &bindings,
                          const CommonMode &part, int64_t digit) {
  ByRole<int64_t> offsets;
  for (Role role : kRoles)
    offsets[role] =
        maps.offsetAt(role, bindings[role], part.mode, digit * part.step);
  return offsets;
}

TileWalk walkOf(const TileMaps &maps, const ByRole<Binding> &bindings,
                const Parts &parts) {
  llvm::SmallVector<TileWalk::Mode, 4> modes;
  for (const CommonMode &part : parts) {
    modes.push_back({part.extent, offsetsAt(maps, bindings, part, 1)});
    for (int64_t digit = 0; !part.even && digit < part.extent; ++digit)
      modes.back().uneven.push_back(offsetsAt(maps, bindings, part, digit));
  }
  auto sideOf = [&](Role role) {
    return TileWalk::Addressing{maps.memory[role]->swizzle, bindings[role].base,
                                bindings[role].offset};
  };
  return {std::move(modes),
          {sideOf(Role::Source), sideOf(Role::Destination)},
          maps.memory.source->space == Space::Global ? Role::Source
                                                     : Role::Destination};
}

bool isWalkable(const Parts &parts) {
  return llvm::product_of(llvm::map_range(
             parts, std::mem_fn(&CommonMode::extent))) <= kMaxBlockElements;
}

/// The footprint as copies of a part, where that is sound and spares work.
std::optional<Footprint> reduce(const Target &target, const TileMaps &maps,
                                const ByRole<Binding> &bindings) {
  Parts parts = maps.modes;
  if (!llvm::all_of(parts, std::mem_fn(&CommonMode::even)) ||
      !walkOf(maps, bindings, parts).isOneToOne(Role::Source))
    return std::nullopt;
  int64_t copies = 1;
  for (CommonMode &part : parts) {
    int64_t repeatsAfter = 1;
    ByRole<int64_t> strides = offsetsAt(maps, bindings, part, 1);
    for (Role role : kRoles) {
      const MemoryMap &map = *maps.memory[role];
      int bytes = maps.sensitivity(target, role).stridePeriod;
      int64_t period = std::max(map.elementsIn(bytes), map.swizzle.period());
      repeatsAfter =
          std::max(repeatsAfter, period / powerOfTwoIn(strides[role]));
    }
    if (part.extent % repeatsAfter == 0) {
      copies *= part.extent / repeatsAfter;
      part.extent = repeatsAfter;
    }
  }
  if (copies == 1 || !isWalkable(parts))
    return std::nullopt;
  TileWalk walk = walkOf(maps, bindings, parts);
  for (Role role : kRoles)
    for (auto [begin, end] : walk.rangesOf(role))
      if ((begin | end) % maps.memory[role]->elementsIn(target.sectorBytes))
        return std::nullopt;
  return Footprint{std::move(walk), copies};
}

} // namespace

TileMaps::TileMaps(const Transfer &transfer, Via via)
    : shape(transfer.shape), via(via),
      isPinned(via != Via::Auto && via == transfer.via) {
  for (Role role : kRoles)
    memory[role].emplace(transfer.operand(role),
                         transfer.operand(role).layout.layout);
  for (auto [mode, extent] : llvm::enumerate(shape)) {
    llvm::SmallVector<int64_t> steps{1, extent};
    for (Role role : kRoles)
      for (const Digit &digit : memory[role]->digits)
        if (digit.mode == int(mode))
          steps.push_back(digit.step);
    llvm::sort(steps);
    steps.erase(llvm::unique(steps), steps.end());
    auto pairs = llvm::zip(steps, llvm::drop_begin(steps));
    if (llvm::any_of(pairs, [](auto pair) {
          return std::get<1>(pair) % std::get<0>(pair);
        })) {
      modes.push_back({int(mode), 1, extent, false});
      continue;
    }
    for (auto [step, next] : pairs)
      modes.push_back({int(mode), step, next / step, true});
  }
}

Sensitivity TileMaps::sensitivity(const Target &target, Role role) const {
  const VectorAtom &atom = vectorAtomOf(via);
  Sensitivity own = atom.sensitivity(target, Role::Source, memory[role]->space);
  // With no pin, the destination is bounded as a plain store.
  if (!isPinned)
    return own;
  Sensitivity other =
      atom.sensitivity(target, Role::Destination, memory[role]->space);
  return {std::max(own.shiftPeriod, other.shiftPeriod),
          std::max(own.stridePeriod, other.stridePeriod),
          std::max(own.unit, other.unit)};
}

int64_t TileMaps::offsetAt(Role role, const Binding &binding, int mode,
                           int64_t coordinate) const {
  Coordinates<int64_t> coordinates(shape.size());
  coordinates[mode] = coordinate;
  return binding.layoutOffset(*memory[role], coordinates);
}

std::optional<Footprint> Footprint::of(const Target &target,
                                       const TileMaps &maps,
                                       const ByRole<Binding> &bindings,
                                       llvm::ArrayRef<int64_t> extents) {
  Parts parts = maps.modes;
  if (extents == llvm::ArrayRef(maps.shape)) {
    if (std::optional<Footprint> reduced = reduce(target, maps, bindings))
      return reduced;
  }
  for (auto [mode, extent] : llvm::enumerate(extents)) {
    if (extent == maps.shape[mode])
      continue;
    auto inMode = [mode](const CommonMode &part) {
      return part.mode == int(mode);
    };
    bool even = llvm::count_if(parts, inMode) == 1 &&
                llvm::find_if(parts, inMode)->even;
    llvm::erase_if(parts, inMode);
    parts.push_back({int(mode), 1, extent, even});
  }
  if (!isWalkable(parts))
    return std::nullopt;
  return Footprint{walkOf(maps, bindings, parts)};
}

TileBindings TileBindings::of(const Target &target, const TileMaps &maps) {
  int64_t limit = std::max<int64_t>(
      1, kBindingWork / 32 /
             std::min(kMaxBlockElements, llvm::product_of(maps.shape)));
  ByRole<BindingSet> sets;
  TileBindings result;
  for (Role role : kRoles) {
    const MemoryMap &map = *maps.memory[role];
    Sensitivity sensitivity = maps.sensitivity(target, role);
    // With no split, the base also decides where vectors can start.
    sensitivity.shiftPeriod =
        std::max<int>(sensitivity.shiftPeriod, target.widestSharedBytes);
    sensitivity.unit = sensitivity.shiftPeriod;
    sets[role] = enumerateBindings(map, role, {}, sensitivity, limit);
    limit = std::max<int64_t>(1, limit / sets[role].bindings.size());
    result.coversBest &= sets[role].coversBest;
    result.coversWorst &= sets[role].coversWorst;
  }
  for (const Binding &source : sets.source.bindings)
    for (const Binding &destination : sets.destination.bindings)
      result.pairs.push_back({source, destination});
  return result;
}
