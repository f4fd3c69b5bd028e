//===- Bindings.cpp - Numbers for what is known only at run time ----------===//

#include "Bindings.h"

#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace tf;

namespace {

/// In elements: more than any line or wavefront, and a multiple of them.
constexpr int64_t kFar = 1024;

/// Lays each run-time stride beyond all that comes before it. Fails if offsets
/// would leave their limit, with room for an overhanging tiler.
bool spreadStrides(const MemoryMap &map, Binding &binding) {
  if (!map.hasRunTimeStride())
    return true;
  binding.strides.resize(map.leafCount);
  int64_t span = kFar;
  for (const Digit &digit : map.digits)
    if (digit.stride.isStatic())
      span += (digit.extent - 1) * std::abs(digit.stride.factor());
  for (const Digit &digit : map.digits) {
    if (digit.stride.isStatic())
      continue;
    int64_t unit = std::lcm(digit.stride.factor(), kFar);
    int64_t stride = binding.strides[digit.leaf] = llvm::alignTo(span, unit);
    // One more unit leaves room for any residue.
    if (llvm::MulOverflow(stride + unit, digit.extent, span) ||
        span > 64 * kMaxOffset)
      return false;
  }
  return true;
}

/// Whether every dense run starts a unit, so that no two can share one.
bool runsStartUnits(const MemoryMap &map, int64_t shiftAlignment,
                    int64_t unit) {
  int64_t run = map.denseRun();
  auto keepsUnits = [&](const Digit &digit) {
    int64_t stride = digit.stride.factor();
    bool inRun = digit.stride.isStatic() && stride > 0 && stride < run;
    return inRun || stride % unit == 0;
  };
  return shiftAlignment >= unit && map.offset % unit == 0 &&
         llvm::all_of(map.digits, keepsUnits);
}

/// The run-time digit, if the layout is nothing but dense rows along it.
const Digit *onlyPitch(const MemoryMap &map) {
  const Digit *pitch = nullptr;
  int64_t staticElements = 1;
  for (const Digit &digit : map.digits) {
    if (digit.stride.isStatic())
      staticElements *= digit.stride.factor() ? digit.extent : 1;
    else if (std::exchange(pitch, &digit))
      return nullptr;
  }
  return staticElements == map.denseRun() ? pitch : nullptr;
}

/// The pitches at which one row's end can share a unit with the next row.
llvm::SmallVector<int64_t> nearPitches(int64_t run, int64_t divisor,
                                       int64_t unit) {
  llvm::SmallVector<int64_t> pitches;
  for (int64_t pitch = llvm::alignTo(run, divisor); pitch < run + unit;
       pitch += divisor)
    pitches.append({pitch, -pitch});
  return pitches;
}

/// The bits of all sums of an entry from each table, if adding them is XORing,
/// and so is adding up the bits of a thread.
std::optional<int64_t> disjointBits(llvm::ArrayRef<int64_t> byThread,
                                    llvm::ArrayRef<int64_t> byValue) {
  if (!llvm::isPowerOf2_64(byThread.size()))
    return std::nullopt;
  int64_t bits = 0;
  for (int64_t term : byValue)
    bits |= term;
  for (size_t bit = 1; bit < byThread.size(); bit *= 2) {
    if (bits & byThread[bit])
      return std::nullopt;
    bits |= byThread[bit];
  }
  return bits < 0 ? std::nullopt : std::optional(bits);
}

} // namespace

Binding tf::nominalBinding(const MemoryMap &map) {
  Binding binding{.offset = map.offset};
  spreadStrides(map, binding);
  return binding;
}

bool tf::hasNominalBinding(const MemoryMap &map) {
  Binding binding;
  return spreadStrides(map, binding);
}

int64_t tf::runTimeShiftAlignment(const MemoryMap &map,
                                  llvm::ArrayRef<Step> blockSteps) {
  int64_t alignment = powerOfTwoIn(map.offsetDivisor);
  for (const Step &step : blockSteps)
    alignment = std::min(alignment, map.alignmentOf(step.delta));
  return alignment;
}

bool tf::nest(StridesAndExtents digits) {
  for (int64_t &stride : llvm::make_first_range(digits))
    stride = std::abs(stride);
  std::ranges::sort(digits);
  int64_t reach = 0;
  for (auto [stride, extent] : digits) {
    if (stride <= reach)
      return false;
    reach += stride * (extent - 1);
  }
  return true;
}

