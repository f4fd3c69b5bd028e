//===- BlockBulk.cpp - cp.async.bulk, plain and by tensor map -------------===//

#include "Block.h"

#include "tf/PTX/TensorMap.h"
#include "tf/Target/TmaRules.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstring>

using namespace tf;
using namespace tf::ptx;

namespace {

using tma::kBoxAlignBytes, tma::kChunkBytes, tma::kMapAlignBytes;

/// In every 16 bits, it makes a NaN of each floating-point type.
constexpr uint16_t kFillNaN = 0x7FF7;
/// Where the size, or the coordinates, start among the sources.
constexpr size_t kFirstExtra = 3;

/// The chunk within each span is XORed with the index of the 128 B line.
uint64_t swizzle(uint64_t address, int spanBytes) {
  return spanBytes ? address ^ (address >> 3 & (spanBytes - kChunkBytes))
                   : address;
}

/// The rows of a box: its runs along dimension 0.
struct BoxRows {
  const TensorMap &map;
  llvm::SmallVector<int64_t, TensorMap::kMaxRank> start;

  int64_t stepsAlong(int axis) const {
    return llvm::divideCeil(map.box[axis], map.elementStrides[axis]);
  }
  int64_t count() const {
    int64_t rows = 1;
    for (int axis = 1; axis < map.rank; ++axis)
      rows *= stepsAlong(axis);
    return rows;
  }
  /// Of the tensor's element 0 in this row; nothing if it is out of bounds.
  std::optional<uint64_t> addressOf(int64_t row) const {
    uint64_t address = map.address;
    for (int axis = 1; axis < map.rank; row /= stepsAlong(axis++)) {
      uint64_t coordinate =
          start[axis] + row % stepsAlong(axis) * map.elementStrides[axis];
      if (coordinate >= map.extents[axis])
        return std::nullopt;
      address += coordinate * map.strideBytes[axis - 1];
    }
    return address;
  }
};

} // namespace

bool Block::checkMultiple(const Op &op, int thread, llvm::StringRef what,
                          uint64_t value, int of) {
  if (value % of)
    fail(Fault::Misaligned, op.origin, thread,
         llvm::formatv("misaligned: {0} is {1} B past a multiple of {2}", what,
                       value % of, of));
  return !failure;
}

void Block::copyBulk(Warp &warp, const Op &op, int lane) {
  const Access &access = program.accesses[op.access];
  bool loads = access.operation == Access::BulkLoad;
  if (!launch.checked) {
    // A tensor map hides the size of its box.
    bool sized =
        !access.isTensor && !(warp.unknown(op, kFirstExtra) & laneBit(lane));
    int64_t bytes = sized ? warp.read32(op, kFirstExtra, lane) : 0;
    uint32_t start = warp.read32(op, 0, lane);
    // No box may overwrite an mbarrier that is in use.
    auto next = mbarriers.upper_bound(start);
    int64_t room = next == mbarriers.end() ? sharedBytes : next->first - start;
    if (loads && access.movesData)
      forgetShared(start, sized ? bytes : room);
    return counter.countUncosted(op.access, Space::Shared, start, bytes);
  }

  Mbarrier *mbarrier = loads ? findMbarrier(warp, op, 2, lane) : nullptr;
  if (failure)
    return;
  Stamp stamp =
      loads ? Stamp{mbarrier->phase + 1, mbarrier->agent, op.origin}
            : Stamp{Stamp::kInFlight, uint64_t(warp.threadOf(lane)), op.origin};
  int64_t bytes = access.isTensor ? copyTensor(warp, op, lane, stamp)
                                  : copyLinear(warp, op, lane, stamp);
  counter.countUncosted(op.access, Space::Shared, warp.read32(op, 0, lane),
                        bytes);
  if (loads) {
    mbarrier->pendingBytes -= bytes;
    completeIfDue(*mbarrier);
  }
}

void Block::copyRun(Warp &warp, const Op &op, int lane, uint64_t inShared,
                    uint64_t inGlobal, int64_t sizeBytes, Stamp stamp) {
  bool loads = program.accesses[op.access].operation == Access::BulkLoad;
  int thread = warp.threadOf(lane);
  auto touchSide = [&](bool isShared, const uint8_t *data) {
    return touch(op, isShared ? Space::Shared : Space::Global,
                 isShared ? inShared : inGlobal, sizeBytes, thread,
                 /*writes=*/isShared == loads, stamp, data)
        .data;
  };
  const uint8_t *from = touchSide(/*isShared=*/!loads, nullptr);
  uint8_t *to =
      failure ? nullptr : touchSide(/*isShared=*/loads, loads ? nullptr : from);
  if (failure)
    return;
  std::memcpy(to, from, sizeBytes);
  if (loads)
    return;
  startCopy(CopyGroup::BulkReads, thread,
            {Space::Shared, inShared, sizeBytes, op.origin, /*writes=*/false});
  startCopy(CopyGroup::BulkWrites, thread,
            {Space::Global, inGlobal, sizeBytes, op.origin, /*writes=*/true});
}

