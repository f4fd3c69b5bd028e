//===- Hazards.cpp - Finds races and reads of unwritten memory in a block -===//

#include "Hazards.h"

#include <cstring>

using namespace tf;
using namespace tf::ptx;

/// The most memory that the record of one block's global accesses may take.
constexpr size_t kMaxGlobalCellBytes = size_t{1} << 30;

static size_t slotOf(uint32_t agent) {
  return agent < kFirstMbarrierAgent
             ? agent / kWarpLanes
             : agent - kFirstMbarrierAgent + kFirstMbarrierAgent / kWarpLanes;
}

void VectorClock::join(const VectorClock &other) {
  times.resize(std::max(times.size(), other.times.size()));
  for (auto [time, otherTime] : llvm::zip(times, other.times))
    time = std::max(time, otherTime);
}

void VectorClock::advance(uint32_t agent, uint32_t time) {
  times.resize(std::max(times.size(), slotOf(agent) + 1));
  times[slotOf(agent)] = std::max(times[slotOf(agent)], time);
}

uint32_t VectorClock::timeOf(uint32_t agent) const {
  size_t slot = slotOf(agent);
  return slot < times.size() ? times[slot] : 0;
}

void History::join(const History &other) {
  seen.join(other.seen);
  fencedShared.join(other.fencedShared);
  fencedGlobal.join(other.fencedGlobal);
}

void Hazards::reset(int warps, int64_t sharedBytes) {
  times.assign(warps, 1);
  for (std::vector<History> *byWarp : {&histories, &released, &observed})
    byWarp->assign(warps, {});
  flags.clear();
  shared.assign(sharedBytes, {});
  pages.clear();
  globalCells = 0;
}

void Hazards::release(int warp, History &history) {
  history.join(histories[warp]);
  history.add(warp * kWarpLanes, times[warp]++);
}

void Hazards::fenceProxy(int warp, Space space) {
  History &history = histories[warp];
  for (auto [covered, fenced] :
       {std::pair(Space::Shared, &history.fencedShared),
        std::pair(Space::Global, &history.fencedGlobal)}) {
    if (space != covered && space != Space::Generic)
      continue;
    fenced->join(history.seen);
    fenced->advance(warp * kWarpLanes, times[warp]);
  }
  ++times[warp];
}

const VectorClock &Hazards::fenceRelease(int warp) {
  release(warp, released[warp]);
  return released[warp].seen;
}

void Hazards::publish(int warp, uint64_t flag, bool replaces) {
  if (replaces)
    flags.erase(flag);
  if (!released[warp].seen.empty())
    flags[flag].join(released[warp]);
}

void Hazards::observe(int warp, uint64_t flag) {
  if (auto found = flags.find(flag); found != flags.end())
    observed[warp].join(found->second);
}

bool Hazards::isOrdered(Stamp earlier, int thread) const {
  return !earlier.time ||
         (earlier.agent == thread && earlier.time != Stamp::kInFlight) ||
         histories[thread / kWarpLanes].seen.covers(earlier);
}

/// The page of `address`, with pieces that start there and stop at `end`.
Hazards::Page &Hazards::pageCutAt(uint64_t address, uint64_t end) {
  Page &page = pages[address >> kPageShift];
  int shift = std::min(std::countr_zero(address | end), page.pieceShift);
  if (size_t count = kPageBytes >> shift; count > page.cells.size()) {
    std::vector<Cell> finer(count);
    if (!page.cells.empty())
      for (auto [index, cell] : llvm::enumerate(finer))
        cell = page.cells[index >> (page.pieceShift - shift)];
    globalCells += count - page.cells.size();
    page = {shift, std::move(finer)};
  }
  return page;
}

/// Calls `visit` with the first cell of each run of equal ones and its address,
/// and gives the whole run what it leaves there. Stops once it returns false.
template <typename Visit>
void Hazards::forEachRun(Space space, uint64_t address, int64_t sizeBytes,
                         Visit visit) {
  auto visitUpTo = [&](uint64_t stop, Cell *cell, int pieceShift) {
    while (address < stop) {
      Cell before = *cell, after = before;
      if (!visit(after, address))
        return false;
      do {
        *cell++ = after;
        address += uint64_t{1} << pieceShift;
      } while (address < stop && !std::memcmp(cell, &before, sizeof(Cell)));
    }
    return true;
  };
  uint64_t end = address + sizeBytes;
  if (space == Space::Shared) {
    visitUpTo(end, shared.data() + address, 0);
    return;
  }
  while (address < end) {
    uint64_t stop = std::min(end, llvm::alignTo(address + 1, kPageBytes));
    Page &page = pageCutAt(address, stop);
    if (!visitUpTo(stop, &page.cells[address % kPageBytes >> page.pieceShift],
                   page.pieceShift))
      return;
  }
}

