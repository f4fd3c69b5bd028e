//===- Causes.cpp - Why a request wastes traffic, in words ----------------===//

#include "tf/Model/Causes.h"

#include "tf/Target/LaneGroups.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>
#include <set>

using namespace tf;
using llvm::formatv;

namespace {

/// Each distinct address of `lanes`, with the lowest lane that has it.
std::map<int64_t, int> lanesByAddress(const LaneAccess &access,
                                      LaneMask lanes) {
  std::map<int64_t, int> lowest;
  for (int lane = 0; lane < kWarpLanes; ++lane)
    if (lanes >> lane & 1)
      lowest.emplace(access.address[lane], lane);
  return lowest;
}

/// ", 32 B apart" if the rising addresses are evenly spaced.
std::string describeSpacing(llvm::ArrayRef<int64_t> addresses) {
  if (addresses.size() < 2)
    return "";
  int64_t step = addresses[1] - addresses[0];
  for (size_t i = 2; i < addresses.size(); ++i)
    if (addresses[i] - addresses[i - 1] != step)
      return "";
  return formatv(", {0} B apart", step);
}

std::string describeLanes(llvm::SmallVector<int> lanes) {
  llvm::sort(lanes);
  if (lanes.size() > 2 && lanes.back() - lanes.front() + 1 == int(lanes.size()))
    return formatv("lanes {0} to {1}", lanes.front(), lanes.back());
  return formatv("lanes {0} and {1}",
                 llvm::make_range(lanes.begin(), lanes.end() - 1),
                 lanes.back());
}

std::string describeSectors(const Target &target,
                            const SampleRequest &request) {
  const LaneAccess &access = request.access;
  const Counts &counts = request.counts;
  int sectorBytes = target.sectorBytes;
  int64_t touched = countGlobal(target, access).sectors;
  if (counts.fetchedSectors > touched)
    return formatv("fetches {0} sectors where it touches {1}: cp.async.cg "
                   "fetches a sector twice unless its halves land in one {2} B "
                   "block of the shared destination",
                   counts.fetchedSectors, touched, sectorBytes);

  llvm::SmallVector<int64_t> starts, lengths;
  for (auto [address, lane] : lanesByAddress(access, access.active)) {
    if (starts.empty() || starts.back() + lengths.back() != address) {
      starts.push_back(address);
      lengths.push_back(0);
    }
    lengths.back() += access.widthBytes;
  }
  auto [shortest, longest] = std::ranges::minmax(lengths);
  std::string text = formatv("covers {0} {1} of {2}{3} B{4}", starts.size(),
                             starts.size() == 1 ? "run" : "runs",
                             shortest == longest ? "" : "up to ", longest,
                             describeSpacing(starts));
  for (auto [start, length] : llvm::zip(starts, lengths)) {
    int64_t past = start & (sectorBytes - 1);
    if (llvm::divideCeil(past + length, sectorBytes) >
        llvm::divideCeil(length, sectorBytes)) {
      text += formatv(", {0}starting {1} B into a sector",
                      starts.size() == 1 ? "" : "one of them ", past);
      break;
    }
  }
  return formatv("{0}, so it uses {1} of the {2} B in its {3}", text,
                 counts.usefulBytes, counts.fetchedSectors * sectorBytes,
                 counts.fetchedSectors == 1 ? "sector" : "sectors");
}

/// The most lanes of one group that put different words in one bank, if any do.
std::optional<std::string> describeMeeting(const Target &target,
                                           const LaneAccess &access,
                                           SharedOperation operation) {
  int groupLanes = lanesPerWavefront(target, access, operation);
  struct Meeting {
    llvm::SmallVector<int64_t> words;
    llvm::SmallVector<int> lanes;
  } deepest;
  auto bankOf = [&](int64_t word) {
    return (word & (target.wavefrontBytes() - 1)) / target.bankBytes;
  };
  for (LaneMask group : laneGroups(target, groupLanes)) {
    std::map<int64_t, Meeting> banks;
    for (auto [address, lane] : lanesByAddress(access, access.active & group)) {
      int64_t word = address & -int64_t(target.bankBytes);
      Meeting &meeting = banks[bankOf(word)];
      if (!meeting.words.empty() && meeting.words.back() == word)
        continue;
      meeting.words.push_back(word);
      meeting.lanes.push_back(lane);
      if (meeting.words.size() > deepest.words.size())
        deepest = meeting;
    }
  }
  if (deepest.words.size() < 2)
    return std::nullopt;
  return formatv("{0}{1}{2} meet in bank {3}", describeLanes(deepest.lanes),
                 describeSpacing(deepest.words),
                 describeSpacing(deepest.words).empty() ? "" : ",",
                 bankOf(deepest.words.front()));
}

/// Why cp.async.cg needs more wavefronts than its vectors fill.
std::string describeRoutes(const Target &target, const AsyncRequest &copy) {
  std::map<int64_t, std::set<int64_t>> sharedByGlobal;
  for (int lane = 0; lane < kWarpLanes; ++lane)
    if (copy.source.active >> lane & 1)
      sharedByGlobal[copy.source.address[lane] & -target.lineBytes].insert(
          copy.destination.address[lane] & -target.lineBytes);
  size_t pairs = 0;
  for (const auto &lines : llvm::make_second_range(sharedByGlobal))
    pairs += lines.size();
  AsyncRequest plain{copy.source, copy.destination, true};
  if (int64_t(pairs) <= countAsyncDestination(target, plain).idealWavefronts)
    return "a wavefront of cp.async.cg moves all its vectors alike, and the "
           "shared layout reorders those of one line unevenly";
  return formatv("a wavefront of cp.async.cg joins one {0} B global line to "
                 "one shared line, and this request reads {1} global {2} and "
                 "makes {3} such pairs",
                 target.lineBytes.value, sharedByGlobal.size(),
                 sharedByGlobal.size() == 1 ? "line" : "lines", pairs);
}

std::string describeAsyncConflict(const Target &target,
                                  const AsyncRequest &copy) {
  AsyncRequest readers{copy.source, copy.destination, true};
  readers.source.active = readers.destination.active &= ~copy.zeroed;
  if (Counts own =
          copy.bypassesL1 ? countAsyncDestination(target, readers) : Counts();
      own.wavefronts > own.idealWavefronts)
    return describeRoutes(target, readers);
  if (auto meeting =
          describeMeeting(target, copy.destination, SharedOperation::Store))
    return *meeting;
  if (auto meeting =
          describeMeeting(target, readers.source, SharedOperation::Store))
    return "cp.async reads through the banks of L1, where the global "
           "addresses of " +
           *meeting;
  return "lanes that use one address take turns, as cp.async has no broadcast";
}

std::string describeConflict(const Target &target,
                             const SampleRequest &request) {
  return formatv(
      "takes {0} wavefronts where {1} would do: {2}", request.counts.wavefronts,
      request.counts.idealWavefronts,
      request.asyncCopy
          ? describeAsyncConflict(target, *request.asyncCopy)
          : describeMeeting(target, request.access, request.operation)
                .value_or("its lanes meet in a bank"));
}

} // namespace

