//===- Tally.cpp - The counts of each memory instruction ------------------===//

#include "Tally.h"

#include "llvm/Support/xxhash.h"

using namespace tf;
using namespace tf::ptx;

constexpr size_t kMaxSharedPatterns = 1 << 14;

static void addTo(int64_t &sum, int64_t term) {
  sum = std::min<uint64_t>(uint64_t(sum) + uint64_t(term), INT64_MAX);
}

void SideTally::merge(const SideTally &other) {
  figures.total += other.figures.total;
  figures.widthBytes = std::max(figures.widthBytes, other.figures.widthBytes);
  figures.bypassesL1 |= other.figures.bypassesL1;
  if (std::pair(other.costliestWasteBytes, costliestBlock) >
      std::pair(costliestWasteBytes, other.costliestBlock)) {
    costliest = other.costliest;
    costliestWasteBytes = other.costliestWasteBytes;
    costliestBlock = other.costliestBlock;
  }
}

static void mergeAccess(AccessTally &into, AccessTally &from) {
  for (auto [side, other] : llvm::zip(into.sides, from.sides)) {
    if (!side)
      side = std::move(other);
    else if (other)
      side->merge(*other);
  }
  addTo(into.uncostedRequests, from.uncostedRequests);
  addTo(into.bulkBytes, from.bulkBytes);

  into.ran |= from.ran;
  into.unknownAddress |= from.unknownAddress;
  into.unknownPredicate |= from.unknownPredicate;
  if (from.unknownBranch)
    into.unknownBranch =
        std::min(*from.unknownBranch, into.unknownBranch.value_or(~0u));
}

void Tally::merge(Tally &&other) {
  accesses.resize(other.accesses.size());
  for (auto [into, from] : llvm::zip(accesses, other.accesses))
    mergeAccess(into, from);
  for (const auto &[hash, pattern] : other.sharedPatterns)
    if (auto [entry, isNew] = sharedPatterns.try_emplace(hash, pattern); !isNew)
      addTo(entry->second.requests, pattern.requests);
  droppedSharedPatterns |= other.droppedSharedPatterns;
  warpInstructions += other.warpInstructions;
  requests += other.requests;
  readRegions.insert_range(other.readRegions);
  writtenRegions.insert_range(other.writtenRegions);
}

/// The last request of one side, and how often it has come since it was costed.
struct Counter::Repeat {
  Lanes address{}, sourceBytes{}, destination{};
  LaneMask lanes = 0;
  int widthBytes = 0;
  Counts counts;
  int64_t times = 0;
};

/// Whether all of `lanes` moved by one multiple of `periodBytes`.
static bool isShifted(const Lanes &now, const Lanes &before, LaneMask lanes,
                      uint64_t periodBytes) {
  uint64_t shift = now[firstLane(lanes)] - before[firstLane(lanes)];
  uint64_t differs = shift & (periodBytes - 1);
  if (lanes == kAllLanes)
    for (int lane = 0; lane < kWarpLanes; ++lane)
      differs |= (now[lane] - before[lane]) ^ shift;
  else
    for (int lane : EachLane{lanes})
      differs |= (now[lane] - before[lane]) ^ shift;
  return !differs;
}

static LaneAccess toLaneAccess(const Request &request, const Lanes &address) {
  LaneAccess access{request.widthBytes, request.lanes};
  for (int lane : EachLane{request.lanes})
    access.address[lane] = address[lane] & INT64_MAX;
  return access;
}

Counter::Counter(const LaunchState &launch)
    : launch(launch), repeats(launch.program.accesses.size()) {
  tally.accesses.resize(repeats.size());
}

Counter::~Counter() = default;

void Counter::startBlock(int64_t index, int64_t blockWeight) {
  block = index;
  weight = blockWeight;
}

