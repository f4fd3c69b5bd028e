//===- Addresses.cpp - Where a path's accesses go, as IR ------------------===//

#include "Addresses.h"

using namespace mlir;
using namespace tf;

/// Whether every offset from the base, overhang included, fits in 31 bits.
static bool fitsInWord(const MemoryMap &map, const Geometry &geometry) {
  if (map.space == Space::Shared)
    return true;
  if (map.hasRunTimeStride() || map.offsetDivisor)
    return false;
  double reach = std::abs(double(map.offset)) + double(map.swizzle.period());
  for (const Digit &digit : map.digits) {
    int64_t padded = geometry.tiler[digit.mode] * geometry.repeats[digit.mode];
    reach +=
        std::abs(double(digit.stride.factor())) *
        double(digit.outermost ? (padded - 1) / digit.step : digit.extent - 1);
  }
  return reach < INT32_MAX;
}

SmallVector<Integer> tf::stridesByLeaf(const Layout &layout,
                                       const LoweredTile &tile) {
  // A copy's tile has no run-time extents, so its entries are all strides.
  SmallVector<Integer> strides;
  const Integer *next = tile.entries.begin();
  for (const Leaf &leaf : layout.leaves())
    strides.push_back(leaf.stride.isStatic() ? leaf.stride.factor() : *next++);
  return strides;
}

Addresses::Addresses(Emitter &emitter, const Path &path, Role role,
                     const LoweredTile &tile, const Layout &layout,
                     Integer thread, Integer block)
    : emitter(emitter), geometry(path.geometry), side(path.sides[role]),
      map(*geometry.memory[role]), base(tile.base),
      strides(stridesByLeaf(layout, tile)), rowOffsets(tile.rowOffsets),
      bits(fitsInWord(map, geometry) ? 32 : 64), thread(thread.resized(bits)) {
  for (Integer &stride : strides)
    stride = stride.resized(bits);
  origin = tile.offsetTerm.resized(bits);
  if (geometry.steps)
    origin = origin + sumSteps(geometry.steps->block, block.resized(bits));
}

Integer Addresses::sumSteps(ArrayRef<Step> steps, Integer number) const {
  return Geometry::sumSteps(steps, number, [&](const Step &step) {
    return map.offsetOf<Integer>(llvm::to_vector_of<Integer>(step.delta),
                                 strides);
  });
}

Addresses::Offset Addresses::offsetOf(Integer of, int value) {
  Integer row = rowOffsets.empty() ? 0 : rowOffsets[value];
  if (!geometry.steps)
    return {
        origin + row +
            map.offsetOf<Integer>(geometry.coordinatesOf(of, value), strides),
        map.offset};
  auto [entry, isNew] = threadOffsets.try_emplace(of.value());
  if (isNew)
    entry->second = origin + sumSteps(geometry.steps->thread, of);
  return {entry->second + row,
          sumSteps(geometry.steps->value, value) + map.offset};
}

Addresses::Offset Addresses::swizzled(Offset offset) {
  if (map.swizzle.isIdentity())
    return offset;
  // Whole periods pass through a swizzle, and so can be immediates. The rest
  // must be added before it, never after.
  int64_t uniform = *offset.uniform.constant();
  int64_t within = uniform & (map.swizzle.period() - 1);
  auto [entry, isNew] =
      swizzledOffsets.try_emplace({offset.varying.value(), within});
  if (isNew)
    entry->second = applySwizzle(map.swizzle, offset.varying + within);
  return {entry->second, uniform - within};
}

Value Addresses::pointerFor(const Access &access) {
  return pointerAt(offsetOf(thread, side.order[access.values.begin]));
}

Value Addresses::pointerAt(Offset offset) {
  auto [varying, uniform] = swizzled(offset);
  if (map.elementBits < 8 || !varying.value())
    return advance(emitter, base, varying + uniform, map.elementBits);
  Value &pointer = threadPointers[varying.value()];
  if (!pointer)
    pointer = advanceThread(emitter, base, varying, map.elementBits);
  return advance(emitter, pointer, uniform, map.elementBits);
}

Integer Addresses::shiftWithinByte(const Access &access) {
  auto [varying, uniform] =
      swizzled(offsetOf(thread, side.order[access.values.begin]));
  return ((varying + uniform) & 1).resized(32) * map.elementBits;
}
