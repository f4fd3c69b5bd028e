//===- Tally.cpp - The counts of each memory instruction ------------------===//

#include "Tally.h"

#include "llvm/Support/xxhash.h"

using namespace tf;
using namespace tf::ptx;

constexpr size_t kMaxSharedPatterns = 1 << 14;
/// This many adjacent scalars may be a struct's fields. More are an array.
constexpr int64_t kScalarSteps = 4;
/// How many walks of one warp through one buffer are followed at a time.
constexpr size_t kMaxWalks = 16;

static void addTo(int64_t &sum, int64_t term) {
  sum = std::min<uint64_t>(uint64_t(sum) + uint64_t(term), INT64_MAX);
}

void SideTally::merge(const SideTally &other) {
  figures.total += other.figures.total;
  figures.widthBytes = std::max(figures.widthBytes, other.figures.widthBytes);
  figures.bypassesL1 |= other.figures.bypassesL1;
  if (std::pair(other.costliestRank, costliestBlock) >
      std::pair(costliestRank, other.costliestBlock)) {
    costliest = other.costliest;
    costliestRank = other.costliestRank;
    costliestBlock = other.costliestBlock;
  }
}

void ClassTally::merge(const ClassTally &other) {
  for (auto [side, added] : llvm::zip(sides, other.sides)) {
    if (added && !side)
      side = std::make_unique<SideTally>();
    if (added)
      side->merge(*added);
  }
  addTo(uncostedRequests, other.uncostedRequests);
  addTo(bulkBytes, other.bulkBytes);
  lowestUncostedAddress =
      std::min(lowestUncostedAddress, other.lowestUncostedAddress);
}

ClassTally AccessTally::total() const {
  ClassTally sum;
  for (const ClassTally &counted : llvm::make_second_range(classes))
    sum.merge(counted);
  return sum;
}

