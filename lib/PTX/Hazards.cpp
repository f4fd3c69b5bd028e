//===- Hazards.cpp - Finds races and reads of unwritten memory ------------===//

#include "Hazards.h"

#include <cstring>

using namespace tf;
using namespace tf::ptx;

/// One block's first MiB of global memory is watched.
constexpr size_t kMaxPages = 1 << 14;

static size_t slotOf(uint32_t agent) {
  return agent < kFirstMbarrierAgent
             ? agent / kWarpLanes
             : agent - kFirstMbarrierAgent + kFirstMbarrierAgent / kWarpLanes;
}

static void joinClock(llvm::SmallVectorImpl<uint32_t> &into,
                      llvm::ArrayRef<uint32_t> from) {
  into.resize(std::max(into.size(), from.size()));
  for (auto [time, other] : llvm::zip(into, from))
    time = std::max(time, other);
}

static void advanceClock(llvm::SmallVectorImpl<uint32_t> &clock, uint32_t agent,
                         uint32_t time) {
  clock.resize(std::max(clock.size(), slotOf(agent) + 1));
  clock[slotOf(agent)] = std::max(clock[slotOf(agent)], time);
}

static bool covers(llvm::ArrayRef<uint32_t> clock, Stamp stamp) {
  size_t slot = slotOf(stamp.agent);
  return slot < clock.size() && stamp.time <= clock[slot];
}

void History::join(const History &other) {
  joinClock(seen, other.seen);
  joinClock(fenced, other.fenced);
}

void History::add(uint32_t agent, uint32_t time) {
  advanceClock(seen, agent, time);
}

void Hazards::reset(int warps, int64_t sharedBytes, bool global) {
  times.assign(warps, 1);
  histories.assign(warps, {});
  shared.assign(sharedBytes, {});
  watchesGlobal = global;
  pageAt.clear();
  pages.clear();
}

void Hazards::release(int warp, History &history) {
  history.join(histories[warp]);
  history.add(warp * kWarpLanes, times[warp]++);
}

void Hazards::fenceProxy(int warp) {
  History &history = histories[warp];
  joinClock(history.fenced, history.seen);
  advanceClock(history.fenced, warp * kWarpLanes, times[warp]++);
}

bool Hazards::isOrdered(Stamp earlier, int thread) const {
  return !earlier.time ||
         (earlier.agent == thread && earlier.time != Stamp::kInFlight) ||
         covers(histories[thread / kWarpLanes].seen, earlier);
}

Hazards::Cell *Hazards::globalCell(uint64_t address) {
  Page *page = pageAt.lookup(address / kPageBytes);
  if (!page && pages.size() < kMaxPages)
    page = pageAt[address / kPageBytes] = &pages.emplace_back();
  return page ? &(*page)[address % kPageBytes] : nullptr;
}

/// A global access is aligned, so it stays within its page.
template <typename Check>
std::optional<Hazard> Hazards::visit(const Touch &touch, Check check) {
  Cell *cells = touch.space == Space::Shared ? &shared[touch.address]
                : watchesGlobal              ? globalCell(touch.address)
                                             : nullptr;
  for (int64_t byte = 0; cells && byte < touch.sizeBytes;) {
    Cell before = cells[byte], after = before;
    if (std::optional<Hazard> hazard = check(after)) {
      hazard->address = touch.address + byte;
      return hazard;
    }
    // Neighbours mostly share their past.
    do
      cells[byte++] = after;
    while (byte < touch.sizeBytes &&
           !std::memcmp(&cells[byte], &before, sizeof(Cell)));
  }
  return std::nullopt;
}

static Hazard clashWith(Stamp earlier, bool wrote) {
  return {earlier.isAsynchronous() ? Fault::NotWaitedFor : Fault::Race, 0,
          earlier, wrote};
}

std::optional<Hazard> Hazards::read(const Touch &touch) {
  return visit(touch, [&](Cell &cell) -> std::optional<Hazard> {
    if (!cell.write.time && touch.space == Space::Shared)
      return Hazard{Fault::UnwrittenRead};
    if (!isOrdered(cell.write, touch.thread))
      return clashWith(cell.write, true);
    if (touch.isBulk && !cell.write.isAsynchronous() &&
        !covers(histories[touch.thread / kWarpLanes].fenced, cell.write))
      return Hazard{Fault::MissingProxyFence, 0, cell.write, true};
    // Keep the read that a later write is least likely to be ordered after: one
    // in flight, or else one of another warp.
    bool lastMatters =
        cell.read.time == Stamp::kInFlight ||
        cell.read.agent / kWarpLanes != touch.thread / kWarpLanes ||
        isOrdered(cell.otherRead, touch.thread);
    if (!isOrdered(cell.read, touch.thread) && lastMatters &&
        cell.otherRead.time != Stamp::kInFlight)
      cell.otherRead = cell.read;
    cell.read = touch.stamp;
    return std::nullopt;
  });
}

std::optional<Hazard> Hazards::write(const Touch &touch) {
  return visit(touch, [&](Cell &cell) -> std::optional<Hazard> {
    if (!isOrdered(cell.write, touch.thread))
      return clashWith(cell.write, true);
    for (Stamp read : {cell.read, cell.otherRead})
      if (!isOrdered(read, touch.thread))
        return clashWith(read, false);
    cell = {.write = touch.stamp};
    return std::nullopt;
  });
}

void Hazards::complete(uint64_t address, int64_t sizeBytes, int thread,
                       Stamp done) {
  for (Cell &cell : llvm::MutableArrayRef(shared).slice(address, sizeBytes))
    for (Stamp *stamp : {&cell.write, &cell.read, &cell.otherRead})
      if (stamp->time == Stamp::kInFlight && stamp->agent == thread)
        *stamp = {done.time, done.agent, stamp->origin};
}
