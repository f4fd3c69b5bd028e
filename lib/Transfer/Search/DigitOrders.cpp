//===- DigitOrders.cpp - Unswizzled layouts worth trying for a tile -------===//

#include "DigitOrders.h"

#include "tf/Layout/Algebra.h"
#include "tf/Transfer/Plan.h"

#include "llvm/ADT/SetVector.h"

using namespace tf;

namespace {

/// A digit of the tile is named by what it adds to the column-major index.
using Digits = llvm::SmallVector<int64_t, 8>;

/// The digits that one use would have side by side.
struct AccessDigits {
  /// Those of a thread's values or, between two memories, the other side's run.
  Digits values;
  Digits lanes;
  bool hasFixedOrder = false;
};

class Orders {
public:
  explicit Orders(const MemoryTile &present)
      : present(present), shape(present.layout.layout.shape()) {
    int64_t index = 1;
    for (auto [mode, extent] : llvm::enumerate(shape)) {
      for (int64_t left = extent; left > 1;) {
        int64_t base = left % 2 ? left : 2;
        parts.push_back({index, base, mode});
        index *= base;
        left /= base;
      }
    }
    std::ranges::sort(parts, {},
                      [&](const Part &part) { return placeOf(part.index); });
  }

  void addModeOrders() {
    llvm::SmallSetVector<size_t, 4> modes;
    for (const Part &part : parts)
      modes.insert(part.mode);
    for (size_t fastest : modes) {
      llvm::SmallSetVector<size_t, 4> order;
      order.insert(fastest);
      order.insert_range(modes);
      Digits digits;
      for (size_t mode : order) {
        size_t begin = digits.size();
        for (const Part &part : parts)
          if (part.mode == mode)
            digits.push_back(part.index);
        std::sort(digits.begin() + begin, digits.end());
      }
      add(digits);
    }
  }

  /// `first` are the fastest digits. The rest keep their present order.
  void add(llvm::ArrayRef<int64_t> first) {
    llvm::SmallVector<Part, 24> ordered = parts;
    std::ranges::sort(ordered, {}, [&](const Part &part) {
      return std::pair(llvm::find(first, part.index), placeOf(part.index));
    });
    int64_t stride = 1;
    for (Part &part : ordered)
      part.stride = std::exchange(stride, stride * part.extent);
    std::ranges::sort(ordered, {}, &Part::index);
    std::vector<Leaves> leaves(shape.size());
    for (const Part &part : ordered)
      leaves[part.mode].push_back({part.extent, part.stride});
    std::vector<Layout> modes;
    modes.reserve(leaves.size());
    for (const Leaves &mode : leaves)
      modes.push_back(coalesce(Layout::flat(mode)));
    Layout layout = modes.size() == 1 && modes[0].isLeaf()
                        ? modes[0]
                        : Layout::tuple(std::move(modes));
    if (!llvm::is_contained(layouts, layout))
      layouts.push_back(std::move(layout));
  }

  AccessDigits accessDigitsOf(const SharedUse &use) const;
  /// Sorts digits by their present strides.
  std::pair<int64_t, int64_t> placeOf(int64_t digit) const {
    return {std::abs(present.layout.layout(digit)), digit};
  }

  std::vector<Layout> layouts;

private:
  struct Part {
    int64_t index, extent;
    size_t mode;
    int64_t stride = 0;
  };

