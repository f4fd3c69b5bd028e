//===- Block.cpp - Runs one block of threads, warp by warp ----------------===//

#include "Block.h"

#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using namespace tf::ptx;

/// A warp yields after this many instructions, in case it spins on another.
constexpr int64_t kTurnInstructions = 1 << 16;

Block::Block(const LaunchState &launch)
    : launch(launch), program(launch.program), counter(launch),
      regions(program), loops(program),
      position{launch.grid, launch.block, launch.cluster},
      warps(llvm::divideCeil(launch.block.count(), kWarpLanes)),
      initiallyUnknown(program.registerCount, kAllLanes) {
  position.dynamicSharedBytes = launch.dynamicSharedBytes;
  for (auto [index, warp] : llvm::enumerate(warps)) {
    warp.index = index;
    warp.registers.values.resize(program.registerCount);
    for (auto [reg, value] : program.constants)
      warp.registers.values[reg].fill(value);
  }
  for (auto [reg, value] : program.constants)
    initiallyUnknown[reg] = 0;
  for (auto [reg, special] : program.specials)
    initiallyUnknown[reg] = 0;
  for (Reg reg = 0; reg < program.firstTemporary; ++reg)
    if (initiallyUnknown[reg])
      undefined.push_back(reg);
  for (auto [reg, special] : program.specials)
    if (special->varies == SpecialRegister::Unknowably)
      initiallyUnknown[reg] = kAllLanes;
  if (launch.checked)
    llvm::fill(initiallyUnknown, 0);
  setSpecials(SpecialRegister::ByThread);
  setSpecials(SpecialRegister::Unknowably);

  auto keepsData = [&](Space space) {
    return launch.checked ||
           llvm::any_of(program.accesses, [&](const Access &access) {
             return access.isLoad() && access.movesData &&
                    access.mayTouch(space);
           });
  };
  if (keepsData(Space::Shared))
    sharedBytes = program.bytesOf(Space::Shared) + launch.dynamicSharedBytes;
  if (keepsData(Space::Local))
    localBytesPerThread = program.bytesOf(Space::Local);
}

void Block::setSpecials(SpecialRegister::Varies varies) {
  for (auto [reg, special] : program.specials) {
    if (special->varies != varies)
      continue;
    for (Warp &warp : warps) {
      Lanes &values = warp.registers.values[reg];
      if (varies == SpecialRegister::ByBlock) {
        values.fill(special->read(position, special->axis));
        continue;
      }
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        position.thread = warp.threadOf(lane);
        position.threadIndex = launch.block.unflatten(position.thread);
        values[lane] = special->read(position, special->axis);
      }
    }
  }
}

void Block::reset(int64_t index) {
  position.blockIndex = launch.grid.unflatten(index);
  setSpecials(SpecialRegister::ByBlock);
  int64_t threads = launch.block.count();
  for (Warp &warp : warps) {
    Registers &registers = warp.registers;
    for (Reg reg : undefined)
      registers.values[reg].fill(0);
    registers.unknown = initiallyUnknown;
    registers.poisoned.assign(program.registerCount, 0);
    registers.alive = llvm::maskTrailingOnes<LaneMask>(
        std::min<int64_t>(threads - warp.threadOf(0), kWarpLanes));
    warp.paths = {{0, 0, registers.alive}};
    warp.speculation = {};
  }
  shared.reset(sharedBytes);
  local.reset(localBytesPerThread * warps.size() * kWarpLanes);
  barriers.fill({});
  mbarriers.clear();
  nextMbarrierAgent = kFirstMbarrierAgent;
  if (launch.checked) {
    hazards.reset(warps.size(), sharedBytes);
    copyGroups.assign(threads, {});
    startWatching(index);
  }
  instructions = 0;
  distrustsShared = distrustsLocal = guessed = false;
  runsFree = !program.synchronizes;
  failure.reset();
}

llvm::Error Block::run(int64_t index, int64_t weight) {
  reset(index);
  counter.startBlock(index, weight);
  schedule();
  if (launch.checked) {
    checkCopiesAtEnd();
    finishWatching();
  }
  counter.tally.warpInstructions += instructions;
  if (failure)
    return llvm::make_error<KernelError>(*failure);
  return llvm::Error::success();
}