void Counter::count(uint32_t access, const Request &request) {
  bool isShared = request.traffic >= Traffic::SharedLoad;
  std::unique_ptr<Repeat> &last = repeats[access][isShared];
  if (!last) {
    last = std::make_unique<Repeat>();
    tally.accesses[access].sides[isShared] = std::make_unique<SideTally>();
  }
  const Target &target = launch.target;
  bool isRepeat =
      last->lanes == request.lanes && last->widthBytes == request.widthBytes &&
      isShifted(request.address, last->address, request.lanes,
                isShared ? target.wavefrontBytes() : target.lineBytes) &&
      (!request.sourceBytes || *request.sourceBytes == last->sourceBytes) &&
      (!request.destination ||
       isShifted(*request.destination, last->destination, request.lanes,
                 target.sectorBytes));
  if (!isRepeat) {
    flush(access, isShared);
    cost(access, request, *last);
  }
  addTo(last->times, weight);
  ++tally.requests;
  if (isShared && launch.keepsSharedPatterns)
    keepPattern(access, request);
}

void Counter::flush(uint32_t access, bool isShared) {
  if (Repeat *last = repeats[access][isShared].get())
    tally.accesses[access].sides[isShared]->figures.total +=
        last->counts * std::exchange(last->times, 0);
}

void Counter::cost(uint32_t access, const Request &request, Repeat &repeat) {
  repeat.address = request.address;
  repeat.lanes = request.lanes;
  repeat.widthBytes = request.widthBytes;
  llvm::SmallVector<uint8_t, kWarpLanes> sourceBytes;
  if (request.sourceBytes) {
    repeat.sourceBytes = *request.sourceBytes;
    sourceBytes.assign(repeat.sourceBytes.begin(), repeat.sourceBytes.end());
  }

  const Target &target = launch.target;
  LaneAccess lanes = toLaneAccess(request, request.address);
  AccessTally &site = tally.accesses[access];
  bool isShared = !isGlobal(request.traffic);
  if (isShared) {
    repeat.counts = countShared(target, lanes, request.operation);

  } else if (request.destination) {
    repeat.destination = *request.destination;
    repeat.counts = countBypassingCopy(
        target, lanes, toLaneAccess(request, repeat.destination), sourceBytes);
  } else {
    repeat.counts = countGlobal(target, lanes, sourceBytes);
  }

  SideTally &side = *site.sides[isShared];
  side.figures.widthBytes =
      std::max(side.figures.widthBytes, request.widthBytes);
  side.figures.bypassesL1 = request.destination != nullptr;
  Figures alone;
  alone[request.traffic] = {request.widthBytes, repeat.counts};
  if (int64_t waste = alone.wastedBytes(target);
      waste > side.costliestWasteBytes) {
    side.costliest = {request.traffic, lanes, repeat.counts, request.operation};
    side.costliestWasteBytes = waste;
    side.costliestBlock = block;
  }
}

void Counter::keepPattern(uint32_t access, const Request &request) {
  LaneAccess lanes = toLaneAccess(request, request.address);
  uint64_t hash = llvm::hash_combine(llvm::xxh3_64bits(bytesOf(lanes.address)),
                                     lanes.active, lanes.widthBytes, access);
  if (tally.sharedPatterns.size() == kMaxSharedPatterns &&
      !tally.sharedPatterns.contains(hash)) {
    tally.droppedSharedPatterns = true;
    return;
  }
  auto entry = tally.sharedPatterns.try_emplace(
      hash, SharedPatternTally{access, request.operation, lanes, 0});
  addTo(entry.first->second.requests, weight);
}

void Counter::countUncosted(uint32_t access, int64_t bulkBytes) {
  AccessTally &site = tally.accesses[access];
  addTo(site.uncostedRequests, weight);
  addTo(site.bulkBytes,
        std::min<uint64_t>(
            llvm::SaturatingMultiply<uint64_t>(bulkBytes, weight), INT64_MAX));
}

Tally Counter::finish() {
  for (size_t access = 0; access < repeats.size(); ++access)
    for (bool isShared : {false, true})
      flush(access, isShared);
  return std::move(tally);
}
