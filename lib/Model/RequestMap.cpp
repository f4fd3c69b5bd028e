//===- RequestMap.cpp - Where one request's lanes land --------------------===//

#include "tf/Model/RequestMap.h"

#include "Lanes.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <map>

using namespace tf;

namespace {

llvm::SmallVector<int, kWarpLanes> lanesOf(LaneMask mask) {
  llvm::SmallVector<int, kWarpLanes> lanes;
  forEachLane(mask, [&](int lane) { lanes.push_back(lane); });
  return lanes;
}

/// `shareFetch` tells whether some lanes of one sector are served together.
RequestMap mapSectors(const Target &target, const LaneAccess &access,
                      llvm::function_ref<bool(LaneMask)> shareFetch) {
  std::map<int64_t, llvm::SmallVector<LaneMask, 2>> fetchesBySector;
  for (int lane : lanesOf(access.active)) {
    auto &fetches = fetchesBySector[access.address[lane] & -target.sectorBytes];
    auto *shared = llvm::find_if(fetches, [&](LaneMask lanes) {
      return shareFetch(lanes | laneBit(lane));
    });
    (shared == fetches.end() ? fetches.emplace_back() : *shared) |=
        laneBit(lane);
  }

  RequestMap map;
  map.cellBytes = std::min<int>(access.widthBytes, target.bankBytes);
  for (const auto &[sector, fetches] : fetchesBySector) {
    int64_t origin = fetchesBySector.begin()->first & -target.lineBytes;
    for (auto [index, lanes] : llvm::enumerate(fetches)) {
      RequestRow row{.offsetBytes = sector - origin, .repeated = index > 0};
      row.cells.resize(target.sectorBytes / map.cellBytes);
      for (int lane : lanesOf(lanes)) {
        int64_t start = access.address[lane] - sector;
        int64_t end =
            std::min<int64_t>(start + access.widthBytes, target.sectorBytes);
        for (int64_t byte = start; byte < end; byte += map.cellBytes)
          row.cells[byte / map.cellBytes] |= laneBit(lane);
      }
      map.rows.push_back(std::move(row));
    }
  }
  return map;
}

RequestMap mapGlobal(const Target &target, const TransferResult &transfer,
                     const SampleRequest &sample) {
  const LaneAccess &source = sample.access;
  if (sample.counts.fetchedSectors == std::popcount(source.active))
    return mapSectors(target, source, [](LaneMask) { return false; });

  // Which lanes of cp.async.cg share a fetch depends on the destination.
  for (const SampleRequest &other : transfer.samples) {
    if (other.traffic != Traffic::AsyncSharedStore ||
        sample.counts == countGlobal(target, source) ||
        sample.counts != countBypassingCopy(target, source, other.access))
      continue;
    return mapSectors(target, source, [&](LaneMask lanes) {
      LaneAccess some = source;
      some.active = lanes;
      return countBypassingCopy(target, some, other.access).fetchedSectors == 1;
    });
  }
  return mapSectors(target, source, [](LaneMask) { return true; });
}

RequestMap mapShared(const Target &target, const SampleRequest &sample) {
  const LaneAccess &access = sample.access;
  RequestMap map;
  map.cellBytes = target.bankBytes;
  map.groupLanes = lanesPerWavefront(target, access, sample.operation);
  for (LaneMask group : laneGroups(target, map.groupLanes)) {
    size_t firstRow = map.rows.size();
    std::vector<llvm::SmallVector<int64_t, 2>> wordsByBank(target.banks);
    for (int lane : lanesOf(access.active & group)) {
      for (int byte = 0; byte < access.widthBytes; byte += target.bankBytes) {
        int64_t word =
            llvm::divideFloorSigned(access.address[lane] + byte, map.cellBytes);
        int64_t bank = word & (target.banks - 1);
        auto &words = wordsByBank[bank];
        size_t depth = llvm::find(words, word) - words.begin();
        if (depth == words.size())
          words.push_back(word);
        if (firstRow + depth == map.rows.size())
          map.rows.push_back({.cells = std::vector<LaneMask>(target.banks),
                              .firstLane = std::countr_zero(group),
                              .repeated = depth > 0});
        map.rows[firstRow + depth].cells[bank] |= laneBit(lane);
      }
    }
  }
  return map;
}

RequestMap mapAsync(const Target &target, const AsyncRequest &request) {
  const LaneAccess &access = request.destination;
  RequestMap map;
  map.cellBytes = target.bankBytes;
  // cp.async.cg picks the lanes of a wavefront from the whole warp.
  bool hasGroups = !request.bypassesL1;
  map.groupLanes =
      hasGroups ? lanesPerWavefront(target, access.widthBytes) : kWarpLanes;
  auto ideal = size_t(countAsyncDestination(target, request).idealWavefronts);
  for (LaneMask lanes : asyncWavefronts(target, request)) {
    RequestRow row{.cells = std::vector<LaneMask>(target.banks)};
    row.firstLane = lanes ? std::countr_zero(lanes) & -map.groupLanes
                          : map.rows.back().firstLane;
    row.repeated = hasGroups ? !map.rows.empty() &&
                                   map.rows.back().firstLane == row.firstLane
                             : map.rows.size() >= ideal;
    forEachLane(lanes, [&](int lane) {
      for (int byte = 0; byte < access.widthBytes; byte += target.bankBytes)
        row.cells[((access.address[lane] + byte) &
                   (target.wavefrontBytes() - 1)) /
                  target.bankBytes] |= laneBit(lane);
    });
    map.rows.push_back(std::move(row));
  }
  return map;
}

} // namespace

RequestMap tf::mapRequest(const Target &target, const TransferResult &transfer,
                          const SampleRequest &sample) {
  if (sample.asyncCopy)
    return mapAsync(target, *sample.asyncCopy);
  return isGlobal(sample.traffic) ? mapGlobal(target, transfer, sample)
                                  : mapShared(target, sample);
}
