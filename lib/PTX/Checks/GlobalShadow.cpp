//===- GlobalShadow.cpp - Which blocks have touched each global byte ------===//

#include "GlobalShadow.h"

using namespace tf;
using namespace tf::ptx;

void GlobalShadow::Page::split(int newShift) {
  if (newShift >= pieceShift)
    return;
  llvm::SmallVector<StateId, 2> finer;
  finer.reserve(kPageBytes >> newShift);
  for (StateId state : states)
    finer.append(size_t{1} << (pieceShift - newShift), state);
  states = std::move(finer);
  pieceShift = newShift;
}

GlobalShadow::Page &GlobalShadow::pageAt(uint64_t address) {
  uint64_t region = regionOf(address),
           page = (address - regionBase(region)) >> kPageShift;
  if (region >= pages.size())
    pages.resize(region + 1);
  if (page >= pages[region].size())
    pages[region].resize(page + 1);
  return pages[region][page];
}

GlobalShadow::StateId GlobalShadow::findUnordered(StateId latest,
                                                  uint32_t block,
                                                  IsOrdered isOrdered) const {
  StateId id = latest;
  while (id && (states[id].by.block == block ||
                (isOrdered && isOrdered(states[id].by))))
    id = states[id].previous;
  return id;
}

GlobalShadow::Transition GlobalShadow::computeTransition(StateId from,
                                                         const Access &access,
                                                         IsOrdered isOrdered) {
  auto [block, stamp] = access.by;
  auto kind = Kind(stamp.writes + 2 * stamp.isStrong);
  State state{states[from].latest, 0, access.by};
  Transition result{from};
  // Weak writes come last, so that one which may agree hides no other race.
  for (Kind other : {WeakRead, StrongRead, StrongWrite, WeakWrite}) {
    bool writes = other == WeakWrite || other == StrongWrite;
    if (result.rival || !(writes || stamp.writes) ||
        (other >= StrongRead && stamp.isStrong))
      continue;
    result.rival = findUnordered(state.latest[other], block, isOrdered);
    result.mayAgree = kind == WeakWrite && other == WeakWrite;
  }

  if (access.observes)
    state.latest[StrongWrite] = 0;
  if (isOrdered && kind == WeakWrite && !result.rival)
    state.latest = {};
  state.previous = state.latest[kind];
  // With no order among blocks, two of them are enough to race with any.
  if (!isOrdered && state.previous &&
      (states[state.previous].by.block == block ||
       states[state.previous].previous))
    return result;
  result.next = state.latest[kind] = states.size();
  states.push_back(state);
  return result;
}

GlobalShadow::Transition GlobalShadow::transition(StateId from,
                                                  const Access &access,
                                                  IsOrdered isOrdered) {
  if (std::exchange(transitionsBlock, access.by.block) != access.by.block)
    transitions.clear();
  auto [known, isNew] =
      transitions.try_emplace({from, std::bit_cast<uint64_t>(access.by.stamp)});
  if (isNew) {
    known->second = computeTransition(from, access, isOrdered);
    // The same access again changes nothing.
    Transition result = known->second;
    transitions.try_emplace(
        {result.next, std::bit_cast<uint64_t>(access.by.stamp)}, result);
    return result;
  }
  return known->second;
}

std::optional<GlobalShadow::Race>
GlobalShadow::recordInPage(const Access &access, IsOrdered isOrdered) {
  Page &page = pageAt(access.address);
  uint64_t first = access.address % kPageBytes, end = first + access.sizeBytes;
  page.split(std::countr_zero(first | end));
  if (access.data && !page.written)
    page.written = std::make_unique<std::array<uint8_t, kPageBytes>>();

  for (uint64_t at = first; at < end;) {
    StateId from = page.states[at >> page.pieceShift];
    Transition step = transition(from, access, isOrdered);
    uint64_t start = at;
    for (; at < end && page.states[at >> page.pieceShift] == from;
         at += uint64_t{1} << page.pieceShift)
      page.states[at >> page.pieceShift] = step.next;
    if (!step.rival)
      continue;
    if (step.mayAgree && access.data)
      while (start < at && (*page.written)[start] == access.data[start - first])
        ++start;
    if (start < at)
      return Race{access.address - first + start, states[step.rival].by};
  }
  if (access.data)
    std::copy_n(access.data, access.sizeBytes, &(*page.written)[first]);
  return std::nullopt;
}

std::optional<GlobalShadow::Race> GlobalShadow::record(const Access &access,
                                                       IsOrdered isOrdered) {
  Access part = access;
  // Only what can order an access tells two of one instruction apart.
  Stamp &stamp = part.by.stamp;
  if (!isOrdered)
    stamp.time = stamp.agent = 0;
  else if (stamp.agent < kFirstMbarrierAgent)
    stamp.agent -= stamp.agent % kWarpLanes;

  for (uint64_t end = access.address + access.sizeBytes; part.address < end;) {
    part.sizeBytes =
        std::min(end, llvm::alignTo(part.address + 1, kPageBytes)) -
        part.address;
    if (std::optional<Race> race = recordInPage(part, isOrdered))
      return race;
    part.address += part.sizeBytes;
    part.data += part.data ? part.sizeBytes : 0;
  }
  return std::nullopt;
}
