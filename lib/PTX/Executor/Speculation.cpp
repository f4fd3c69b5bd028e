//===- Speculation.cpp - Where a warp goes on unknown data ----------------===//

#include "Speculation.h"

using namespace tf;
using namespace tf::ptx;

/// A guess inside this many others gets no region of its own. All that it
/// decides is unsure already, and a chain of n early exits would cost n * n.
constexpr size_t kMaxOpenRegions = 32;
/// Loops nested deeper make one trip on unknown data, as n would make 2^n.
constexpr int kMaxRepeatedDepth = 6;
/// How often a counter must move by one step before its course is believed. A
/// loop with other exits may well end by one of those.
constexpr int64_t kStepsWithOneExit = 2, kStepsWithOtherExits = 1 << 14;

/// Which target of the block leaves its loop, if only one does.
static std::optional<size_t> exitSideOf(const Program &program,
                                        uint32_t block) {
  int latch = program.blocks[block].latch;
  auto [first, second] = program.terminator(block).targets;
  if (latch < 0 || (int(first) > latch) == (int(second) > latch))
    return std::nullopt;
  return first < second;
}

const BranchRegion *Speculation::enter(BranchRegions &regions, uint32_t block,
                                       LaneMask lanes) {
  OpenRegion *guess = llvm::find_if(open, [&](const OpenRegion &each) {
    return each.region->branch == block;
  });
  if (guess == open.end()) {
    while (!open.empty() && !open.back().region->contains(block))
      open.pop_back();
    if (open.size() < kMaxOpenRegions)
      open.push_back({&regions.regionOf(block), 0});
    guess = &open.back();
  }
  bool isNews = lanes & ~guess->lanes;
  guess->lanes |= lanes;
  return isNews ? guess->region : nullptr;
}

std::array<bool, 2> Speculation::chooseSides(const LoopNest &loops,
                                             uint32_t block) {
  std::optional<size_t> exit = exitSideOf(loops.program, block);
  if (!exit ||
      loops[loops.program.blocks[block].header].depth > kMaxRepeatedDepth)
    return {true, true};
  bool leaves = passedExits.erase(block);
  if (!leaves)
    passedExits.insert(block);
  return {leaves == (*exit == 0), leaves == (*exit == 1)};
}

void Speculation::follow(const LoopNest &loops, uint32_t from, uint32_t to,
                         LaneMask lanes) {
  for (int entered : loops.loopsLeft(/*from=*/to, /*to=*/from))
    if (auto left = departed.find(entered); left != departed.end())
      left->second &= ~lanes;
}

/// The comparison that gives the block's branch its condition, if its operands
/// still hold at the end of the block.
static const Op *findExitTest(const Program &program, uint32_t block) {
  llvm::ArrayRef<Op> ops = program.opsOf(block);
  Reg condition = ops.back().guard;
  llvm::SmallVector<Reg> overwritten;
  for (const Op &op : llvm::reverse(ops)) {
    llvm::append_range(overwritten, op.results);
    if (!llvm::is_contained(op.results, condition))
      continue;
    bool compares = op.kind == Op::Compute && op.algebra == Algebra::None &&
                    op.sources.size() == 2 && op.mode.type.bits > 1;
    bool holds = llvm::none_of(op.sources, [&](Reg source) {
      return llvm::is_contained(overwritten, source);
    });
    return compares && holds ? &op : nullptr;
  }
  return nullptr;
}

/// On a path that no data takes, a counter can start past its bound and would
/// end only by wrapping around.
bool Speculation::runsAway(const LoopNest &loops, uint32_t block,
                           const Registers &registers, int lane,
                           int64_t instructionLimit) {
  const Op *test = findExitTest(loops.program, block);
  if (!test)
    return false;
  uint64_t mask = test->mode.mask;
  uint64_t value = registers.values[test->sources[0]][lane] -
                   registers.values[test->sources[1]][lane];
  Gap &gap = gaps[block];
  uint64_t step = (value - gap.value) & mask;
  gap = {value, step, step == gap.step ? gap.equalSteps + 1 : 1};
  const BasicBlock &where = loops.program.blocks[block];
  if (!step ||
      gap.equalSteps < (loops[where.header].exits == 1 ? kStepsWithOneExit
                                                       : kStepsWithOtherExits))
    return false;
  uint64_t trips = step > mask / 2 ? (value & mask) / (-step & mask)
                                   : (-value & mask) / step;
  return trips > uint64_t(instructionLimit / where.instructions);
}

void Speculation::limitLoops(const LoopNest &loops, uint32_t block,
                             const Registers &registers,
                             int64_t instructionLimit,
                             std::array<LaneMask, 2> &lanes) {
  const Program &program = loops.program;
  const Op &branch = program.terminator(block);
  if (std::optional<size_t> exit = exitSideOf(program, block)) {
    LaneMask staying = lanes[!*exit] & ~registers.unknown[branch.guard];
    if (staying &&
        runsAway(loops, block, registers, firstLane(staying), instructionLimit))
      lanes[*exit] |= std::exchange(lanes[!*exit], 0);
    if (!lanes[!*exit])
      gaps.erase(block);
  }
  for (auto [target, some] : llvm::zip(branch.targets, lanes)) {
    if (!some)
      continue;
    for (int header : loops.loopsLeft(block, target))
      departed[header] |= some;
    if (auto left = departed.find(int(target));
        left != departed.end() && target <= block)
      some &= ~left->second;
  }
}