  const MemoryTile &present;
  Shape shape;
  /// By rising present stride.
  llvm::SmallVector<Part, 24> parts;
};

AccessDigits Orders::accessDigitsOf(const SharedUse &use) const {
  // Laid out by its own index, the tile names the digits that a use sees.
  std::optional<Transfer> probe = llvm::expectedToOptional(use.on(
      {{Layout::compact(shape)}, present.elementBits, present.alignBytes}));
  if (!probe || !probe->operand(use.role).layout.layout.isStatic())
    return {};
  const Layout &indices = probe->operand(use.role).layout.layout;
  const Operand &other =
      use.role == Role::Source ? probe->destination : probe->source;
  AccessDigits access{.hasFixedOrder = other.inMemory()};
  if (other.inMemory()) {
    std::map<int64_t, int64_t> byStride;
    int64_t index = 1;
    for (const Leaf &leaf : other.layout.layout.leaves()) {
      int64_t extent = leaf.extent.factor();
      for (int64_t step = 1; leaf.stride.isStatic() && step < extent; step *= 2)
        byStride[leaf.stride.factor() * step] = indices(index * step);
      index *= extent;
    }
    for (int64_t run = 1; byStride.contains(run); run *= 2)
      access.values.push_back(byStride[run]);
    return access;
  }
  auto digitAt = [&](int64_t thread, int64_t value) {
    return indices(
        other.shard.indexOf(probe->shape, thread, value).value_or(0));
  };
  for (int64_t value = 1; value < other.shard.values(probe->shape); value *= 2)
    if (int64_t digit = digitAt(0, value))
      access.values.push_back(digit);
  if (other.shard.threads() >= kWarpLanes)
    for (int lane = 1; lane < kWarpLanes; lane *= 2)
      access.lanes.push_back(digitAt(lane, 0));
  return access;
}

/// Tries each padding of one leaf at a time, until none is better. It moves the
/// addresses of sampled requests, which is far quicker than planning again.
class PaddingSearch {
public:
  PaddingSearch(const MemoryTile &tile, llvm::ArrayRef<SharedRequest> requests,
                const Target &target)
      : tile(tile), requests(requests), target(target) {
    for (const Leaf &leaf : tile.layout.layout.leaves())
      if (leaf.extent != 1)
        leaves.push_back(
            {leaf.extent.factor(), std::abs(leaf.stride.factor())});
    std::ranges::sort(leaves, {}, &PaddedLeaf::stride);
    int64_t lowest = tile.layout.offsetRange().first;
    for (const SharedRequest &request : requests) {
      for (int64_t address : request.access.address) {
        int64_t rest = address * 8 / tile.elementBits - lowest;
        for (PaddedLeaf &leaf : llvm::reverse(leaves)) {
          leaf.digits.push_back(rest / leaf.stride);
          rest %= leaf.stride;
        }
      }
    }
  }

  MemoryTile run(llvm::ArrayRef<int64_t> paddableStrides, int unitBytes) {
    Score best = score();
    for (bool improved = true; std::exchange(improved, false);) {
      for (int64_t stride : paddableStrides) {
        int64_t &padding = leaves[indexOf(stride)].padding;
        for (int bytes = 0;
             bytes < target.wavefrontBytes() && !best.isConflictFree;
             bytes += unitBytes) {
          int64_t before = std::exchange(padding, bytes * 8 / tile.elementBits);
          if (Score tried = score(); tried.cost < best.cost) {
            best = tried;
            improved = true;
          } else {
            padding = before;
          }
        }
      }
    }
    return paddedTile();
  }

private:
  /// A tile that grows by its own size must save this share of the wavefronts.
  static constexpr double kSizePenalty = 0.5;

  struct PaddedLeaf {
    int64_t extent, stride, padding = 0;
    /// The leaf's coordinate for each lane of each request.
    std::vector<int64_t> digits;
  };
  struct Score {
    double cost;
    bool isConflictFree;
  };

  size_t indexOf(int64_t stride) const {
    return std::ranges::find(leaves, std::abs(stride), &PaddedLeaf::stride) -
           leaves.begin();
  }

  /// What each stride gains: its own padding, and all that it steps over.
  llvm::SmallVector<int64_t, 12> strideGains() const {
    llvm::SmallVector<int64_t, 12> gains;
    int64_t below = 0;
    for (const PaddedLeaf &leaf : leaves)
      below = gains.emplace_back(below + leaf.padding) * leaf.extent;
    return gains;
  }