void Block::fail(Fault fault, uint32_t origin, int thread,
                 const llvm::Twine &text) {
  if (failure)
    return;
  llvm::handleAllErrors(
      program.errorAt(origin, fault,
                      text + ", in thread " +
                          launch.block.unflatten(thread).str() + " of block " +
                          position.blockIndex.str()),
      [&](const KernelError &error) { failure.emplace(error); });
}

void Block::schedule() {
  auto advanceAll = [&](bool overtake) {
    bool moved = false;
    for (Warp &warp : warps)
      moved |= advance(warp, overtake);
    return moved;
  };
  // Lanes overtake those of their warp that wait for an mbarrier only as a last
  // resort, since the two would not meet again.
  while (!failure &&
         llvm::any_of(warps, [](Warp &warp) { return !warp.paths.empty(); }))
    if (!advanceAll(/*overtake=*/false) && !advanceAll(/*overtake=*/true) &&
        !failProbes())
      stall();
}

bool Block::advance(Warp &warp, bool overtake) {
  bool moved = false;
  for (int64_t end = instructions + kTurnInstructions;
       instructions < end && !failure; moved = true) {
    auto path = warp.paths.rbegin();
    for (; path != warp.paths.rend() && path->state != Path::Ready; ++path) {
      if (path->state != Path::AtMbarrier)
        continue;
      const Op &wait = program.ops[path->pc];
      if (testMbarrier(warp, wait, guardedLanes(warp, wait, path->lanes))) {
        ++path->pc;
        break;
      }
      if (!overtake)
        return moved;
    }
    if (path == warp.paths.rend())
      break;
    Path next = {path->block, path->pc, path->lanes};
    warp.paths.erase(&*path);
    runPath(warp, next);
  }
  return moved;
}

LaneMask Block::guardedLanes(const Warp &warp, const Op &op,
                             LaneMask lanes) const {
  if (!op.isGuarded())
    return lanes;
  LaneMask holds = trueLanes(warp.registers.values[op.guard]);
  return lanes & ((op.guardNegated ? ~holds : holds) |
                  warp.registers.unknown[op.guard]);
}

/// Narrows the unknown lanes of an op whose known operand decides it alone.
static LaneMask refineUnknown(const Registers &registers, const Op &op,
                              LaneMask unknown) {
  auto knownLanesWith = [&](Reg reg, uint64_t value) {
    LaneMask lanes = 0;
    for (int lane : EachLane{unknown & ~registers.unknown[reg]})
      lanes |= LaneMask(!((registers.values[reg][lane] ^ value) & op.mode.mask))
               << lane;
    return lanes;
  };
  if (op.algebra == Algebra::And || op.algebra == Algebra::Or) {
    uint64_t absorbing = op.algebra == Algebra::And ? 0 : op.mode.mask;
    return unknown & ~knownLanesWith(op.sources[0], absorbing) &
           ~knownLanesWith(op.sources[1], absorbing);
  }
  if (op.algebra != Algebra::Select)
    return unknown;
  LaneMask first = trueLanes(registers.values[op.sources[2]]);
  return registers.unknown[op.sources[2]] |
         (registers.unknown[op.sources[0]] & first) |
         (registers.unknown[op.sources[1]] & ~first);
}

void Block::compute(Registers &registers, const Op &op, LaneMask lanes,
                    LaneMask unsure) {
  LaneMask unknown = 0;
  for (Reg source : op.sources)
    unknown |= registers.unknown[source];
  if (unknown & lanes)
    unknown = refineUnknown(registers, op, unknown);
  if (op.algebra == Algebra::Real && !launch.checked)
    unknown = kAllLanes;

  Reg result = op.results[0];
  if (lanes == registers.alive && !op.inPlace) {
    op.compute(op, registers.values.data(), registers.values[result].data());
    registers.setUnknown(result, lanes, unknown | unsure);
    return;
  }
  Lanes computed;
  op.compute(op, registers.values.data(), computed.data());
  registers.write(result, computed, lanes, unknown | unsure);
}