static void mergeAccess(AccessTally &into, const AccessTally &from) {
  for (const auto &[requestClass, counted] : from.classes)
    into.classes[requestClass].merge(counted);
  into.ran |= from.ran;
  into.dependsOnFill |= from.dependsOnFill;
  into.readsPart |= from.readsPart;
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

/// The requests of one instruction and class, and the last one among them.
struct RequestCounter::Stream {
  Lanes address{}, source{}, sourceBytes{};
  ClassTally &counted;
  LaneMask lanes = 0;
  /// What each side of the last request costs, and how often it has come since.
  std::array<Counts, 2> counts{};
  int64_t times = 0;
  /// Requests that could have been part of the one before, in its sector.
  int64_t needlessRequests = 0;

  void flush() {
    for (auto [side, each] : llvm::zip(counted.sides, counts))
      if (side)
        side->figures.total += std::exchange(each, {}) * times;
    times = 0;
  }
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

static LaneAccess toLaneAccess(int widthBytes, LaneMask lanes,
                               const Lanes &address) {
  LaneAccess access{widthBytes, lanes};
  for (int lane : EachLane{lanes})
    access.address[lane] = address[lane] & INT64_MAX;
  return access;
}

RequestCounter::RequestCounter(const LaunchState &launch)
    : launch(launch), streams(launch.program.accesses.size()) {
  tally.accesses.resize(streams.size());
}

RequestCounter::~RequestCounter() = default;

void RequestCounter::startBlock(int64_t index, int64_t blockWeight) {
  block = index;
  weight = blockWeight;
  walks.clear();
}

uint64_t RequestCounter::globalBufferAt(uint64_t address) const {
  uint64_t region = regionOf(address);
  if (region < uint64_t(Space::Global) || region >= launch.regions.size())
    return 0;
  uint64_t base = regionBase(region);
  const PlacedVariable *placed =
      region == uint64_t(Space::Global)
          ? launch.program.variableAt(Space::Global, address - base)
          : nullptr;
  return base + (placed ? placed->address : 0);
}

uint64_t RequestCounter::sharedBufferAt(uint64_t address) const {
  const PlacedVariable *placed = launch.program.sharedVariableAt(address);
  return placed ? placed->address : 0;
}

RequestCounter::Stream &
RequestCounter::streamOf(uint32_t access, const RequestClass &requestClass) {
  std::unique_ptr<Stream> &stream = streams[access][requestClass];
  if (!stream)
    stream = std::make_unique<Stream>(
        Stream{.counted = tally.accesses[access].classes[requestClass]});
  return *stream;
}

/// A request for a few bytes looks as good as it could be, unless the warp is
/// seen to go through an array that way.
bool RequestCounter::continuesWalk(const Request &request, uint64_t buffer) {
  uint64_t address = request.address[firstLane(request.lanes)];
  int64_t sectorBytes = launch.target.sectorBytes;
  auto &recent = walks[{warp, buffer, request.traffic}];
  Walk *near = llvm::find_if(recent, [&](const Walk &walk) {
    return address - walk.address + sectorBytes - 1 <
           uint64_t(2 * sectorBytes - 1);
  });
  if (near == recent.end()) {
    recent.truncate(std::min(recent.size(), kMaxWalks - 1));
    recent.insert(recent.begin(), {address});
    return false;
  }
  std::rotate(recent.begin(), near, near + 1);
  Walk &walk = recent.front();
  auto step = int64_t(address - walk.address);
  if (!step)
    return false;
  bool sharesSector = (address ^ walk.address) < uint64_t(sectorBytes);
  walk = {address, step, step == walk.stepBytes ? walk.steps + 1 : 1};
  return walk.steps >= kScalarSteps && sharesSector;
}

void RequestCounter::count(uint32_t access, const Request &request) {
  const Target &target = launch.target;
  bool isShared = request.traffic >= Traffic::SharedLoad;
  uint64_t first = request.address[firstLane(request.lanes)];
  RequestClass requestClass{isShared ? Space::Shared : Space::Global,
                            isShared ? 0 : globalBufferAt(first),
                            isShared ? sharedBufferAt(first) : 0,
                            request.widthBytes};
  auto laneAccess = [&] {
    return toLaneAccess(request.widthBytes, request.lanes, request.address);
  };
  Stream &stream = streamOf(access, requestClass);
  if (stream.lanes != request.lanes ||
      !isShifted(request.address, stream.address, request.lanes,
                 isShared ? target.wavefrontBytes() : target.lineBytes)) {
    stream.flush();
    stream.lanes = request.lanes;
    stream.address = request.address;
    LaneAccess lanes = laneAccess();
    record(stream, {request.traffic, lanes,
                    isShared ? countShared(target, lanes, request.operation)
                             : countGlobal(target, lanes),
                    request.operation});
  }
  addTo(stream.times, weight);
  ++tally.requests;
  if (const Counts &each = stream.counts[0];
      each.sectors == 1 && each.usefulBytes < target.sectorBytes &&
      continuesWalk(request, requestClass.globalBuffer))
    addTo(stream.needlessRequests, weight);
  if (isShared && launch.keepsSharedPatterns)
    keepPattern(
        {access, requestClass, request.operation, laneAccess(), weight});
}

void RequestCounter::count(uint32_t access, const AsyncCopyRequest &copy) {
  const Target &target = launch.target;
  LaneMask reading = copy.readingLanes;
  RequestClass requestClass{
      Space::Shared,
      globalBufferAt(copy.source[firstLane(reading ? reading : copy.lanes)]),
      sharedBufferAt(copy.destination[firstLane(copy.lanes)]), copy.widthBytes};
  auto destinationOf = [&](LaneMask lanes) {
    return toLaneAccess(copy.widthBytes, lanes, copy.destination);
  };
  const Access &instruction = launch.program.accesses[access];
  auto bothSides = [&] {
    return AsyncRequest{toLaneAccess(copy.widthBytes, copy.lanes, copy.source),
                        destinationOf(copy.lanes), copy.bypassesL1,
                        instruction.fill, copy.lanes & ~reading};
  };
  Stream &stream = streamOf(access, requestClass);
  if (stream.lanes != copy.lanes || stream.sourceBytes != copy.sourceBytes ||
      !isShifted(copy.source, stream.source, copy.lanes, target.lineBytes) ||
      !isShifted(copy.destination, stream.address, copy.lanes,
                 target.wavefrontBytes())) {
    stream.flush();
    stream.lanes = copy.lanes;
    stream.address = copy.destination;
    stream.source = copy.source;
    stream.sourceBytes = copy.sourceBytes;
    auto sizes = llvm::to_vector_of<uint8_t, kWarpLanes>(copy.sourceBytes);
    if (reading) {
      LaneAccess from = toLaneAccess(copy.widthBytes, reading, copy.source);
      record(stream, {Traffic::GlobalLoad, from,
                      copy.bypassesL1
                          ? countBypassingCopy(target, from,
                                               destinationOf(reading), sizes)
                          : countGlobal(target, from, sizes)});
      stream.counted.sides[0]->figures.bypassesL1 = copy.bypassesL1;
    }
    AsyncRequest request = bothSides();
    Counts counts = countAsyncDestination(target, request);
    record(stream, {Traffic::AsyncSharedStore, request.destination, counts,
                    SharedOperation::Store, request});
    if (!instruction.isFillSure) {
      AccessTally &site = tally.accesses[access];
      request.fill = AsyncFill::Predicate;
      site.dependsOnFill |= countAsyncDestination(target, request) != counts;
      for (int lane : EachLane{reading})
        site.readsPart |= sizes[lane] < copy.widthBytes;
    }
  }
  addTo(stream.times, weight);
  tally.requests += reading ? 2 : 1;
  if (!launch.keepsSharedPatterns)
    return;
  // Sources that differ by whole lines cost the same, and so are one pattern.
  AsyncRequest request = bothSides();
  int64_t lowest = INT64_MAX;
  for (int lane : EachLane{copy.lanes})
    lowest = std::min(lowest, request.source.address[lane]);
  for (int lane : EachLane{copy.lanes})
    request.source.address[lane] -= lowest - lowest % target.lineBytes;
  keepPattern({access, requestClass, SharedOperation::Store,
               request.destination, weight, request});
}

/// Makes `request` one side of the stream's last request.
void RequestCounter::record(Stream &stream, const SampleRequest &request) {
  bool isShared = !isGlobal(request.traffic);
  stream.counts[isShared] = request.counts;
  std::unique_ptr<SideTally> &side = stream.counted.sides[isShared];
  if (!side)
    side = std::make_unique<SideTally>();
  side->figures.widthBytes = request.access.widthBytes;
  Figures alone;
  alone[request.traffic] = {request.access.widthBytes, request.counts};
  const LaneAccess &lanes = request.access;
  bool isSpread = false;
  for (int lane : EachLane{lanes.active})
    isSpread |= lanes.address[lane] != lanes.address[firstLane(lanes.active)];
  if (std::pair rank(alone.wastedBytes(launch.target), isSpread);
      rank > side->costliestRank) {
    side->costliest = request;
    side->costliestRank = rank;
    side->costliestBlock = block;
  }
}

void RequestCounter::keepPattern(const SharedPatternTally &pattern) {
  const LaneAccess &lanes = pattern.lanes;
  uint64_t hash = llvm::hash_combine(
      llvm::xxh3_64bits(bytesOf(lanes.address)), lanes.active, lanes.widthBytes,
      pattern.access, pattern.requestClass.globalBuffer);
  if (const auto &copy = pattern.asyncCopy)
    hash = llvm::hash_combine(hash, copy->zeroed,
                              llvm::xxh3_64bits(bytesOf(copy->source.address)));
  if (auto kept = tally.sharedPatterns.find(hash);
      kept != tally.sharedPatterns.end())
    addTo(kept->second.requests, pattern.requests);
  else if (tally.sharedPatterns.size() < kMaxSharedPatterns)
    tally.sharedPatterns.emplace(hash, pattern);
  else
    tally.droppedSharedPatterns = true;
}

void RequestCounter::countUncosted(uint32_t access, Space space,
                                   uint64_t address, int64_t bulkBytes) {
  if (space == Space::Generic) {
    space = spaceOfAddress(address);
    address -= space == Space::Global ? 0 : regionBase(space);
  }
  ClassTally &counted =
      tally.accesses[access]
          .classes[{space, space == Space::Global ? globalBufferAt(address) : 0,
                    space == Space::Shared ? sharedBufferAt(address) : 0}];
  addTo(counted.uncostedRequests, weight);
  addTo(counted.bulkBytes,
        std::min<uint64_t>(
            llvm::SaturatingMultiply<uint64_t>(bulkBytes, weight), INT64_MAX));
  counted.lowestUncostedAddress =
      std::min(counted.lowestUncostedAddress, address);
}

Tally RequestCounter::finish() {
  for (auto &byClass : streams)
    for (auto &stream : llvm::make_second_range(byClass)) {
      stream->flush();
      if (stream->needlessRequests)
        stream->counted.sides[0]->figures.total.idealSectors -=
            stream->needlessRequests;
    }
  streams.clear();
  return std::move(tally);
}
