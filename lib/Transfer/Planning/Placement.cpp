//===- Placement.cpp - What the types promise about addresses -------------===//

#include "Placement.h"

#include "Runs.h"

using namespace tf;

namespace {

/// Past this many run-time offsets, vectors keep within the swizzle's atom.
constexpr int64_t kMaxShifts = 256;

} // namespace

Placement::Placement(const Target &target, const Geometry &geometry,
                     const Masks &masks, Role role)
    : geometry(geometry), masks(masks), role(role),
      table(geometry, role, nominalBinding(*geometry.memory[role])) {
  const Swizzle &swizzle = map().swizzle;
  int64_t shiftStep = runTimeShiftAlignment(
      map(), geometry.steps ? geometry.steps->block : StepList());
  int64_t widest = map().elementsIn(widestBytesIn(target, map().space));
  ceiling = std::min(map().baseAlignment, shiftStep);
  probesSwizzle =
      swizzle.atom() < widest && swizzle.period() / shiftStep <= kMaxShifts;
  if (probesSwizzle)
    for (int64_t shift = shiftStep; shift < swizzle.period();
         shift += shiftStep)
      shifts.push_back(shift);
  else
    ceiling = std::min(ceiling, swizzle.atom());

  uniform = geometry.steps && !probesSwizzle;
  if (!uniform) {
    bool isLinear = table.isLinear() && shifts.size() == 1 &&
                    !map().hasRunTimeStride() && masks.allSets().size() <= 2;
    for (int thread = 1; isLinear && thread < geometry.threads; thread *= 2)
      threadBits |= threadTerms.emplace_back(probe(thread, 0, 0) ^ sortKey(0));
    return;
  }
  llvm::SmallVector<int64_t> zeros(map().leafCount);
  auto tabulate = [&](const StepList &list) {
    Terms terms;
    terms.fixed = Geometry::tabulate(list, [&](const Step &step) {
      return map().offsetOf<int64_t>(step.delta, zeros);
    });
    terms.runTime.resize(terms.fixed.size());
    for (const Digit &digit : map().digits) {
      if (digit.stride.isStatic())
        continue;
      std::vector<int64_t> own =
          Geometry::tabulate(list, [&](const Step &step) {
            return digit.of(step.delta[digit.mode]) * digit.stride.factor();
          });
      for (auto [all, term] : llvm::zip(terms.runTime, own))
        all |= term;
    }
    return terms;
  };
  ofThread = tabulate(geometry.steps->thread);
  ofValue = tabulate(geometry.steps->value);
  allThreadsAlignment = threadAlignment(~LaneMask{0});
}

int64_t Placement::threadAlignment(LaneMask lanes) const {
  int64_t bits = 0;
  for (uint64_t thread = 0; thread < uint64_t(geometry.threads); ++thread)
    if (lanes >> thread % kWarpLanes & 1)
      bits |= ofThread.fixed[thread] | ofThread.runTime[thread];
  return powerOfTwoIn(bits);
}

bool Placement::isAtInAllThreads(int first, int second,
                                 int64_t distance) const {
  // Flipping a bit in which two offsets differ changes their distance.
  if (isLinearFor(first) && isLinearFor(second))
    return !((sortKey(first) ^ sortKey(second)) & threadBits);
  const ThreadSet &one = masks[masks.movers(role, first)],
                  &other = masks[masks.movers(role, second)];
  for (int64_t thread = 0; thread < geometry.threads; ++thread)
    if (contains(one, thread) && contains(other, thread))
      for (int64_t shift : shifts)
        if (probe(thread, second, shift) - probe(thread, first, shift) !=
            distance)
          return false;
  return true;
}

int64_t Placement::alignment(int value, LaneMask lanes) const {
  if (uniform)
    return std::min({ceiling,
                     ~lanes ? threadAlignment(lanes) : allThreadsAlignment,
                     powerOfTwoIn((map().offset + ofValue.fixed[value]) |
                                  ofValue.runTime[value])});
  int64_t bits = ceiling;
  if (isLinearFor(value)) {
    for (auto [bit, term] : llvm::enumerate(threadTerms))
      bits |= lanes >> (1 << bit) % kWarpLanes & 1 ? term : 0;
    return powerOfTwoIn(bits | sortKey(value));
  }
  bool hasRunTimeStride = map().hasRunTimeStride();
  const ThreadSet &movers = masks[masks.movers(role, value)];
  for (int64_t thread = 0; thread < geometry.threads && !(bits & 1); ++thread) {
    if (!contains(movers, thread) || !(lanes >> thread % kWarpLanes & 1))
      continue;
    if (hasRunTimeStride)
      bits |= map().alignmentOf(geometry.coordinatesOf(thread, value),
                                map().offset);
    for (int64_t shift : shifts)
      bits |= probe(thread, value, shift);
  }
  return powerOfTwoIn(bits);
}

bool Placement::lanesFollow(int value, llvm::function_ref<int(int)> leaderOf,
                            llvm::function_ref<int64_t(int)> distanceOf) const {
  for (int64_t first = 0; first < geometry.threads; first += kWarpLanes)
    for (int lane = 0; lane < kWarpLanes; ++lane)
      for (int64_t shift : shifts)
        if (probe(first + lane, value, shift) -
                probe(first + leaderOf(lane), value, shift) !=
            distanceOf(lane))
          return false;
  return true;
}