int64_t Block::copyLinear(Warp &warp, const Op &op, int lane, Stamp stamp) {
  uint64_t inShared = warp.read32(op, 0, lane),
           inGlobal = warp.read(op, 1, lane);
  int64_t bytes = warp.read32(op, kFirstExtra, lane);
  int thread = warp.threadOf(lane);
  if (checkMultiple(op, thread, "the shared address", inShared, kChunkBytes) &&
      checkMultiple(op, thread, "the global address", inGlobal, kChunkBytes) &&
      checkMultiple(op, thread, "the size", bytes, kChunkBytes) && bytes)
    copyRun(warp, op, lane, inShared, inGlobal, bytes, stamp);
  return bytes;
}

std::optional<TensorMap> Block::readTensorMap(Warp &warp, const Op &op,
                                              int lane) {
  int thread = warp.threadOf(lane);
  uint64_t address = warp.read(op, 1, lane);
  Place place =
      touch(op, Space::Generic, address, sizeof(TensorMap), thread, false);
  if (!checkMultiple(op, thread, "the tensor map's address", address,
                     kMapAlignBytes))
    return std::nullopt;
  TensorMap map;
  std::memcpy(&map, place.data, sizeof(map));
  if (llvm::Error error = map.verify())
    fail(Fault::IllegalOperand, op.origin, thread,
         llvm::toString(std::move(error)));
  else if (size_t rank = op.sources.size() - kFirstExtra; rank != map.rank)
    fail(Fault::IllegalOperand, op.origin, thread,
         llvm::formatv(
             "the copy has {0} coordinates, but its tensor map has rank {1}",
             rank, int(map.rank)));
  return failure ? std::nullopt : std::optional(map);
}

int64_t Block::copyTensor(Warp &warp, const Op &op, int lane, Stamp stamp) {
  std::optional<TensorMap> map = readTensorMap(warp, op, lane);
  if (!map)
    return 0;
  bool loads = program.accesses[op.access].operation == Access::BulkLoad;
  int thread = warp.threadOf(lane);
  BoxRows rows{*map};
  for (size_t source = kFirstExtra; source < op.sources.size(); ++source)
    rows.start.push_back(int32_t(warp.read32(op, source, lane)));
  uint64_t base = warp.read32(op, 0, lane);
  int64_t firstByte = rows.start[0] * map->elementBytes;
  checkMultiple(op, thread, "the box's shared address", base, kBoxAlignBytes);
  checkMultiple(op, thread, "the box's start in dimension 0", firstByte,
                kChunkBytes);
  if (int64_t lowest = *llvm::min_element(rows.start); !loads && lowest < 0)
    fail(Fault::IllegalOperand, op.origin, thread,
         llvm::formatv(
             "a tensor store may not start at a negative coordinate, here {0}",
             lowest));

  int64_t rowBytes = map->box[0] * map->elementBytes,
          extentBytes = map->extents[0] * map->elementBytes;
  int64_t pitchBytes = std::max<int64_t>(rowBytes, map->swizzleBytes);
  for (int64_t row = 0; row < rows.count() && !failure; ++row) {
    std::optional<uint64_t> inGlobal = rows.addressOf(row);
    for (int64_t byte = 0; byte < rowBytes; byte += kChunkBytes) {
      uint64_t inShared =
          swizzle(base + row * pitchBytes + byte, map->swizzleBytes);
      int64_t at = firstByte + byte;
      int64_t inside =
          inGlobal && at >= 0
              ? std::clamp<int64_t>(extentBytes - at, 0, kChunkBytes)
              : 0;
      // As measured on an H200, a store writes all of a chunk that it enters.
      if (inside && !loads)
        inside = kChunkBytes;
      if (inside)
        copyRun(warp, op, lane, inShared, *inGlobal + at, inside, stamp);
      if (!loads || inside == kChunkBytes)
        continue;
      uint8_t *fill = touch(op, Space::Shared, inShared + inside,
                            kChunkBytes - inside, thread, true, stamp)
                          .data;
      for (int64_t i = inside; fill && i < kChunkBytes; ++i)
        *fill++ = map->fillsWithNaN ? kFillNaN >> i % 2 * 8 : 0;
    }
  }
  return rows.count() * rowBytes;
}