BindingSet tf::enumerateBindings(const MemoryMap &map, Role role,
                                 llvm::ArrayRef<Step> blockSteps,
                                 Sensitivity sensitivity, int64_t limit) {
  int64_t shiftPeriod = map.elementsIn(sensitivity.shiftPeriod);
  int64_t offsetStep = runTimeShiftAlignment(map, blockSteps);
  int64_t baseStep = map.baseAlignment;
  // Without a swizzle, the offset is only more of the base.
  CaseProduct cases{{Cases()}};
  if (map.swizzle.isIdentity())
    baseStep = std::min(baseStep, offsetStep);
  else
    cases.unknowns[0] = Cases::residues(
        offsetStep, std::max(shiftPeriod, map.swizzle.period()));
  cases.unknowns.push_back(Cases::residues(baseStep, shiftPeriod));
  size_t shifts = cases.size();
  int64_t stridePeriod = map.elementsIn(sensitivity.stridePeriod);
  llvm::SmallVector<size_t, 4> leaves;
  for (const Digit &digit : map.digits) {
    if (digit.stride.isStatic())
      continue;
    leaves.push_back(digit.leaf);
    cases.unknowns.push_back(
        Cases::residues(digit.stride.factor(), stridePeriod));
  }

  int64_t unit = map.elementsIn(sensitivity.unit);
  // Evenly spaced rows stand for picked ones only where all are placed alike.
  bool picked = map.hasPickedRows && map.hasRunTimeStride();
  bool covers = cases.fits(limit) &&
                !(picked && map.offsetDivisor % std::max(unit, stridePeriod));
  if (!covers)
    cases.unknowns.assign(cases.unknowns.size(), Cases());
  BindingSet set{{}, covers, covers};
  std::vector<Binding> &all = set.bindings;
  Binding nominal = nominalBinding(map);
  cases.forEach([&](llvm::ArrayRef<int64_t> values) {
    Binding &binding = all.emplace_back(nominal);
    binding.offset += values[0];
    binding.base = values[1];
    for (auto [leaf, added] : llvm::zip(leaves, values.drop_front(2)))
      binding.strides[leaf] += added;
  });
  if (picked) {
    // Every index of a source may pick one row. Those of a destination differ.
    if (role == Role::Source)
      for (size_t i = 0, count = all.size(); i < count; ++i)
        all.emplace_back(Binding(all[i])).strides[0] = 0;
    set.coversBest &= runsStartUnits(map, baseStep, unit);
  }
  if (picked || !set.coversWorst)
    return set;
  if (!map.hasRunTimeStride() || runsStartUnits(map, baseStep, unit))
    return set;
  const Digit *pitch = onlyPitch(map);
  set.coversBest = pitch != nullptr;
  if (pitch)
    for (int64_t near :
         nearPitches(map.denseRun(), pitch->stride.factor(), unit))
      for (size_t i = 0; i < shifts; ++i)
        all.emplace_back(Binding(all[i])).strides[pitch->leaf] = near;
  return set;
}

OffsetTable::OffsetTable(const Geometry &geometry, Role role, Binding binding)
    : map(&*geometry.memory[role]), bound(std::move(binding)),
      threads(geometry.threads) {
  fill(geometry);
}

void OffsetTable::addressLanes(int64_t thread, int64_t value,
                               LaneAccess &lanes) const {
  // One stage at a time for all lanes, so that the loops are vectorized.
  std::array<int64_t, kWarpLanes> plain{};
  bool hasSteps = !byThread.empty();
  std::copy_n(hasSteps ? &byThread[thread] : &byValue[value * threads + thread],
              std::min<int64_t>(kWarpLanes, threads - thread), plain.begin());
  int64_t shift = bound.offset + (hasSteps ? byValue[value] : 0);
  for (int64_t &offset : plain)
    offset += shift;
  lanes.address = plain;
  for (auto [mask, by] : map->swizzle.terms())
    for (int lane = 0; lane < kWarpLanes; ++lane)
      lanes.address[lane] ^=
          uint64_t(plain[lane] & mask) >> std::max(-by, 0) << std::max(by, 0);
  int64_t base = bound.base;
  int up = int(llvm::Log2_32(map->elementBits));
  for (int64_t &address : lanes.address)
    address = (base + address) << up >> 3;
}

bool OffsetTable::rebind(const Geometry &geometry, const Binding &binding) {
  bool sameStrides = binding.strides == bound.strides;
  bool wasLinear = isLinear();
  bound = binding;
  if (!sameStrides)
    fill(geometry);
  return !sameStrides || wasLinear != isLinear();
}

void OffsetTable::fill(const Geometry &geometry) {
  if (geometry.steps) {
    auto termOf = [&](const Step &step) {
      return bound.layoutOffset(*map, step.delta);
    };
    byThread = Geometry::tabulate(geometry.steps->thread, termOf);
    byValue = Geometry::tabulate(geometry.steps->value, termOf);
    usedBits = disjointBits(byThread, byValue);
    return;
  }
  Coordinates<int64_t> coordinates(geometry.shape.size());
  byValue = geometry.tabulateElements([&](size_t mode, int64_t coordinate) {
    llvm::SaveAndRestore along(coordinates[mode], coordinate);
    return bound.layoutOffset(*map, coordinates);
  });
}
