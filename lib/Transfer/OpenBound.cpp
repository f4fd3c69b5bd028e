//===- OpenBound.cpp - What no split can beat -----------------------------===//
//
// Whatever the split, each sector is fetched at least once, each word of a bank
// takes a wavefront of its own, and a request holds at most one vector a lane.
//
//===----------------------------------------------------------------------===//

#include "OpenBound.h"

#include "Count.h"
#include "Footprint.h"
#include "PathPlanner.h"
#include "SortByKey.h"
#include "tf/Model/AsyncCopy.h"
#include "tf/Model/Envelope.h"

using namespace tf;

namespace {

/// From the first byte to one past the last.
using ByteRange = OffsetRange;

template <typename Keys>
void sortAndUnique(Keys &keys) {
  if (!llvm::is_sorted(keys))
    std::ranges::sort(keys);
  keys.erase(llvm::unique(keys), keys.end());
}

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
      : transfer(transfer), target(target), via(via), role(role), maps(maps),
        map(*maps.memory[role]) {}

  /// `whole` is the tile, and `moved` the part of it that this side moves.
  SideFigures of(const Footprint &whole, const Footprint &moved) const {
    SideFigures figures{.bypassesL1 =
                            role == Role::Source && via == Via::AsyncBypassing};
    // A source size leaves vectors whole.
    bool keepsWhole = isAsync() && &whole != &moved;
    Vectors cut = vectorsOf(keepsWhole ? whole.walk : moved.walk);
    figures.widthBytes = std::max<int>(1, map.bytesIn(cut.longest));
    std::vector<ByteRange> ranges = moved.walk.rangesOf(role);
    for (auto &[begin, end] : ranges)
      std::tie(begin, end) =
          std::pair(map.bytesIn(begin), map.bytesIn(end - 1) + elementBytes());
    std::vector<Span> halves;
    if (figures.bypassesL1)
      forEachVector(moved.walk,
                    [&](const Span &vector) { halves.push_back(vector); });

    int64_t vectors =
        keepsWhole ? countUnits(ranges, figures.widthBytes) : cut.count;
    Counts &total = figures.total;
    total.requests = llvm::divideCeil(vectors * moved.copies, kWarpLanes);
    if (map.space == Space::Shared)
      boundWavefronts(ranges, moved.copies, total);
    else
      boundSectors(ranges, halves, moved.copies, total);
    // With a mask, the figures of cp.async depend on how a split meets it.
    if (role == Role::Destination && isAsync() && maps.isPinned &&
        transfer.valid.empty())
      boundAsyncWavefronts(whole, total);
    return figures;
  }

  int widestBytes() const {
    return widestAccess(transfer, target,
                        isAsync() ? Space::Shared : map.space);
  }
  bool isAsync() const {
    return via == Via::AsyncCached || via == Via::AsyncBypassing;
  }

private:
  struct Vectors {
    int64_t count = 0, longest = 0;
  };

  int64_t elementBytes() const { return std::max<int64_t>(1, map.bytesIn(1)); }

  template <typename Visit>
  void forEachVector(const TileWalk &walk, Visit visit) const {
    // Only a pinned cp.async makes the two sides share their vectors.
    bool joined = isAsync() && transfer.via != Via::Auto;
    walk.allVectors(joined ? llvm::ArrayRef(kRoles) : llvm::ArrayRef(role),
                    map.elementsIn(widestBytes()), [&](const Span &vector) {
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
    forEachVector(walk, [&](const Span &vector) {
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

  /// Raises a store's bound to that of cp.async, which sees the source too.
  void boundAsyncWavefronts(const Footprint &tile, Counts &total) const {
    llvm::SmallVector<std::array<int64_t, 3>, 64> routes;
    llvm::SmallVector<int64_t, 64> lines;
    llvm::SmallVector<int64_t, 32> depth(target.banks);
    forEachVector(tile.walk, [&](const Span &vector) {
      int64_t from = map.bytesIn(vector.start.source);
      if (via == Via::AsyncBypassing) {
        routes.push_back(bypassingRoute(target, from,
                                        map.bytesIn(vector.start.destination)));
        lines.push_back(routes.back()[0]);
      }
      for (int64_t byte = 0; byte < map.bytesIn(vector.length);
           byte += target.bankBytes)
        depth[((from + byte) & (target.wavefrontBytes() - 1)) /
              target.bankBytes] += tile.copies;
    });
    if (via == Via::AsyncCached) {
      total.wavefronts = std::max(total.wavefronts, *llvm::max_element(depth));
      return;
    }
    int64_t vectors = std::ssize(routes) * tile.copies;
    sortAndUnique(routes);
    sortAndUnique(lines);
    // Copies of a part lie whole lines apart, but they may still share lines
    // unless the part fills its own or lies in one.
    int64_t line = map.elementsIn(target.lineBytes);
    bool copiesAreApart = llvm::any_of(kRoles, [&](Role side) {
      std::vector<OffsetRange> ranges = tile.walk.rangesOf(side);
      return (ranges.front().first & -line) ==
                 ((ranges.back().second - 1) & -line) ||
             llvm::all_of(ranges, [&](OffsetRange range) {
               return (range.first | range.second) % line == 0;
             });
    });
    total.wavefronts =
        std::max(total.wavefronts,
                 std::ssize(routes) * (copiesAreApart ? tile.copies : 1));
    int64_t globalLines = std::ssize(lines) * tile.copies;
    if (total.wavefronts <= globalLines)
      total.idealWavefronts =
          std::clamp(idealBypassingWavefronts(target, vectors, globalLines),
                     total.idealWavefronts, total.wavefronts);
  }

  void boundSectors(llvm::ArrayRef<ByteRange> ranges,
                    llvm::ArrayRef<Span> halves, int64_t copies,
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
    if (halves.empty())
      return;

    // cp.async.cg counts by shared block: see countBypassingCopy.
    auto countPairs = [&](int globalBytes) {
      llvm::SmallVector<std::pair<int64_t, int64_t>, 128> pairs;
      for (const Span &half : halves)
        pairs.emplace_back(map.bytesIn(half.start.destination) >>
                               llvm::Log2_32(target.sectorBytes),
                           map.bytesIn(half.start.source) >>
                               llvm::Log2_32(globalBytes));
      sortAndUnique(pairs);
      return std::ssize(pairs) * copies;
    };
    int64_t shown = countPairs(target.lineBytes);
    if (transfer.via == Via::Auto) {
      total.sectors = std::min(total.sectors, shown);
    } else {
      total.sectors = shown;
      total.fetchedSectors = countPairs(target.sectorBytes);
    }
  }

  const Transfer &transfer;
  const Target &target;
  Via via;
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
      bound[trafficOf(maps.memory[role]->space, role, side.isAsync())] =
          envelopes[role].best();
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
    bound[trafficOf(map.space, role, side.isAsync())] =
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
