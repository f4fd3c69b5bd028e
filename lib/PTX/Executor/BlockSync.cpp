//===- BlockSync.cpp - Barriers, and waits for copies ---------------------===//

#include "Block.h"

#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using namespace tf::ptx;

Block::Path::State Block::synchronize(Warp &warp, const Op &op,
                                      LaneMask lanes) {
  for (size_t source = 0; source < op.sources.size(); ++source)
    distrustsShared |=
        op.sync != SyncOperation::Barrier && warp.unknown(op, source) & lanes;
  switch (op.sync) {
  case SyncOperation::Barrier:
    if (!runsFree)
      return Path::AtBarrier;
    for (Reg result : op.results)
      warp.registers.fill(result, 0, lanes, lanes);
    break;
  case SyncOperation::BarrierArrive:
    releaseBarrier(arrive(warp, op, firstLane(lanes)));
    break;
  case SyncOperation::WarpBarrier:
    return runsFree ? Path::Ready : Path::AtWarpBarrier;
  case SyncOperation::CommitGroup:
  case SyncOperation::WaitGroup:
    for (int lane : EachLane{launch.checked ? lanes : 0})
      waitForCopies(warp, op, lane);
    break;
  case SyncOperation::Fence:
    if (launch.checked)
      fence(warp, op.mode.option);
    break;
  case SyncOperation::ProxyFence:
    if (launch.checked)
      hazards.fenceProxy(warp.index, Space(op.mode.option));
    break;
  case SyncOperation::MbarrierWait:
  case SyncOperation::MbarrierProbe:
    return testMbarrier(warp, op, lanes) ? Path::Ready : Path::AtMbarrier;
  case SyncOperation::MbarrierInit:
    for (int lane : EachLane{lanes})
      initializeMbarrier(warp, op, lane);
    break;
  default:
    for (int lane : EachLane{lanes})
      updateMbarrier(warp, op, lane);
  }
  return Path::Ready;
}

Block::Barrier &Block::arrive(Warp &warp, const Op &op, int lane) {
  Barrier &barrier = barriers[warp.read32(op, 0, lane) % barriers.size()];
  barrier.expectedWarps = warp.read32(op, 1, lane) / kWarpLanes;
  ++barrier.arrivals;
  if (launch.checked)
    hazards.release(warp.index, barrier.history);
  return barrier;
}

/// Called when some of the warp's lanes start to wait, or exit.
void Block::releaseWaiters(Warp &warp) {
  syncWarp(warp);
  if (warp.paths.empty()) {
    for (Barrier &barrier : barriers)
      releaseBarrier(barrier);
    return;
  }
  if (!llvm::all_of(warp.paths, [](const Path &path) {
        return path.state == Path::AtBarrier;
      }))
    return;
  const Path &first = warp.paths.back();
  Barrier &barrier =
      arrive(warp, program.ops[first.pc], firstLane(first.lanes));
  barrier.waitingWarps |= 1u << warp.index;
  releaseBarrier(barrier);
}

void Block::releaseBarrier(Barrier &barrier) {
  if (!barrier.arrivals)
    return;
  int living = llvm::count_if(
      warps, [](const Warp &warp) { return warp.registers.alive != 0; });
  if (barrier.arrivals <
      (barrier.expectedWarps
           ? std::min(barrier.expectedWarps, int(warps.size()))
           : living))
    return;

  int threads = 0, trueThreads = 0;
  bool unknown = false;
  for (int index : EachLane{barrier.waitingWarps}) {
    Warp &warp = warps[index];
    for (const Path &path : warp.paths) {
      const Op &op = program.ops[path.pc];
      if (op.results.empty())
        continue;
      threads += std::popcount(path.lanes);
      trueThreads += std::popcount(
          trueLanes(warp.registers.values[op.sources[2]]) & path.lanes);
      unknown |= guessed || warp.unknown(op, 2) & path.lanes;
    }
  }
  for (int index : EachLane{barrier.waitingWarps}) {
    Warp &warp = warps[index];
    if (launch.checked)
      hazards.acquire(index, barrier.history);
    for (Path &path : warp.paths) {
      const Op &op = program.ops[path.pc++];
      path.state = Path::Ready;
      int value = std::array<int, 4>{0, trueThreads, trueThreads == threads,
                                     trueThreads > 0}[op.mode.option];
      for (Reg result : op.results)
        warp.registers.fill(result, value, path.lanes, unknown ? kAllLanes : 0);
    }
  }
  barrier = {};
}

void Block::syncWarp(Warp &warp) {
  LaneMask waiting = 0;
  for (const Path &path : warp.paths)
    waiting |= path.state == Path::AtWarpBarrier ? path.lanes : 0;
  for (Path &path : warp.paths) {
    if (path.state != Path::AtWarpBarrier)
      continue;
    const Op &op = program.ops[path.pc];
    LaneMask members = 0;
    for (int lane : EachLane{guardedLanes(warp, op, path.lanes)})
      members |= warp.read32(op, 0, lane);
    if (members & warp.registers.alive & ~waiting)
      continue;
    path.state = Path::Ready;
    ++path.pc;
    if (launch.checked) {
      History history;
      hazards.release(warp.index, history);
      hazards.acquire(warp.index, history);
    }
  }
}

void Block::waitForCopies(Warp &warp, const Op &op, int lane) {
  int thread = warp.threadOf(lane);
  CopyGroups &groups = copyGroups[thread][op.mode.option];
  if (op.sync == SyncOperation::CommitGroup) {
    ++groups.committed;
    return;
  }
  int64_t firstPending = int64_t(groups.committed) - warp.read32(op, 0, lane);
  auto end = llvm::partition_point(groups.copies, [&](const Copy &copy) {
    return copy.group < firstPending;
  });
  for (const Copy &copy : llvm::make_range(groups.copies.begin(), end))
    finishCopy(copy, thread, hazards.now(thread, 0));
  groups.copies.erase(groups.copies.begin(), end);
}

void Block::checkCopiesAtEnd() {
  for (auto [thread, groups] : llvm::enumerate(copyGroups))
    if (const std::vector<Copy> &stores =
            groups[size_t(CopyGroup::BulkReads)].copies;
        !stores.empty())
      return fail(Fault::NotWaitedFor, stores.front().origin, thread,
                  "the block ends, giving up its shared memory, while a bulk "
                  "copy that reads it "
                  "was not waited for");
}

/// No warp can move. With real data that is a fault. Otherwise they wait for
/// something that we do not follow, such as another block.
void Block::stall() {
  runsFree = distrustsShared = true;
  for (Warp &warp : warps) {
    for (Path &path : warp.paths) {
      const Op &op = program.ops[path.pc];
      int lane = firstLane(path.lanes);
      auto mbarrier = path.state == Path::AtMbarrier
                          ? mbarriers.find(warp.read32(op, 0, lane))
                          : mbarriers.end();
      if (launch.checked && mbarrier != mbarriers.end())
        fail(Fault::Deadlock, op.origin, warp.threadOf(lane),
             llvm::formatv("deadlock: phase {0} of the mbarrier still lacks "
                           "{1} arrivals and {2} B",
                           mbarrier->second.phase, mbarrier->second.pending,
                           mbarrier->second.pendingBytes));
    }
  }
  for (Warp &warp : warps) {
    for (Path &path : warp.paths) {
      if (launch.checked)
        fail(Fault::Deadlock, program.ops[path.pc].origin,
             warp.threadOf(firstLane(path.lanes)),
             "deadlock: the threads that the barrier waits for never arrive");
      path.state = Path::Ready;
    }
  }
}
