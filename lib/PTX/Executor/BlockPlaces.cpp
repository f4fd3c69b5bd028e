//===- BlockPlaces.cpp - Where an access lands, and whether it may --------===//

#include "Block.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using namespace tf::ptx;

static bool fits(uint64_t offset, int64_t sizeBytes, uint64_t withinBytes) {
  return offset <= withinBytes && uint64_t(sizeBytes) <= withinBytes - offset;
}

Block::Place Block::locate(Space space, uint64_t address, int64_t sizeBytes,
                           int thread) {
  if (space == Space::Generic) {
    space = spaceOfAddress(address);
    address -= space == Space::Global ? 0 : regionBase(space);
  }
  Place place{space, address};
  if (space == Space::Shared || space == Space::Local) {
    bool isShared = space == Space::Shared;
    if (!fits(address, sizeBytes, isShared ? sharedBytes : localBytesPerThread))
      return place;
    size_t offset = address + (isShared ? 0 : thread * localBytesPerThread);
    Storage &storage = isShared ? shared : local;
    return {space, address, storage.data.data() + offset,
            storage.known.data() + offset};
  }
  uint64_t generic =
      space == Space::Global ? address : regionBase(space) + address;
  if (regionOf(generic) >= launch.regions.size() ||
      spaceOfAddress(generic) != space)
    return place;
  const Region &region = launch.regions[regionOf(generic)];
  if (uint64_t offset = generic - region.address;
      fits(offset, sizeBytes, region.bytes.size())) {
    place.data = region.bytes.data() + offset;
    place.known = region.known ? region.known + offset : nullptr;
  }
  return place;
}

static int64_t sizeOf(const PlacedVariable &placed, const LaunchState &launch) {
  return placed.variable->sizeBytes ? placed.variable->sizeBytes
                                    : launch.dynamicSharedBytes;
}

bool Block::isWithinSharedVariable(uint64_t address, int64_t sizeBytes) const {
  const PlacedVariable *placed = program.sharedVariableAt(address);
  return placed &&
         fits(address - placed->address, sizeBytes, sizeOf(*placed, launch));
}

std::string Block::describe(const Place &place) const {
  auto within = [&](uint64_t start, const std::string &name,
                    int64_t sizeBytes) -> std::string {
    return llvm::formatv("byte {0} of {1} ({2} B)",
                         int64_t(place.address - start), name, sizeBytes);
  };
  if (place.space == Space::Shared) {
    if (const PlacedVariable *placed = program.sharedVariableAt(place.address))
      return within(placed->address,
                    "shared '" + llvm::demangle(placed->variable->name) + "'",
                    sizeOf(*placed, launch));
    return llvm::formatv("shared address {0}, below every variable",
                         place.address);
  }
  if (place.space == Space::Local)
    return within(0, "local memory", localBytesPerThread);
  bool isGlobal = place.space == Space::Global;
  uint64_t number = isGlobal ? regionOf(place.address) : uint64_t(place.space);
  if (number >= launch.regions.size() ||
      (isGlobal && number < uint64_t(Space::Global)))
    return llvm::formatv("address {0:x}, which is in no buffer", place.address);
  const Region &region = launch.regions[number];
  if (!launch.checked)
    return llvm::formatv(
        "byte {0} of {1}",
        int64_t(place.address - (isGlobal ? region.address : 0)), region.name);
  return within(isGlobal ? region.address : 0, region.name,
                region.bytes.size());
}

Block::Place Block::touch(const Op &op, Space space, uint64_t address,
                          int64_t sizeBytes, int thread, bool writes,
                          std::optional<Stamp> stamp, const uint8_t *data) {
  Place place = locate(space, address, sizeBytes, thread);
  if (!launch.checked) {
    // Given contents may not hold once the kernel writes to their buffer.
    if (place.data && !place.known)
      (writes ? counter.tally.writtenRegions : counter.tally.readRegions)
          .insert(regionOf(place.address));
    if (writes && place.space != Space::Shared && place.space != Space::Local)
      place.data = nullptr;
    return place;
  }

  bool isShared = place.space == Space::Shared;
  bool readOnly = place.space == Space::Param || place.space == Space::Const;
  if (!place.data || (writes && readOnly) ||
      (isShared && !isWithinSharedVariable(place.address, sizeBytes))) {
    if (!failure)
      fail(Fault::OutOfBounds, op.origin, thread,
           llvm::formatv("out-of-bounds {0} of {1} B at {2}",
                         writes ? "write" : "read", sizeBytes,
                         describe(place)));
    return {place.space, place.address};
  }
  if (!isShared && place.space != Space::Global)
    return place;

  const Access *access =
      op.kind == Op::Memory ? &program.accesses[op.access] : nullptr;
  Hazards::Touch touched{place.space,
                         place.address,
                         sizeBytes,
                         thread,
                         stamp.value_or(hazards.now(thread, op.origin)),
                         data &&
                             std::equal(data, data + sizeBytes, place.data)};
  touched.stamp.writes = writes;
  touched.stamp.isStrong = access && access->ordering & kStrong;
  touched.stamp.isBulk = access && access->isBulk();
  if (auto hazard = hazards.record(touched); hazard && !failure)
    report(*hazard, touched);
  if (isShared || !access)
    return place;
  if (touched.stamp.time == Stamp::kInFlight)
    touched.stamp.time = hazards.now(thread, op.origin).time;
  watchAcrossBlocks(touched, access->ordering, data);
  return place;
}

void Block::report(const Hazard &hazard, const Hazards::Touch &touched) {
  auto nameOf = [](Stamp stamp) { return stamp.writes ? "write" : "read"; };
  uint32_t origin = touched.stamp.origin;
  if (hazard.fault == Fault::TooLargeToCheck)
    return fail(hazard.fault, origin, touched.thread,
                "the block touches too much global memory to be checked for "
                "races; give it less data");
  std::string ours = llvm::formatv("{0} of {1}", nameOf(touched.stamp),
                                   describe({touched.space, hazard.address}));
  if (hazard.fault == Fault::UnwrittenRead)
    return fail(hazard.fault, origin, touched.thread,
                ours + ", which is unwritten so far");

  SourceLocation at = program.locationOf(hazard.earlier.origin);
  std::string theirs =
      llvm::formatv("'{0}' at {1}:{2}", program.opcodeOf(hazard.earlier.origin),
                    at.file, at.line);
  if (hazard.earlier.agent < kFirstMbarrierAgent)
    theirs +=
        " by thread " + launch.block.unflatten(hazard.earlier.agent).str();
  const char *format =
      hazard.fault == Fault::Race
          ? "race: no barrier separates the {0} from its {1} in {2}"
      : hazard.fault == Fault::NotWaitedFor
          ? "{0}, whose asynchronous {1} in {2} was not waited for"
          : "no fence.proxy.async separates the bulk {0} from its {1} in {2}";
  fail(hazard.fault, origin, touched.thread,
       llvm::formatv(format, ours, nameOf(hazard.earlier), theirs));
}

void Block::forgetShared(uint64_t address, int64_t sizeBytes) {
  if (address < uint64_t(sharedBytes))
    std::fill_n(&shared.known[address],
                std::min<int64_t>(sizeBytes, sharedBytes - address), 0);
}

void Block::distrust(const Access &access) {
  distrustsShared |= access.mayWrite(Space::Shared);
  distrustsLocal |= access.mayWrite(Space::Local);
}
