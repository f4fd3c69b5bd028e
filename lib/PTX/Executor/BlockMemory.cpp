//===- BlockMemory.cpp - Counts accesses and moves their data -------------===//

#include "Block.h"

#include "llvm/Support/FormatVariadic.h"

#include <cstring>

using namespace tf;
using namespace tf::ptx;

/// The widest atomic.
constexpr int kAtomicBytes = 16;

static bool allKnown(const uint8_t *known, int sizeBytes) {
  return !known || !std::memchr(known, 0, sizeBytes);
}

/// What stands in for unknown data in an estimate: equal for equal addresses,
/// otherwise unrelated, and aligned where it may be a pointer.
static uint64_t standInAt(uint64_t address, int sizeBytes) {
  uint64_t hash = address * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93 >> 44;
  return sizeBytes == sizeof(uint64_t) ? hash << 8 : hash;
}

/// Element sizes are powers of two up to 8, and fixed sizes compile to a move.
static void copyElement(void *to, const void *from, int sizeBytes) {
  switch (sizeBytes) {
  case 1:
    std::memcpy(to, from, 1);
    break;
  case 2:
    std::memcpy(to, from, 2);
    break;
  case 4:
    std::memcpy(to, from, 4);
    break;
  default:
    std::memcpy(to, from, 8);
  }
}

void Block::access(Warp &warp, const Op &op, LaneMask lanes, LaneMask unsure) {
  const Access &access = program.accesses[op.access];
  AccessTally &site = counter.tally.accesses[op.access];
  LaneMask addressing = lanes & access.addressLanes;
  LaneMask lost = warp.unknown(op, 0) & addressing;
  site.ran = true;
  site.unknownPredicate |= unsure != 0;
  site.unknownAddress |= lost != 0;
  if (lost || unsure ||
      (access.operation >= Access::Other && !access.widthBytes))
    distrust(access);

  Lanes address;
  findAddresses(warp, op, addressing, 0, access.space, address);
  switch (access.operation) {
  case Access::Load:
  case Access::Store:
    countLoadOrStore(op, lanes, address);
    if (access.movesData && access.isLoad())
      load(warp, op, lanes, unsure | lost, address);
    else if (access.movesData)
      store(warp, op, lanes, address);
    if (launch.checked && access.ordering)
      passFlags(warp, op, lanes, address);
    return;
  case Access::LoadMatrix:
  case Access::StoreMatrix:
    return moveMatrices(warp, op, lanes, address);
  case Access::AsyncCopy:
    return copyAsync(warp, op, lanes, address);
  case Access::BulkLoad:
  case Access::BulkStore:
    for (int lane : EachLane{lanes})
      copyBulk(warp, op, lane);
    return;
  case Access::Atomic:
    if (launch.checked) {
      counter.countUncosted(op.access, access.space, address[firstLane(lanes)]);
      updateAtomically(warp, op, lanes, address);
      return passFlags(warp, op, lanes, address);
    }
    for (int lane : EachLane{access.movesData ? lanes : 0})
      if (Place place = touch(op, access.space, address[lane], 1,
                              warp.threadOf(lane), true);
          place.space == Space::Shared)
        forgetShared(place.address, kAtomicBytes);
    [[fallthrough]];
  case Access::Other:
  case Access::Call:
    if (launch.checked && !access.isReadOnly)
      fail(Fault::UnknownInstruction, op.origin,
           warp.threadOf(firstLane(lanes)),
           "cannot follow a call that is indirect, has no body here, or "
           "recurses too deeply");
    for (int lane : EachLane{access.mayWrite(Space::Shared) ? lanes : 0})
      forgetShared(address[lane], access.widthBytes);
    counter.countUncosted(op.access, access.space, address[firstLane(lanes)]);
    for (Reg result : op.results)
      warp.registers.fill(result, 0, lanes, lanes);
  }
}

/// Each lane's address from one source. Those that we only guess are aligned.
void Block::findAddresses(Warp &warp, const Op &op, LaneMask lanes,
                          size_t source, Space space, Lanes &address) {
  const Access &access = program.accesses[op.access];
  const Lanes &base = warp.registers.values[op.sources[source]];
  uint64_t offset = source ? 0 : access.offsetBytes;
  uint64_t mask = space == Space::Generic || space == Space::Global
                      ? ~uint64_t{0}
                      : UINT32_MAX;
  uint64_t lowBits = std::max(access.widthBytes, 1) - 1, allBits = 0;
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    allBits |= base[lane] + offset;
    address[lane] = (base[lane] + offset) & mask & ~lowBits;
  }
  if (!(allBits & lowBits) || guessed || failure)
    return;
  for (int lane : EachLane{lanes & ~warp.unknown(op, source) &
                           ~warp.registers.unknown[op.guard]}) {
    uint64_t exact = (base[lane] + offset) & mask;
    if (exact & lowBits)
      return fail(
          Fault::Misaligned, op.origin, warp.threadOf(lane),
          llvm::formatv(
              "misaligned access of {0} B at {1}, {2} B past a multiple of {0}",
              access.widthBytes, describe(locate(space, exact, 1, 0)),
              exact & lowBits));
  }
}

