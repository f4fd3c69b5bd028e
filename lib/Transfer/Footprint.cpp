//===- Footprint.cpp - Where a whole tile lies in two memories ------------===//

#include "Footprint.h"

#include "PlanFigures.h"
#include "SortByKey.h"

#include <bit>
#include <numeric>

using namespace tf;

namespace {

/// What each digit of one mode adds to the two layout offsets.
using ModeOffsets = llvm::SmallVector<ByRole<int64_t>, 8>;

class Walker {
public:
  Walker(const TileMaps &maps, const ByRole<Binding> &bindings)
      : maps(maps), bindings(bindings) {}

  ByRole<int64_t> offsetsAt(const CommonMode &part, int64_t digit) const {
    ByRole<int64_t> offsets;
    for (Role role : kRoles)
      offsets[role] =
          maps.offsetAt(role, bindings[role], part.mode, digit * part.step);
    return offsets;
  }

  std::optional<std::vector<Span>>
  walk(llvm::SmallVector<CommonMode, 6> parts) {
    int64_t elements = 1;
    for (const CommonMode &part : parts)
      elements *= part.extent;
    if (elements > kMaxBlockElements)
      return std::nullopt;
    llvm::erase_if(parts,
                   [](const CommonMode &part) { return part.extent == 1; });
    llvm::sort(parts, [&](const CommonMode &left, const CommonMode &right) {
      return std::abs(offsetsAt(left, 1).destination) <
             std::abs(offsetsAt(right, 1).destination);
    });
    run = 1;
    tables.clear();
    spans.clear();
    for (const CommonMode &part : parts) {
      if (part.even && offsetsAt(part, 1) == ByRole<int64_t>{run, run}) {
        run *= part.extent;
        continue;
      }
      ModeOffsets &table = tables.emplace_back();
      for (int64_t digit = 0; digit < part.extent; ++digit)
        table.push_back(offsetsAt(part, digit));
    }
    spans.reserve(elements / run);
    visit(tables.size(), {});
    joinSpans();
    return std::move(spans);
  }

private:
  void visit(size_t level, ByRole<int64_t> at) {
    if (!level)
      return addRun(at);
    for (auto [source, destination] : tables[level - 1])
      visit(level - 1, {at.source + source, at.destination + destination});
  }

  /// A swizzle breaks a run at the ends of its atoms.
  void addRun(ByRole<int64_t> at) {
    for (int64_t done = 0; done < run;) {
      Span span{{}, run - done};
      for (Role role : kRoles) {
        const MemoryMap &map = *maps.memory[role];
        span.start[role] = bindings[role].place(map, at[role] + done);
        if (!map.swizzle.isIdentity())
          span.length = std::min(
              span.length,
              atoms[role] - ((bindings[role].offset + at[role] + done) &
                             (atoms[role] - 1)));
      }
      spans.push_back(span);
      done += span.length;
    }
  }

  void joinSpans() {
    sortByKey(spans, [](const Span &span) { return span.start.destination; });
    size_t last = 0;
    for (const Span &next : llvm::drop_begin(spans)) {
      Span &joined = spans[last];
      if (llvm::all_of(kRoles, [&](Role role) {
            return joined.start[role] + joined.length == next.start[role];
          }))
        joined.length += next.length;
      else
        spans[++last] = next;
    }
    spans.resize(last + 1);
  }

