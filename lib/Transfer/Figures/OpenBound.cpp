//===- OpenBound.cpp - What no split can beat -----------------------------===//
//
// Whatever the split, each sector is fetched at least once, each word of a bank
// takes a wavefront of its own, and a request holds at most one vector a lane.
//
//===----------------------------------------------------------------------===//

#include "OpenBound.h"

#include "Atoms/VectorAtom.h"
#include "SortByKey.h"
#include "tf/Model/Envelope.h"

using namespace tf;

namespace {

/// From the first byte to one past the last.
using ByteRange = OffsetRange;

/// Calls `visit` once for each unit that the sorted ranges touch.
template <typename Visit>
void forEachUnit(llvm::ArrayRef<ByteRange> ranges, int unitBytes, Visit visit) {
  int shift = llvm::Log2_32(unitBytes);
  int64_t next = INT64_MIN;
  for (auto [begin, end] : ranges) {
    int64_t first = std::max(next, begin >> shift);
    next = std::max(next, ((end - 1) >> shift) + 1);
    visit(first, next);
  }
}

int64_t countUnits(llvm::ArrayRef<ByteRange> ranges, int unitBytes) {
  int64_t units = 0;
  forEachUnit(ranges, unitBytes,
              [&](int64_t first, int64_t end) { units += end - first; });
  return units;
}

class SideBound {
public:
  SideBound(const Transfer &transfer, const Target &target, Via via,
            const TileMaps &maps, Role role)
      : transfer(transfer), target(target), atom(vectorAtomOf(via)), role(role),
        maps(maps), map(*maps.memory[role]) {}

  /// `whole` is the tile, and `moved` the part of it that this side moves.
  SideFigures of(const Footprint &whole, const Footprint &moved) const {
    SideFigures figures{.bypassesL1 =
                            role == Role::Source && atom.traits.bypassesL1};
    // A source size leaves vectors whole.
    bool keepsWhole = isAsync() && &whole != &moved;
    Vectors cut = vectorsOf(keepsWhole ? whole.walk : moved.walk);
    figures.widthBytes = std::max<int>(1, map.bytesIn(cut.longest));
    std::vector<ByteRange> ranges = moved.walk.rangesOf(role);
    for (auto &[begin, end] : ranges)
      std::tie(begin, end) =
          std::pair(map.bytesIn(begin), map.bytesIn(end - 1) + elementBytes());

    int64_t vectors =
        keepsWhole ? countUnits(ranges, figures.widthBytes) : cut.count;
    Counts &total = figures.total;
    total.requests = llvm::divideCeil(vectors * moved.copies, kWarpLanes);
    if (map.space == Space::Shared)
      boundWavefronts(ranges, moved.copies, total);
    else
      boundSectors(ranges, moved.copies, total);
    auto visitVectors = [&](const Footprint &part,
                            llvm::function_ref<void(const Segment &)> visit) {
      forEachVector(part.walk, visit);
    };
    atom.tightenBound(
        {target, transfer, maps, role, whole, moved, visitVectors}, total);
    return figures;
  }

  int widestBytes() const {
    return widestAccess(transfer, target,
                        isAsync() ? Space::Shared : map.space);
  }
  Traffic traffic() const { return atom.trafficOf(map.space, role); }

private:
  bool isAsync() const { return atom.traits.isAsynchronous; }

  struct Vectors {
    int64_t count = 0, longest = 0;
  };

  int64_t elementBytes() const { return std::max<int64_t>(1, map.bytesIn(1)); }

  template <typename Visit>
  void forEachVector(const TileWalk &walk, Visit visit) const {
    // Only a pinned cp.async makes the two sides share their vectors.
    bool joined = isAsync() && transfer.via != Via::Auto;
    walk.allVectors(joined ? llvm::ArrayRef(kRoles) : llvm::ArrayRef(role),
                    map.elementsIn(widestBytes()), [&](const Segment &vector) {
                      visit(vector);
                      return true;
                    });
  }

  Vectors vectorsOf(const TileWalk &walk) const {
    bool canRepeat = !walk.isOneToOne(role) || map.elementBits < 8;
    if (!canRepeat && walk.isScattered())
      return {walk.elements(), 1};
    Vectors vectors;
    std::vector<ByteRange> ranges;
    forEachVector(walk, [&](const Segment &vector) {
      ++vectors.count;
      vectors.longest = std::max(vectors.longest, vector.length);
      if (!canRepeat)
        return;
      int64_t begin = map.bytesIn(vector.start[role]);
      ranges.emplace_back(
          begin, begin + std::max<int64_t>(1, map.bytesIn(vector.length)));
    });
    // Bytes that several vectors hold may be read once.
    sortByKey(ranges, [](ByteRange range) { return range.first; });
    vectors.count -=
        ranges.end() - llvm::unique(ranges, [](ByteRange one, ByteRange other) {
          return one.first == other.first && one.second >= other.second;
        });
    return vectors;
  }

  void boundWavefronts(llvm::ArrayRef<ByteRange> ranges, int64_t copies,
                       Counts &total) const {
    llvm::SmallVector<int64_t, 32> depth(target.banks);
    forEachUnit(ranges, target.bankBytes, [&](int64_t first, int64_t end) {
      for (int64_t word = first; word < end; ++word)
        depth[word & (target.banks - 1)] += copies;
    });
    total.idealWavefronts =
        std::max<int64_t>(total.requests, llvm::divideCeil(llvm::sum_of(depth),
                                                           target.banks.value));
    total.wavefronts =
        std::max(total.idealWavefronts, *llvm::max_element(depth));
  }