void Block::runPath(Warp &warp, Path path) {
  Registers &registers = warp.registers;
  counter.startWarp(warp.index);
  for (const Op *op = &program.ops[path.pc];; ++op) {
    if (op->endsBlock())
      return endBlock(warp, *op, path);
    LaneMask lanes = guardedLanes(warp, *op, path.lanes);
    if (!lanes)
      continue;
    LaneMask unsure = registers.unknown[op->guard] & lanes;
    if (op->kind == Op::Compute) {
      compute(registers, *op, lanes, unsure);
    } else if (op->kind == Op::Memory) {
      access(warp, *op, lanes, unsure);
    } else if (op->kind == Op::Sync) {
      distrustsShared |= unsure != 0;
      path.state = synchronize(warp, *op, lanes);
      if (path.state != Path::Ready) {
        path.pc = op - program.ops.data();
        enqueue(warp, path);
        return releaseWaiters(warp);
      }
    } else if (op->kind == Op::Collective && !unsure) {
      op->collective(*op, registers, lanes);
    } else {
      for (Reg result : op->results)
        registers.fill(result, 0, lanes, lanes);
    }
  }
}

void Block::endBlock(Warp &warp, const Op &op, const Path &path) {
  int thread = warp.threadOf(firstLane(path.lanes));
  instructions += program.blocks[path.block].instructions;
  if (instructions > launch.instructionLimit)
    fail(Fault::InstructionLimit, op.origin, thread,
         llvm::formatv("the block passed the limit of {0} warp instructions, "
                       "so it may loop for ever",
                       launch.instructionLimit));
  if (op.kind == Op::Trap && !guessed)
    fail(Fault::Trap, op.origin, thread,
         "the kernel traps, or fails an assertion");
  if (op.kind != Op::Branch) {
    // After a guess, the same lanes may go on in the next path.
    if (!warp.paths.empty() && warp.paths.back().state == Path::Ready &&
        !(path.lanes & ~warp.paths.back().lanes))
      return;
    warp.registers.alive = 0;
    for (const Path &other : warp.paths)
      warp.registers.alive |= other.lanes;
    return releaseWaiters(warp);
  }

  LaneMask unsure = warp.registers.unknown[op.guard] & path.lanes;
  LaneMask taken = guardedLanes(warp, op, path.lanes);
  std::array<LaneMask, 2> lanes = {taken & ~unsure, path.lanes & ~taken};
  if (unsure)
    for (auto [side, goes] :
         llvm::enumerate(guessBranch(warp, path.block, unsure)))
      lanes[side] |= goes ? unsure : 0;
  if (warp.speculation.decide(path.block))
    warp.speculation.limitLoops(loops, path.block, warp.registers,
                                launch.instructionLimit, lanes);
  for (auto [target, some] : llvm::zip(op.targets, lanes)) {
    if (!some)
      continue;
    if (guessed)
      warp.speculation.follow(loops, path.block, target, some);
    enqueue(warp, {target, program.blocks[target].begin, some});
  }
}

/// Which sides the lanes with an unknown condition take. All that the branch
/// decides becomes unsure, unless one side traps.
std::array<bool, 2> Block::guessBranch(Warp &warp, uint32_t block,
                                       LaneMask lanes) {
  auto [first, second] = program.terminator(block).targets;
  if (program.blocks[first].doomed != program.blocks[second].doomed)
    return {program.blocks[second].doomed, program.blocks[first].doomed};

  guessed = true;
  if (const BranchRegion *region =
          warp.speculation.enter(regions, block, lanes)) {
    uint32_t origin = program.terminator(region->branch).origin;
    if (markedBranches.insert(region->branch).second)
      for (uint32_t access : region->accesses) {
        std::optional<uint32_t> &branch =
            counter.tally.accesses[access].unknownBranch;
        branch = std::min(origin, branch.value_or(origin));
      }
    for (Reg reg : region->escaping) {
      warp.registers.poisoned[reg] |= lanes;
      warp.registers.unknown[reg] |= lanes;
    }
    distrustsShared |= region->writesShared || region->synchronizes;
    distrustsLocal |= region->writesLocal;
    // Lanes that waited on one side would miss their copies on the other, and
    // run all that follows twice.
    runsFree |= region->synchronizes;
  }
  return warp.speculation.chooseSides(loops, block);
}

void Block::enqueue(Warp &warp, Path path) {
  Path *at = llvm::partition_point(
      warp.paths, [&](const Path &other) { return other.pc > path.pc; });
  for (Path *same = at; same != warp.paths.end() && same->pc == path.pc;
       ++same) {
    if (same->state == path.state) {
      same->lanes |= path.lanes;
      return;
    }
  }
  warp.paths.insert(at, path);
}
