//===- BlockMbarrier.cpp - Barrier objects in shared memory ---------------===//
//
// An explanation cannot know how many bytes a tensor copy brings, so there a
// phase completes on its arrivals alone.
//
//===----------------------------------------------------------------------===//

#include "Block.h"

#include "tf/Target/TmaRules.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using namespace tf::ptx;

using tma::kMbarrierBytes;

/// Of arrivals, and of bytes either way.
constexpr int64_t kLargestCount = (1 << 20) - 1;

void Block::initializeMbarrier(Warp &warp, const Op &op, int lane) {
  uint32_t address = warp.read32(op, 0, lane), count = warp.read32(op, 1, lane);
  int thread = warp.threadOf(lane);
  if (launch.checked) {
    if (!checkMultiple(op, thread, "the mbarrier's address", address,
                       kMbarrierBytes))
      return;
    touch(op, Space::Shared, address, kMbarrierBytes, thread, /*writes=*/true);
    if (!count || count > kLargestCount)
      return fail(
          Fault::IllegalOperand, op.origin, thread,
          llvm::formatv("an mbarrier expects 1 to {0} arrivals, not {1}",
                        kLargestCount, count));
    if (nextMbarrierAgent == kMaxAgents)
      return fail(
          Fault::IllegalOperand, op.origin, thread,
          llvm::formatv(
              "the block passes the limit of {0} mbarrier initializations",
              kMaxAgents - kFirstMbarrierAgent));
  }
  mbarriers[address] = {nextMbarrierAgent++, count, count};
}

Block::Mbarrier *Block::findMbarrier(Warp &warp, const Op &op, size_t source,
                                     int lane) {
  uint32_t address = warp.read32(op, source, lane);
  auto found = mbarriers.find(address);
  if (!launch.checked) {
    distrustsShared |= found == mbarriers.end();
    return found == mbarriers.end() ? nullptr : &found->second;
  }
  int thread = warp.threadOf(lane);
  Place place{Space::Shared, address};
  if (found == mbarriers.end()) {
    fail(Fault::UnwrittenRead, op.origin, thread,
         "no mbarrier is initialized at " + describe(place));
    return nullptr;
  }
  // The thread must be ordered after the initialization.
  Hazards::Touch touched{Space::Shared, address, 1, thread,
                         hazards.now(thread, op.origin)};
  if (auto hazard = hazards.record(touched))
    report(*hazard, touched);
  return &found->second;
}

void Block::completeIfDue(Mbarrier &mbarrier) {
  if (mbarrier.pending || (mbarrier.pendingBytes && launch.checked))
    return;
  mbarrier.pending = mbarrier.expected;
  mbarrier.arriving.add(mbarrier.agent % kMaxAgents, ++mbarrier.phase);
  mbarrier.completed = mbarrier.arriving;
}

void Block::updateMbarrier(Warp &warp, const Op &op, int lane) {
  Mbarrier *mbarrier = findMbarrier(warp, op, 0, lane);
  for (Reg state : op.results) {
    warp.registers.values[state][lane] = mbarrier ? mbarrier->phase : 0;
    warp.registers.setUnknown(state, laneBit(lane), 0);
  }
  if (!mbarrier)
    return;
  if (op.sync == SyncOperation::MbarrierInvalidate) {
    mbarriers.erase(warp.read32(op, 0, lane));
    return;
  }

  int thread = warp.threadOf(lane);
  int64_t arrivals = warp.read32(op, 1, lane);
  if (op.sync == SyncOperation::MbarrierArrive)
    mbarrier->pendingBytes += int32_t(warp.read32(op, 2, lane));
  mbarrier->awaitsCopies |= mbarrier->pendingBytes != 0 ||
                            op.sync == SyncOperation::MbarrierAfterCopies;
  if (launch.checked) {
    if (arrivals > mbarrier->pending ||
        std::abs(mbarrier->pendingBytes) > kLargestCount)
      return fail(Fault::IllegalOperand, op.origin, thread,
                  llvm::formatv("the mbarrier's counts leave their range: {0} "
                                "arrivals come where "
                                "{1} are due, and {2} B are due",
                                arrivals, mbarrier->pending,
                                mbarrier->pendingBytes));
    if (op.sync == SyncOperation::MbarrierAfterCopies)
      for (const Copy &copy : std::exchange(
               copyGroups[thread][size_t(CopyGroup::Async)].copies, {}))
        finishCopy(copy, thread, {mbarrier->phase + 1, mbarrier->agent});
    else if (arrivals)
      hazards.release(warp.index, mbarrier->arriving);
  }
  mbarrier->pending = std::max<int64_t>(mbarrier->pending - arrivals, 0);
  mbarrier->expected -= op.mode.option ? arrivals : 0;
  completeIfDue(*mbarrier);
}