std::optional<Cause> tf::explainRequest(const Target &target,
                                        const SampleRequest &request) {
  if (wastedBytes(target, request.counts) <= 0)
    return std::nullopt;
  std::string traffic = trafficName(request.traffic).str();
  llvm::replace(traffic, '_', ' ');
  bool global = isGlobal(request.traffic);
  return Cause{global ? Cause::Figure::Utilization : Cause::Figure::Conflicts,
               formatv("one {0} {1}", traffic,
                       global ? describeSectors(target, request)
                              : describeConflict(target, request))};
}

bool tf::movesOneScalar(const TransferResult &transfer) {
  const Figures *figures = judgedFigures(transfer.efficiency);
  if (!figures || !figures->widthBytes())
    return false;
  return llvm::all_of(kAllTraffic, [&](Traffic traffic) {
    const std::optional<SideFigures> &side = (*figures)[traffic];
    if (!side)
      return true;
    const Counts &total = side->total;
    if (isGlobal(traffic))
      return total.sectors == total.requests &&
             side->perRequest(&Counts::usefulBytes) <=
                 Ratio{side->widthBytes, 1};
    // The bytes of shared requests are not counted, so a sample must tell.
    return total.wavefronts == total.requests &&
           llvm::any_of(transfer.samples, [&](const SampleRequest &sample) {
             return sample.traffic == traffic &&
                    lanesByAddress(sample.access, sample.access.active)
                            .size() == 1;
           });
  });
}