  const TileMaps &maps;
  const ByRole<Binding> &bindings;
  ByRole<int64_t> atoms{maps.memory.source->swizzle.atom(),
                        maps.memory.destination->swizzle.atom()};
  int64_t run = 1;
  llvm::SmallVector<ModeOffsets, 4> tables;
  std::vector<Span> spans;
};

/// Whether the spans fill aligned units on one side, each element once.
bool fillsUnits(llvm::ArrayRef<Span> spans, Role role, int64_t unit) {
  llvm::SmallVector<std::pair<int64_t, int64_t>, 64> ranges;
  for (const Span &span : spans)
    ranges.emplace_back(span.start[role], span.start[role] + span.length);
  sortByKey(ranges, [](auto range) { return range.first; });
  int64_t edges = ranges.front().first | ranges.back().second;
  for (auto [low, high] : llvm::zip(ranges, llvm::drop_begin(ranges)))
    if (low.second != high.first)
      edges |= low.second | high.first;
  return !(edges & (unit - 1));
}

/// Whether each even mode of the source reaches past all finer ones.
bool sourceNests(const TileMaps &maps, const Walker &walker) {
  llvm::SmallVector<std::pair<int64_t, int64_t>> digits;
  for (const CommonMode &part : maps.modes) {
    if (!part.even)
      return false;
    digits.emplace_back(std::abs(walker.offsetsAt(part, 1).source),
                        part.extent);
  }
  llvm::sort(digits);
  int64_t reach = 0;
  for (auto [stride, extent] : digits) {
    if (stride <= reach)
      return false;
    reach += stride * (extent - 1);
  }
  return maps.memory.source->swizzle.isBijective();
}

/// The footprint as copies of a part, where that is sound and spares work.
std::optional<Footprint> reduce(const Target &target, const TileMaps &maps,
                                Walker &walker) {
  if (!sourceNests(maps, walker))
    return std::nullopt;
  Footprint footprint;
  llvm::SmallVector<CommonMode, 6> parts = maps.modes;
  for (CommonMode &part : parts) {
    int64_t repeatsAfter = 1;
    ByRole<int64_t> strides = walker.offsetsAt(part, 1);
    for (Role role : kRoles) {
      const MemoryMap &map = *maps.memory[role];
      int bytes =
          Sensitivity::of(target, map.space, maps.bypassesL1).stridePeriod;
      int64_t period = std::max(map.elementsIn(bytes), map.swizzle.period());
      repeatsAfter =
          std::max(repeatsAfter, period / powerOfTwoIn(strides[role]));
    }
    if (part.extent % repeatsAfter == 0) {
      footprint.copies *= part.extent / repeatsAfter;
      part.extent = repeatsAfter;
    }
  }
  if (footprint.copies == 1)
    return std::nullopt;
  std::optional<std::vector<Span>> spans = walker.walk(parts);
  if (!spans)
    return std::nullopt;
  for (Role role : kRoles)
    if (!fillsUnits(*spans, role,
                    maps.memory[role]->elementsIn(target.sectorBytes)))
      return std::nullopt;
  footprint.spans = std::move(*spans);
  return footprint;
}

} // namespace

TileMaps::TileMaps(const Transfer &transfer, bool bypassesL1)
    : shape(transfer.shape), bypassesL1(bypassesL1) {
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
  Walker walker(maps, bindings);
  llvm::SmallVector<CommonMode, 6> parts = maps.modes;
  if (extents == llvm::ArrayRef(maps.shape)) {
    if (std::optional<Footprint> reduced = reduce(target, maps, walker))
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
  std::optional<std::vector<Span>> spans = walker.walk(parts);
  if (!spans)
    return std::nullopt;
  return Footprint{std::move(*spans)};
}

void Footprint::forEachVector(
    llvm::ArrayRef<Role> aligned, int64_t widest,
    llvm::function_ref<void(const Span &)> visit) const {
  for (Span rest : spans) {
    while (rest.length) {
      int64_t size = std::bit_floor(uint64_t(std::min(widest, rest.length)));
      for (Role role : aligned)
        size = std::min(size, powerOfTwoIn(rest.start[role]));
      visit({rest.start, size});
      rest = {{rest.start.source + size, rest.start.destination + size},
              rest.length - size};
    }
  }
}

TileBindings TileBindings::of(const Target &target, const TileMaps &maps) {
  int64_t limit = std::max<int64_t>(
      1, kBindingWork / 32 /
             std::min(kMaxBlockElements, llvm::product_of(maps.shape)));
  ByRole<BindingSet> sets;
  TileBindings result;
  for (Role role : kRoles) {
    const MemoryMap &map = *maps.memory[role];
    Sensitivity sensitivity =
        Sensitivity::of(target, map.space, maps.bypassesL1);
    // With no split, the base also decides where vectors can start.
    sensitivity.shiftPeriod =
        std::max<int>(sensitivity.shiftPeriod, target.widestSharedBytes);
    sensitivity.unit = sensitivity.shiftPeriod;
    sets[role] = enumerateBindings(map, {}, sensitivity, limit);
    limit = std::max<int64_t>(1, limit / sets[role].bindings.size());
    result.coversBest &= sets[role].coversBest;
    result.coversWorst &= sets[role].coversWorst;
  }
  for (const Binding &source : sets.source.bindings)
    for (const Binding &destination : sets.destination.bindings)
      result.pairs.push_back({source, destination});
  return result;
}