void Block::countLoadOrStore(const Op &op, LaneMask lanes,
                             const Lanes &address) {
  const Access &access = program.accesses[op.access];
  if (access.isFragment && !access.pieces)
    return counter.countUncosted(op.access, access.space,
                                 address[firstLane(lanes)]);
  auto countIn = [&](Space space, LaneMask some, const Lanes &at) {
    if (space != Space::Global && space != Space::Shared) {
      // A constant that all lanes share is an operand, and makes no request.
      uint64_t first = at[firstLane(some)];
      bool isRequest = space == Space::Local;
      for (int lane : EachLane{some})
        isRequest |= at[lane] != first;
      if (isRequest)
        counter.countUncosted(op.access, space, first);
      return;
    }
    bool loads = access.isLoad();
    Traffic traffic =
        space == Space::Global
            ? (loads ? Traffic::GlobalLoad : Traffic::GlobalStore)
            : (loads ? Traffic::SharedLoad : Traffic::SharedStore);
    SharedOperation operation =
        loads ? SharedOperation::Load : SharedOperation::Store;
    if (!access.pieces)
      return counter.count(op.access,
                           {traffic, operation, access.widthBytes, some, at});
    for (auto [shiftBytes, widthBytes] : *access.pieces) {
      Lanes shifted;
      for (int lane = 0; lane < kWarpLanes; ++lane)
        shifted[lane] = (at[lane] + shiftBytes) & -uint64_t(widthBytes);
      counter.count(op.access, {traffic, operation, widthBytes, some, shifted});
    }
  };
  if (access.space != Space::Generic)
    return countIn(access.space, lanes, address);

  std::array<LaneMask, size_t(Space::Register)> lanesIn{};
  Lanes within{};
  for (int lane : EachLane{lanes}) {
    Space space = spaceOfAddress(address[lane]);
    lanesIn[size_t(space)] |= laneBit(lane);
    within[lane] =
        address[lane] - (space == Space::Global ? 0 : regionBase(space));
  }
  for (auto [space, some] : llvm::enumerate(lanesIn))
    if (some)
      countIn(Space(space), some, within);
}

void Block::load(Warp &warp, const Op &op, LaneMask lanes, LaneMask unsure,
                 const Lanes &address) {
  const Access &access = program.accesses[op.access];
  Registers &registers = warp.registers;
  int bytes = op.mode.type.bytes();
  std::array<LaneMask, 8> unknown{};
  // Neighbours mostly read a parameter, or any broadcast, from one place.
  Place place{Space::Local};
  for (int previous = 0; int lane : EachLane{lanes}) {
    bool isPrivate = place.space == Space::Local ||
                     (launch.checked && place.space != Space::Param);
    if (isPrivate || address[lane] != address[previous])
      place = touch(op, access.space, address[lane], access.widthBytes,
                    warp.threadOf(lane), false);
    previous = lane;
    bool doubted = place.space == Space::Shared
                       ? distrustsShared || access.mayPoll
                       : place.space == Space::Local && distrustsLocal;
    for (auto [index, result] : llvm::enumerate(op.results)) {
      size_t offset = index * bytes;
      uint64_t value = 0;
      if (place.data)
        copyElement(&value, place.data + offset, bytes);
      bool isKnown =
          launch.checked ||
          (place.data && !doubted &&
           allKnown(place.known ? place.known + offset : nullptr, bytes));
      if (!isKnown && !value && (!place.data || place.space == Space::Shared))
        value = standInAt(place.address + offset, bytes);
      registers.values[result][lane] = op.mode.extend(value);
      unknown[index] |= LaneMask(!isKnown) << lane;
    }
  }
  for (auto [result, some] : llvm::zip(op.results, unknown))
    registers.setUnknown(result, lanes, some | unsure);
}

void Block::store(Warp &warp, const Op &op, LaneMask lanes,
                  const Lanes &address) {
  const Access &access = program.accesses[op.access];
  int bytes = op.mode.type.bytes();
  for (int lane : EachLane{lanes}) {
    std::array<uint8_t, kMaxWidthBytes> data;
    for (size_t source = 1; source < op.sources.size(); ++source) {
      uint64_t value = warp.read(op, source, lane);
      copyElement(&data[(source - 1) * bytes], &value, bytes);
    }
    Place place = touch(op, access.space, address[lane], access.widthBytes,
                        warp.threadOf(lane), true, std::nullopt, data.data());
    for (size_t source = 1; place.data && source < op.sources.size();
         ++source) {
      size_t offset = (source - 1) * bytes;
      uint64_t known =
          warp.unknown(op, source) & laneBit(lane) ? 0 : ~uint64_t{0};
      copyElement(place.data + offset, &data[offset], bytes);
      if (!launch.checked)
        copyElement(place.known + offset, &known, bytes);
    }
  }
}