std::optional<Fault> Hazards::clash(Stamp earlier, const Touch &touch) const {
  Stamp later = touch.stamp;
  if (!earlier.time || !(earlier.writes || later.writes))
    return std::nullopt;
  if (isOrdered(earlier, touch.thread)) {
    const History &history = histories[touch.thread / kWarpLanes];
    const VectorClock &fenced = touch.space == Space::Shared
                                    ? history.fencedShared
                                    : history.fencedGlobal;
    if (later.isBulk && !earlier.isBulk && !fenced.covers(earlier))
      return Fault::MissingProxyFence;
    return std::nullopt;
  }
  bool repeats = touch.keepsValue && earlier.writes &&
                 earlier.isStrong == later.isStrong &&
                 earlier.isAsynchronous() == later.isAsynchronous();
  if (repeats || (earlier.isStrong && later.isStrong))
    return std::nullopt;
  return earlier.isAsynchronous() ? Fault::NotWaitedFor : Fault::Race;
}

/// Makes `stamp` the cell's recent access. Of the two before it, keeps the one
/// that a later write is least likely to be ordered after: one in flight, or
/// else one of another warp, or else one that clashes with more than `stamp`
/// does.
void Hazards::keep(Cell &cell, Stamp stamp, int thread) const {
  Stamp recent = std::exchange(cell.recent, stamp);
  if (!recent.time || cell.older.time == Stamp::kInFlight)
    return;
  bool wouldHide =
      stamp.isBulk > recent.isBulk || stamp.isStrong > recent.isStrong;
  if (isOrdered(recent, thread)
          ? wouldHide && isOrdered(cell.older, thread)
          : recent.time == Stamp::kInFlight ||
                recent.agent / kWarpLanes != thread / kWarpLanes ||
                isOrdered(cell.older, thread))
    cell.older = recent;
}

std::optional<Hazard> Hazards::update(Cell &cell, const Touch &touch) const {
  if (!touch.stamp.writes && !cell.write.time && touch.space == Space::Shared)
    return Hazard{Fault::UnwrittenRead};
  for (Stamp earlier : {cell.write, cell.recent, cell.older})
    if (std::optional<Fault> fault = clash(earlier, touch))
      return Hazard{*fault, 0, earlier};
  // A strong write must not hide a weak one from the next strong access.
  if (!touch.stamp.writes || (touch.stamp.isStrong && cell.write.time)) {
    keep(cell, touch.stamp, touch.thread);
    return std::nullopt;
  }
  Cell before = std::exchange(cell, {.write = touch.stamp});
  if (touch.keepsValue)
    for (Stamp earlier : {before.older, before.recent, before.write})
      if (!isOrdered(earlier, touch.thread))
        keep(cell, earlier, touch.thread);
  return std::nullopt;
}

std::optional<Hazard> Hazards::record(const Touch &touch) {
  if (globalCells * sizeof(Cell) > kMaxGlobalCellBytes)
    return Hazard{Fault::TooLargeToCheck};
  std::optional<Hazard> hazard;
  forEachRun(touch.space, touch.address, touch.sizeBytes,
             [&](Cell &cell, uint64_t address) {
               hazard = update(cell, touch);
               if (hazard)
                 hazard->address = address;
               return !hazard;
             });
  return hazard;
}

void Hazards::complete(Space space, uint64_t address, int64_t sizeBytes,
                       int thread, Stamp done) {
  forEachRun(space, address, sizeBytes, [&](Cell &cell, uint64_t) {
    for (Stamp *stamp : {&cell.write, &cell.recent, &cell.older}) {
      if (stamp->time == Stamp::kInFlight && stamp->agent == thread) {
        stamp->time = done.time;
        stamp->agent = done.agent;
      }
    }
    return true;
  });
}
