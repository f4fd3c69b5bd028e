//===- BlockOrdering.cpp - Atomics, fences and flags, in a checked run ----===//

#include "Atomics.h"
#include "Block.h"

#include <cstring>

using namespace tf;
using namespace tf::ptx;

/// A block that has polled the same addresses this often passes its turn.
constexpr int kPollsPerTurn = 32;

void Block::updateAtomically(Warp &warp, const Op &op, LaneMask lanes,
                             const Lanes &address) {
  const Access &access = program.accesses[op.access];
  size_t bytes = op.mode.type.bytes(), elements = access.widthBytes / bytes;
  for (int lane : EachLane{lanes}) {
    int thread = warp.threadOf(lane);
    // The read finds shared memory that was never written.
    if (access.mayTouch(Space::Shared))
      touch(op, access.space, address[lane], access.widthBytes, thread, false);
    Place place =
        touch(op, access.space, address[lane], access.widthBytes, thread, true);
    if (!place.data)
      return;
    // A result may be the register of a later element's operand.
    std::array<uint64_t, 8> old{};
    for (size_t index = 0; index < elements; ++index) {
      std::memcpy(&old[index], place.data + index * bytes, bytes);
      uint64_t updated = applyAtomic(
          op.mode, place.space, old[index], warp.read(op, 1 + index, lane),
          warp.read(op, op.sources.size() - 1, lane));
      std::memcpy(place.data + index * bytes, &updated, bytes);
      if (place.space == Space::Global && (updated ^ old[index]) & op.mode.mask)
        noteProgress();
    }
    for (auto [result, value] : llvm::zip(op.results, old))
      warp.registers.values[result][lane] = op.mode.extend(value);
  }
}

void Block::fence(Warp &warp, uint32_t ordering) {
  if (!launch.gridHazards->ordersByFlags())
    return;
  bool spansBlocks = ordering & kSpansBlocks && gridOrder;
  if (ordering & kAcquires) {
    hazards.fenceAcquire(warp.index);
    if (spansBlocks)
      gridOrder->fenceAcquire(warp.index);
  }
  if (ordering & kReleases) {
    const VectorClock &clock = hazards.fenceRelease(warp.index);
    if (spansBlocks)
      gridOrder->fenceRelease(warp.index, clock);
  }
}

void Block::passFlags(Warp &warp, const Op &op, LaneMask lanes,
                      const Lanes &address) {
  const Access &access = program.accesses[op.access];
  bool observes = access.ordering & kObserves,
       replaces = access.operation == Access::Store;
  if (replaces && access.mayTouch(Space::Global))
    noteProgress();
  fence(warp, access.ordering & ~kAcquires);
  for (int lane : EachLane{launch.gridHazards->ordersByFlags() ? lanes : 0}) {
    uint64_t flag = address[lane];
    if (access.space != Space::Generic && access.space != Space::Global)
      flag += regionBase(access.space);
    auto passThrough = [&](auto &order) {
      if (observes)
        order.observe(warp.index, flag);
      if (!access.isLoad())
        order.publish(warp.index, flag, replaces);
    };
    passThrough(hazards);
    if (gridOrder && access.ordering & kSpansBlocks &&
        spaceOfAddress(flag) == Space::Global)
      passThrough(*gridOrder);
  }
  if (!observes)
    return;
  fence(warp, access.ordering & ~kReleases);
  if (access.mayTouch(Space::Global))
    poll(warp, op, address[firstLane(lanes)]);
}

void Block::noteProgress() {
  idlePolls = 0;
  launch.gridHazards->scheduler.noteProgress();
}

/// Lets other blocks run if this one keeps reading an address to no effect.
void Block::poll(Warp &warp, const Op &op, uint64_t address) {
  BlockScheduler &scheduler = launch.gridHazards->scheduler;
  bool repeats = std::exchange(polledAddresses[{op.access, warp.index}],
                               address) == address;
  if (!repeats || ++idlePolls < kPollsPerTurn)
    return;
  idlePolls = 0;
  if (!scheduler.pass())
    fail(Fault::Deadlock, op.origin, warp.threadOf(0),
         "it waits for a block that has failed");
}

void Block::watchAcrossBlocks(const Hazards::Touch &touched, uint8_t ordering,
                              const uint8_t *data) {
  GridHazards &grid = *launch.gridHazards;
  if (launch.grid.count() == 1)
    return;
  // Other blocks see an atomic of the block's own scope as a weak access.
  Stamp stamp = touched.stamp;
  stamp.isStrong = stamp.isStrong && ordering & kSpansBlocks;
  GlobalShadow::Access access{{uint32_t(blockNumber), stamp},
                              touched.address,
                              uint64_t(touched.sizeBytes),
                              stamp.isStrong ? nullptr : data,
                              stamp.isStrong && ordering & kObserves};
  if (!grid.takesTurns()) {
    globalLog.add(access);
    if (globalLog.isFull())
      grid.submit(blockNumber, globalLog, /*isLast=*/false);
    return;
  }
  auto isOrdered = [&](BlockStamp earlier) {
    return gridOrder->isOrdered(earlier, touched.thread / kWarpLanes);
  };
  if (!grid.record(access, gridOrder ? GlobalShadow::IsOrdered(isOrdered)
                                     : GlobalShadow::IsOrdered()) &&
      !failure)
    llvm::handleAllErrors(grid.describeRace(), [&](const KernelError &error) {
      failure.emplace(error);
    });
}

void Block::startCopy(CopyGroup group, int thread, Copy copy) {
  CopyGroups &groups = copyGroups[thread][size_t(group)];
  copy.group = groups.committed;
  groups.copies.push_back(copy);
}

/// A flag vouches for a copy only once the copy is done, so other blocks must
/// be ordered after its end as well as its start.
void Block::finishCopy(const Copy &copy, int thread, Stamp done) {
  hazards.complete(copy.space, copy.address, copy.sizeBytes, thread, done);
  if (copy.space != Space::Global || !gridOrder)
    return;
  Place place = locate(copy.space, copy.address, copy.sizeBytes, thread);
  done.origin = copy.origin;
  done.writes = copy.writes;
  watchAcrossBlocks({copy.space, copy.address, copy.sizeBytes, thread, done},
                    /*ordering=*/0, copy.writes ? place.data : nullptr);
}

void Block::startWatching(int64_t index) {
  blockNumber = index;
  polledAddresses.clear();
  idlePolls = 0;
  GridHazards &grid = *launch.gridHazards;
  if (grid.takesTurns() && grid.ordersByFlags())
    gridOrder.emplace(grid.graph, hazards, index, warps.size());
}

void Block::finishWatching() {
  GridHazards &grid = *launch.gridHazards;
  if (!grid.takesTurns())
    return grid.submit(blockNumber, globalLog, /*isLast=*/true);
  for (auto [thread, groups] : llvm::enumerate(copyGroups))
    for (const Copy &copy : groups[size_t(CopyGroup::BulkWrites)].copies)
      finishCopy(copy, thread, {Stamp::kInFlight, thread});
}