void Block::moveMatrices(Warp &warp, const Op &op, LaneMask lanes,
                         const Lanes &address) {
  const Access &access = program.accesses[op.access];
  bool loads = access.isLoad();
  LaneMask rows = lanes & access.addressLanes;
  if (rows && !access.pieces)
    counter.count(op.access,
                  {loads ? Traffic::SharedLoad : Traffic::SharedStore,
                   SharedOperation::Matrix, access.widthBytes, rows, address});
  if (!launch.checked) {
    for (int row : EachLane{access.movesData && !loads ? rows : 0})
      forgetShared(address[row], access.widthBytes);
    for (Reg result : op.results)
      warp.registers.fill(result, 0, lanes, lanes);
    return;
  }
  if (lanes != kAllLanes)
    return fail(
        Fault::IllegalOperand, op.origin, warp.threadOf(firstLane(lanes)),
        llvm::formatv(
            "all 32 lanes must run a matrix access together, not only {0:x}",
            lanes));

  // Lane 4r + c holds columns 2c and 2c + 1 of row r, or the transpose. Its
  // holder touches an element, whichever lane supplies the row's address.
  int columnsTogether = access.transposes ? 1 : 2;
  int bytes = 2 * columnsTogether;
  for (int supplier : EachLane{rows}) {
    int matrix = supplier / 8, row = supplier % 8;
    Lanes &values =
        warp.registers
            .values[loads ? op.results[matrix] : op.sources[1 + matrix]];
    for (int column = 0; column < 8; column += columnsTogether) {
      auto [major, minor] =
          access.transposes ? std::pair(column, row) : std::pair(row, column);
      int holder = 4 * major + minor / 2;
      uint8_t *held =
          reinterpret_cast<uint8_t *>(&values[holder]) + minor % 2 * 2;
      uint8_t *stored =
          touch(op, Space::Shared, address[supplier] + 2 * uint64_t(column),
                bytes, warp.threadOf(holder), !loads)
              .data;
      if (stored)
        copyElement(loads ? held : stored, loads ? stored : held, bytes);
    }
  }
}

void Block::copyAsync(Warp &warp, const Op &op, LaneMask lanes,
                      const Lanes &to) {
  const Access &access = program.accesses[op.access];
  auto width = uint32_t(access.widthBytes);
  Lanes sizes, from;
  LaneMask reading = 0, unknownSize = warp.unknown(op, 2) & lanes;
  const Lanes &given = warp.registers.values[op.sources[2]];
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    sizes[lane] = unknownSize & laneBit(lane)
                      ? width
                      : std::min(uint32_t(given[lane]), width);
    reading |= LaneMask(sizes[lane] != 0) << lane;
  }
  reading &= lanes;
  findAddresses(warp, op, reading, 1, Space::Global, from);
  AccessTally &site = counter.tally.accesses[op.access];
  site.unknownPredicate |= unknownSize != 0;
  site.unknownAddress |= (warp.unknown(op, 1) & reading) != 0;
  counter.count(op.access,
                AsyncCopyRequest{access.widthBytes, access.bypassesL1, lanes,
                                 reading, from, to, sizes});

  for (int lane : EachLane{access.movesData ? lanes : 0}) {
    int thread = warp.threadOf(lane);
    if (launch.checked && uint32_t(given[lane]) > width)
      return fail(Fault::IllegalOperand, op.origin, thread,
                  llvm::formatv("source size {0} exceeds the copy's {1} B",
                                uint32_t(given[lane]), width));
    Stamp inFlight{Stamp::kInFlight, uint64_t(thread), op.origin};
    Place source = sizes[lane] ? touch(op, Space::Global, from[lane],
                                       sizes[lane], thread, false, inFlight)
                               : Place{};
    Place place =
        touch(op, Space::Shared, to[lane], width, thread, true, inFlight);
    if (!place.data)
      continue;
    std::fill_n(place.data, width, 0);
    if (source.data)
      std::copy_n(source.data, sizes[lane], place.data);
    bool isSure = !((unknownSize | warp.unknown(op, 1)) & laneBit(lane));
    std::fill_n(place.known, width,
                isSure && (!sizes[lane] || (source.data && !source.known)));
    if (!launch.checked)
      continue;
    startCopy(CopyGroup::Async, thread,
              {Space::Shared, to[lane], width, op.origin, /*writes=*/true});
    if (source.data)
      startCopy(CopyGroup::Async, thread,
                {Space::Global, from[lane], int64_t(sizes[lane]), op.origin,
                 /*writes=*/false});
  }
}
