//===- Request.cpp - What one instruction of one warp costs ---------------===//

#include "tf/Model/Request.h"

#include "Lanes.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <bit>
#include <limits>

using namespace tf;

namespace {

constexpr int64_t Counts::*kCountFields[] = {
    &Counts::requests,    &Counts::sectors,    &Counts::fetchedSectors,
    &Counts::usefulBytes, &Counts::wavefronts, &Counts::idealWavefronts,
    &Counts::idealSectors};

LaneMask readingLanes(const LaneAccess &access,
                      llvm::ArrayRef<uint8_t> sourceBytes) {
  LaneMask lanes = access.active;
  for (size_t lane = 0; lane < sourceBytes.size(); ++lane)
    if (!sourceBytes[lane])
      lanes &= ~(LaneMask{1} << lane);
  return lanes;
}

/// Lanes at one address count once, with the longest of their reads.
int64_t distinctSourceBytes(const LaneAccess &access, LaneMask lanes,
                            llvm::ArrayRef<uint8_t> sourceBytes) {
  LaneKeys<std::pair<int64_t, int>> keys;
  forEachLane(lanes, [&](int lane) {
    keys.add({access.address[lane], sourceBytes[lane]});
  });
  auto reads = keys.distinct();
  int64_t bytes = 0;
  for (size_t i = 0; i < reads.size(); ++i)
    if (i + 1 == reads.size() || reads[i + 1].first != reads[i].first)
      bytes += reads[i].second;
  return bytes;
}

bool pairsUp(const LaneAccess &access, int partnerBit) {
  bool paired = true;
  forEachLane(access.active, [&](int lane) {
    int partner = lane ^ partnerBit;
    paired &= !(access.active >> partner & 1) ||
              access.address[lane] == access.address[partner];
  });
  return paired;
}

/// The most distinct words that `lanes` put in one bank.
int deepestBank(const Target &target, const LaneAccess &access,
                LaneMask lanes) {
  // An aligned access covers whole runs of banks, so its first word stands for
  // all of them.
  int slotShift = log2Of(std::max<int>(access.widthBytes, target.bankBytes));
  int64_t slotMask = (target.wavefrontBytes() >> slotShift) - 1;
  // Most requests have one word in each bank that they use.
  constexpr size_t kMaxBanks = std::numeric_limits<uint64_t>::digits;
  std::array<int64_t, kMaxBanks> last;
  auto slotOf = [&](int lane) { return access.address[lane] >> slotShift; };
  forEachLane(lanes,
              [&](int lane) { last[slotOf(lane) & slotMask] = slotOf(lane); });
  LaneMask others = 0;
  forEachLane(lanes, [&](int lane) {
    others |= LaneMask(last[slotOf(lane) & slotMask] != slotOf(lane)) << lane;
  });
  if (!others)
    return 1;
  // For each bank, one lane of each of its other words.
  std::array<LaneMask, kMaxBanks> owners{};
  std::array<uint8_t, kMaxBanks> depth{};
  int deepest = 0;
  forEachLane(others, [&](int lane) {
    int64_t bank = slotOf(lane) & slotMask;
    for (LaneMask rest = owners[bank]; rest; rest &= rest - 1)
      if (slotOf(std::countr_zero(rest)) == slotOf(lane))
        return;
    owners[bank] |= LaneMask{1} << lane;
    deepest = std::max<int>(deepest, ++depth[bank]);
  });
  return 1 + deepest;
}

} // namespace

Counts &Counts::operator+=(const Counts &other) {
  for (auto field : kCountFields)
    if (llvm::AddOverflow(this->*field, other.*field, this->*field))
      this->*field = std::numeric_limits<int64_t>::max();
  return *this;
}

Counts Counts::operator*(int64_t times) const {
  Counts product;
  for (auto field : kCountFields)
    if (llvm::MulOverflow(this->*field, times, product.*field))
      product.*field = std::numeric_limits<int64_t>::max();
  return product;
}

Counts tf::countGlobal(const Target &target, const LaneAccess &access,
                       llvm::ArrayRef<uint8_t> sourceBytes) {
  LaneMask lanes = readingLanes(access, sourceBytes);
  if (!lanes)
    return {};
  LaneKeys<int64_t> keys;
  forEachLane(lanes, [&](int lane) { keys.add(access.address[lane]); });
  llvm::ArrayRef<int64_t> addresses = keys.distinct();

  int sectorShift = log2Of(target.sectorBytes);
  int64_t sectors = 1;
  for (size_t i = 1; i < addresses.size(); ++i)
    sectors += addresses[i] >> sectorShift != addresses[i - 1] >> sectorShift;
  int64_t usefulBytes = sourceBytes.empty()
                            ? std::ssize(addresses) * access.widthBytes
                            : distinctSourceBytes(access, lanes, sourceBytes);
  return {.requests = 1,
          .sectors = sectors,
          .fetchedSectors = sectors,
          .usefulBytes = usefulBytes,
          .idealSectors =
              (usefulBytes + target.sectorBytes - 1) >> sectorShift};
}

Counts tf::countBypassingCopy(const Target &target, const LaneAccess &source,
                              const LaneAccess &destination,
                              llvm::ArrayRef<uint8_t> sourceBytes) {
  Counts counts = countGlobal(target, source, sourceBytes);
  int sectorShift = log2Of(target.sectorBytes);
  int lineShift = log2Of(target.lineBytes);
  LaneMask lanes = readingLanes(source, sourceBytes);

  // A lane's shared block and global sector, then which half it has of each.
  using Halves = std::tuple<int64_t, int64_t, int>;
  LaneKeys<Halves> halves;
  forEachLane(lanes, [&](int lane) {
    int64_t from = source.address[lane], to = destination.address[lane];
    int halfShift = sectorShift - 1;
    halves.add({to >> sectorShift, from >> sectorShift,
                (to >> halfShift & 1) * 2 + (from >> halfShift & 1)});
  });
  llvm::ArrayRef<Halves> sorted = halves.distinct();
  counts.sectors = !sorted.empty();
  counts.fetchedSectors = std::popcount(lanes);
  for (size_t i = 1; i < sorted.size(); ++i) {
    auto [block, sector, half] = sorted[i];
    auto [lastBlock, lastSector, lastHalf] = sorted[i - 1];
    bool sameLine = !((sector ^ lastSector) >> (lineShift - sectorShift));
    counts.sectors += block != lastBlock || !sameLine;
    counts.fetchedSectors -=
        block == lastBlock && sector == lastSector && (half ^ lastHalf) == 3;
  }
  return counts;
}

int tf::lanesPerWavefront(const Target &target, int widthBytes) {
  return std::min(kWarpLanes, target.wavefrontBytes() / widthBytes);
}

int tf::lanesPerWavefront(const Target &target, const LaneAccess &access,
                          SharedOperation operation) {
  int lanes = lanesPerWavefront(target, access.widthBytes);
  bool paired = operation == SharedOperation::Load && lanes < kWarpLanes &&
                (pairsUp(access, 1) || pairsUp(access, 2));
  return paired ? 2 * lanes : lanes;
}

Counts tf::countShared(const Target &target, const LaneAccess &access,
                       SharedOperation operation) {
  Counts counts{.requests = access.active != 0};
  for (LaneMask group :
       laneGroups(target, lanesPerWavefront(target, access, operation))) {
    if (LaneMask lanes = access.active & group) {
      counts.wavefronts += deepestBank(target, access, lanes);
      ++counts.idealWavefronts;
    }
  }
  return counts;
}
