//===- AsyncCopy.cpp - What the shared side of cp.async costs -------------===//

#include "tf/Model/AsyncCopy.h"

#include "Lanes.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace tf;

namespace {

using LaneMasks = std::array<LaneMask, kWarpLanes>;

/// For each of `lanes`, those of them whose addresses start in the same bank.
void addBankMates(const Target &target, const LaneAccess &access,
                  LaneMask lanes, LaneMasks &mates) {
  int shift = log2Of(access.widthBytes);
  auto slotOf = [&](int lane) {
    return (access.address[lane] & (target.wavefrontBytes() - 1)) >> shift;
  };
  LaneMasks bySlot{};
  forEachLane(lanes, [&](int lane) { bySlot[slotOf(lane)] |= laneBit(lane); });
  forEachLane(lanes, [&](int lane) { mates[lane] |= bySlot[slotOf(lane)]; });
}

/// The rule of cp.async.ca, in which L1 has the same banks as shared memory.
/// Calls `visit` for each group of lanes with its wavefronts, and with the
/// lanes that share a bank with each lane, on either side. A zeroed lane does
/// not use the banks of L1.
template <typename Visit>
void forEachGroup(const Target &target, const AsyncRequest &request,
                  Visit visit) {
  const LaneAccess &to = request.destination;
  LaneMasks mates{};
  for (LaneMask group :
       laneGroups(target, lanesPerWavefront(target, to.widthBytes))) {
    LaneMask lanes = to.active & group;
    if (!lanes)
      continue;
    addBankMates(target, to, lanes, mates);
    addBankMates(target, request.source, lanes & ~request.zeroed, mates);
    int wavefronts = 0;
    forEachLane(lanes, [&](int lane) {
      wavefronts = std::max(wavefronts, std::popcount(mates[lane]));
    });
    visit(lanes, wavefronts, mates);
  }
}

/// The rule of cp.async.cg, which moves only the lanes that read. Returns the
/// lanes of each wavefront.
llvm::SmallVector<LaneMask, kWarpLanes>
bypassingWavefronts(const Target &target, const AsyncRequest &request) {
  const auto &from = request.source.address, &to = request.destination.address;
  int64_t half = target.sectorBytes / 2;
  llvm::SmallVector<LaneMask, kWarpLanes> wavefronts;
  // Lanes affect one another only if they write to one shared line.
  for (LaneMask left = request.destination.active; left;) {
    int64_t line = to[std::countr_zero(left)] & -target.lineBytes;
    llvm::SmallVector<int, 8> lanes;
    forEachLane(left, [&](int lane) {
      if ((to[lane] & -target.lineBytes) != line)
        return;
      left &= ~laneBit(lane);
      // Of several lanes that write one address, the lowest does.
      if (llvm::none_of(lanes, [&](int low) { return to[low] == to[lane]; }))
        lanes.push_back(lane);
    });
    llvm::erase_if(lanes,
                   [&](int lane) { return request.zeroed & laneBit(lane); });

    // A vector that goes to the same half of several blocks takes turns.
    std::array<uint8_t, kWarpLanes> turn;
    for (int lane : lanes)
      turn[lane] = llvm::count_if(lanes, [&](int other) {
        return other > lane && from[other] == from[lane] &&
               !((to[other] ^ to[lane]) & half);
      });

    // A wavefront writes the same halves of all its 32 B blocks.
    using Key = std::tuple<std::array<int64_t, 3>, int64_t, int>;
    llvm::SmallVector<Key, 8> keys;
    size_t first = wavefronts.size();
    for (int lane : lanes) {
      bool fillsBlock = llvm::any_of(lanes, [&](int other) {
        return from[other] == (from[lane] ^ half) &&
               to[other] == (to[lane] ^ half) && turn[other] == turn[lane];
      });
      Key key(bypassingRoute(target, from[lane], to[lane]),
              fillsBlock ? -1 : to[lane] & half, turn[lane]);
      size_t index = llvm::find(keys, key) - keys.begin();
      if (index == keys.size()) {
        keys.push_back(key);
        wavefronts.push_back(0);
      }
      wavefronts[first + index] |= laneBit(lane);
    }
  }
  return wavefronts;
}

/// Whether the rule of cp.async.ca applies. It does to a cp.async.cg too, in
/// addition to its own rule, if the request may have zeros to write.
bool isServedInGroups(const AsyncRequest &request) {
  return !request.bypassesL1 || request.fill == AsyncFill::Size ||
         (request.zeroed & request.destination.active);
}

} // namespace

std::array<int64_t, 3> tf::bypassingRoute(const Target &target, int64_t source,
                                          int64_t destination) {
  // A wavefront can swap the halves of all its sectors, and can move sectors
  // within their line by distances that are all even or all odd.
  return {source & -target.lineBytes, destination & -target.lineBytes,
          (source ^ destination) & (2 * target.sectorBytes - 1)};
}

int64_t tf::idealBypassingWavefronts(const Target &target, int64_t vectors,
                                     int64_t globalLines) {
  int64_t dense = llvm::divideCeil(vectors * target.widestAsyncBytes,
                                   target.wavefrontBytes());
  // No shared layout saves rows of half a line from taking a wavefront each.
  return globalLines <= 2 * dense ? std::max(dense, globalLines) : dense;
}

int tf::mostWavefrontsPerLane(bool bypassesL1, AsyncFill fill) {
  return bypassesL1 && fill != AsyncFill::None ? 2 : 1;
}

Counts tf::countAsyncDestination(const Target &target,
                                 const AsyncRequest &request) {
  Counts counts{.requests = request.destination.active != 0};
  if (request.bypassesL1) {
    LaneKeys<int64_t> lines;
    int64_t vectors = 0;
    for (LaneMask lanes : bypassingWavefronts(target, request)) {
      ++counts.wavefronts;
      vectors += std::popcount(lanes);
      lines.add(request.source.address[std::countr_zero(lanes)] &
                -target.lineBytes);
    }
    // A request that takes more than its lines do is held to the dense count.
    bool oneEach = std::ssize(lines.distinct()) == counts.wavefronts;
    counts.idealWavefronts = idealBypassingWavefronts(
        target, vectors, oneEach ? counts.wavefronts : 0);
  }
  if (isServedInGroups(request))
    forEachGroup(target, request,
                 [&](LaneMask, int wavefronts, const LaneMasks &) {
                   counts.wavefronts += wavefronts;
                   ++counts.idealWavefronts;
                 });
  return counts;
}

llvm::SmallVector<LaneMask> tf::asyncWavefronts(const Target &target,
                                                const AsyncRequest &request) {
  llvm::SmallVector<LaneMask> wavefronts;
  if (request.bypassesL1)
    wavefronts = bypassingWavefronts(target, request);
  if (!isServedInGroups(request))
    return wavefronts;
  forEachGroup(target, request,
               [&](LaneMask lanes, int count, const LaneMasks &mates) {
                 // A lane has fewer than `count` others in its way.
                 size_t first = wavefronts.size();
                 wavefronts.resize(first + count);
                 forEachLane(lanes, [&](int lane) {
                   size_t index = first;
                   while (wavefronts[index] & mates[lane])
                     ++index;
                   wavefronts[index] |= laneBit(lane);
                 });
               });
  return wavefronts;
}