  Score score() const {
    auto gains = strideGains();
    Counts total;
    for (auto [index, request] : llvm::enumerate(requests)) {
      LaneAccess access = request.access;
      for (auto [leaf, gain] : llvm::zip(leaves, gains))
        for (int lane = 0; gain && lane < kWarpLanes; ++lane)
          access.address[lane] += leaf.digits[index * kWarpLanes + lane] *
                                  (gain * tile.elementBits / 8);
      total += countShared(target, access, request.operation) * request.times;
    }
    double reach = 1, size = 1;
    for (auto [leaf, gain] : llvm::zip(leaves, gains)) {
      reach += double((leaf.stride + gain) * (leaf.extent - 1));
      size *= double(leaf.extent);
    }
    return {double(total.wavefronts) * (1 + kSizePenalty * reach / size),
            total.wavefronts <= total.idealWavefronts};
  }

  MemoryTile paddedTile() const {
    auto gains = strideGains();
    MemoryTile padded = tile;
    padded.layout.layout = tile.layout.layout.mapLeaves([&](const Leaf &leaf) {
      int64_t stride = leaf.stride.factor();
      int64_t gain = leaf.extent == 1 ? 0 : gains[indexOf(stride)];
      return Layout(leaf.extent, stride < 0 ? stride - gain : stride + gain);
    });
    padded.layout.offset +=
        tile.layout.offsetRange().first - padded.layout.offsetRange().first;
    return padded;
  }

  const MemoryTile &tile;
  llvm::ArrayRef<SharedRequest> requests;
  const Target &target;
  /// The leaves by rising stride, without their signs.
  llvm::SmallVector<PaddedLeaf, 12> leaves;
};

} // namespace

std::vector<Layout> tf::denseLayouts(const MemoryTile &present,
                                     llvm::ArrayRef<SharedUse> uses,
                                     const Target &target) {
  Orders orders(present);
  orders.addModeOrders();
  llvm::SmallVector<AccessDigits, 2> all;
  for (const SharedUse &use : uses)
    all.push_back(orders.accessDigitsOf(use));
  llvm::SmallDenseMap<int64_t, int64_t, 32> usesOfDigit;
  for (const AccessDigits &access : all)
    for (int64_t digit :
         llvm::SmallSetVector<int64_t, 16>(llvm::from_range, access.values))
      ++usesOfDigit[digit];
  auto digitsIn = [&](int bits) {
    return llvm::Log2_32(std::max(1, bits / present.elementBits));
  };
  for (AccessDigits access : all) {
    if (access.hasFixedOrder) {
      orders.add(access.values);
      continue;
    }
    std::ranges::sort(access.values, {}, [&](int64_t digit) {
      return std::pair(-usesOfDigit.lookup(digit), orders.placeOf(digit));
    });
    llvm::ArrayRef<int64_t> values = access.values, lanes = access.lanes;
    orders.add(values.take_front(digitsIn(target.widestSharedBytes * 8)));
    if (lanes.empty() || present.elementBits > kRegisterBits)
      continue;
    size_t alongRow = llvm::Log2_32(kWarpLanes / target.matrixRows);
    Digits row(values.take_front(digitsIn(kRegisterBits)));
    llvm::append_range(row, lanes.take_front(alongRow));
    orders.add(row);
    if (present.elementBits * target.matrixRows == target.matrixRowBytes * 8)
      orders.add(lanes.drop_front(alongRow));
  }
  return std::move(orders.layouts);
}

std::optional<Layout> tf::padRows(const Layout &dense, int64_t unit) {
  Leaves leaves = dense.leaves();
  const Leaf *row = llvm::find_if(leaves, [](const Leaf &leaf) {
    return leaf.stride == 1 && leaf.extent != 1;
  });
  if (row == leaves.end() || row->extent == dense.size())
    return std::nullopt;
  int64_t length = row->extent.factor();
  int64_t pitch = (llvm::divideCeilSigned(length, unit) | 1) * unit;
  if (pitch == length)
    return std::nullopt;
  return dense.mapLeaves([&](const Leaf &leaf) {
    int64_t stride = leaf.stride.factor();
    return Layout(leaf.extent,
                  stride < length ? stride : stride / length * pitch);
  });
}

MemoryTile tf::padLeaves(const MemoryTile &tile,
                         llvm::ArrayRef<int64_t> paddableStrides, int unitBytes,
                         llvm::ArrayRef<SharedRequest> requests,
                         const Target &target) {
  return PaddingSearch(tile, requests, target).run(paddableStrides, unitBytes);
}