  void boundSectors(llvm::ArrayRef<ByteRange> ranges, int64_t copies,
                    Counts &total) const {
    total.usefulBytes = countUnits(ranges, 1) * copies;
    total.sectors = total.fetchedSectors = std::max(
        total.requests, countUnits(ranges, target.sectorBytes) * copies);
    total.idealSectors = std::min<int64_t>(
        total.sectors,
        std::max<int64_t>(
            std::min<int64_t>(
                total.requests,
                llvm::divideCeil(transfer.blockThreads, kWarpLanes)),
            llvm::divideCeil(total.usefulBytes, target.sectorBytes.value)));
  }

  const Transfer &transfer;
  const Target &target;
  const VectorAtom &atom;
  Role role;
  const TileMaps &maps;
  const MemoryMap &map;
};

/// The bound where the bindings may have missed the best layout: dense rows.
SideFigures asIfDense(const Target &target, SideFigures figures, int64_t bytes,
                      int widestBytes) {
  Counts &total = figures.total;
  figures.widthBytes = widestBytes;
  total.requests = llvm::divideCeil(bytes, widestBytes * kWarpLanes);
  if (total.wavefronts)
    total.idealWavefronts = std::max<int64_t>(
        total.requests, llvm::divideCeil(bytes, target.wavefrontBytes()));
  return withoutWaste(target, figures);
}

/// The bytes of the elements below `extents`, each broadcast one once.
int64_t distinctBytes(const MemoryMap &map, llvm::ArrayRef<int64_t> extents) {
  int64_t elements = llvm::product_of(extents);
  for (const Digit &digit : map.digits)
    if (digit.stride == 0)
      elements /= digit.extent;
  return std::max<int64_t>(1, map.bytesIn(elements));
}

/// The layouts as one side's vectors see them. Where the other side's swizzle
/// keeps its own widest access whole, one vector here may feed several there.
std::optional<TileMaps> withoutOtherSwizzle(const Target &target, TileMaps maps,
                                            Role role, int widestBytes) {
  MemoryMap &other =
      *maps.memory[role == Role::Source ? Role::Destination : Role::Source];
  int64_t atom = other.swizzle.atom();
  if (atom >= maps.memory[role]->elementsIn(widestBytes) ||
      atom < other.elementsIn(target.widestSharedBytes))
    return std::nullopt;
  other.swizzle = {};
  return maps;
}

/// A tile, and its part within static valid extents if that is smaller.
struct Footprints {
  Footprint whole;
  std::optional<Footprint> cropped;

  /// verifyTransfer keeps an open tile within the limit of a footprint.
  Footprints(const Target &target, const TileMaps &maps,
             const ByRole<Binding> &bindings, const Shape &valid)
      : whole(*Footprint::of(target, maps, bindings, maps.shape)) {
    if (valid != maps.shape)
      cropped = Footprint::of(target, maps, bindings, valid);
  }
};

} // namespace

Figures tf::boundOverSplits(const Transfer &transfer, const Target &target,
                            Via via) {
  TileMaps maps(transfer, via);
  Shape valid = maps.shape;
  for (auto [extent, entry] : llvm::zip(valid, transfer.valid))
    if (entry.isStatic())
      extent = entry.factor();

  TileBindings bindings = TileBindings::of(target, maps);
  ByRole<Envelope> envelopes;
  Figures bound;
  for (const ByRole<Binding> &pair : bindings.pairs) {
    Footprints common(target, maps, pair, valid);
    bool unbeatable = true;
    for (Role role : kRoles) {
      SideBound side(transfer, target, via, maps, role);
      std::optional<Footprints> own;
      if (auto seen =
              withoutOtherSwizzle(target, maps, role, side.widestBytes()))
        own.emplace(target, *seen, pair, valid);
      const auto &[whole, cropped] = own ? *own : common;
      bool masked = cropped && transfer.isMasked(role);
      SideFigures figures = side.of(whole, masked ? *cropped : whole);
      SideFigures dense = asIfDense(
          target, figures,
          distinctBytes(*maps.memory[role], masked ? valid : maps.shape),
          side.widestBytes());
      envelopes[role].addToBest(bindings.coversBest ? figures : dense);
      unbeatable &= !bindings.coversBest || figures == dense;
      bound[side.traffic()] = envelopes[role].best();
    }
    if (unbeatable)
      break;
  }
  return bound;
}

Figures tf::denseBound(const Transfer &transfer, const Target &target,
                       Via via) {
  TileMaps maps(transfer);
  Figures bound;
  for (Role role : kRoles) {
    SideBound side(transfer, target, via, maps, role);
    const MemoryMap &map = *maps.memory[role];
    int64_t bytes = distinctBytes(map, maps.shape);
    Counts some = map.space == Space::Global
                      ? Counts{.fetchedSectors = 1, .usefulBytes = bytes}
                      : Counts{.wavefronts = 1};
    bound[side.traffic()] =
        asIfDense(target, {.total = some}, bytes, side.widestBytes());
  }
  return bound;
}

bool tf::attains(const Figures &figures, const Figures &bound) {
  auto sum = [](const Figures &of, int64_t Counts::*count) {
    int64_t total = 0;
    for (const auto &side : of.sides)
      total += side ? side->total.*count : 0;
    return total;
  };
  return figures.widthBytes() >= bound.widthBytes() &&
         sum(figures, &Counts::fetchedSectors) <=
             sum(bound, &Counts::fetchedSectors) &&
         sum(figures, &Counts::wavefronts) <= sum(bound, &Counts::wavefronts);
}