bool Block::hasCompleted(Warp &warp, const Op &op, int lane,
                         const Mbarrier &mbarrier) const {
  uint32_t awaited = warp.read32(op, 1, lane);
  return op.mode.option ? (mbarrier.phase ^ awaited) & 1
                        : mbarrier.phase != awaited;
}

/// A wait returns only once it succeeds, as if it had no time limit. So does a
/// probe, unless no warp can move until it fails.
bool Block::testMbarrier(Warp &warp, const Op &op, LaneMask lanes) {
  const Mbarrier *acquired = nullptr;
  for (int lane : EachLane{runsFree ? 0 : lanes}) {
    const Mbarrier *mbarrier = findMbarrier(warp, op, 0, lane);
    if (!mbarrier)
      continue;
    if (!hasCompleted(warp, op, lane, *mbarrier))
      return false;
    if (launch.checked && std::exchange(acquired, mbarrier) != mbarrier)
      hazards.acquire(warp.index, mbarrier->completed);
  }
  if (op.sync == SyncOperation::MbarrierProbe)
    answerProbe(warp, op, lanes, /*isRaced=*/false);
  else
    warp.registers.fill(op.results[0], 1, lanes, 0);
  return true;
}

/// The answer is unknown where timing decides it: a phase that another warp or
/// a copy ended might have ended later. With `isRaced`, one that is open might
/// have ended sooner.
void Block::answerProbe(Warp &warp, const Op &op, LaneMask lanes,
                        bool isRaced) {
  for (int lane : EachLane{lanes}) {
    const Mbarrier *mbarrier = findMbarrier(warp, op, 0, lane);
    bool succeeds =
        !mbarrier || runsFree || hasCompleted(warp, op, lane, *mbarrier);
    bool isUnknown =
        !mbarrier || runsFree || distrustsShared ||
        launch.cluster.count() > 1 ||
        (succeeds ? warps.size() > 1 || mbarrier->awaitsCopies : isRaced);
    warp.registers.values[op.results[0]][lane] = succeeds;
    warp.registers.setUnknown(op.results[0], laneBit(lane),
                              isUnknown ? kAllLanes : 0);
  }
}

/// Lets the lanes that wait at a probe go on, and says whether there were any.
bool Block::failProbes() {
  llvm::SmallVector<std::pair<Warp *, Path *>> probing;
  for (Warp &warp : warps)
    for (Path &path : warp.paths)
      if (path.state == Path::AtMbarrier &&
          program.ops[path.pc].sync == SyncOperation::MbarrierProbe)
        probing.emplace_back(&warp, &path);
  // One of them could go on to arrive before another has looked.
  bool isRaced =
      probing.size() > 1 && llvm::any_of(program.ops, [](const Op &op) {
        return op.sync == SyncOperation::MbarrierArrive ||
               op.sync == SyncOperation::MbarrierAfterCopies;
      });
  for (auto [warp, path] : probing) {
    const Op &op = program.ops[path->pc++];
    answerProbe(*warp, op, guardedLanes(*warp, op, path->lanes), isRaced);
    path->state = Path::Ready;
  }
  return !probing.empty();
}
