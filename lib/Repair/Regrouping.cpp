//===- Regrouping.cpp - Shard layouts that suit a layout in memory --------===//

#include "Regrouping.h"

#include "tf/Layout/Algebra.h"
#include "tf/Layout/BitSpan.h"
#include "tf/Model/Request.h"
#include "tf/Transfer/AssignSplit.h"
#include "tf/Transfer/Geometry.h"

#include <bit>

using namespace tf;

namespace {

constexpr size_t kLaneBits = std::countr_zero(unsigned{kWarpLanes});

struct ShardDigit {
  int64_t extent;
  /// What it adds to the tile's index, and to the offset under the swizzle.
  int64_t index, offset;
};

/// The digits of threads, then of values, then of blocks; each fastest first.
class Deal {
public:
  static std::optional<Deal> of(const Transfer &transfer, Role memory);

  /// Moves the first `vectorBits` contiguous digits to values and the next
  /// `laneBits` to lanes, as far as they may move.
  void regroup(size_t vectorBits, size_t laneBits, bool withinWarps,
               bool lanesInOrder);
  ShardLayout toShard() const;

  llvm::SmallVector<ShardDigit, 24> digits;
  size_t lanesEnd = 0, threadsEnd = 0, valuesEnd = 0;

private:
  size_t find(int64_t offset) const {
    return llvm::find_if(digits,
                         [&](const ShardDigit &digit) {
                           return digit.offset == offset && digit.extent == 2;
                         }) -
           digits.begin();
  }
  /// The two-valued digit among these that is nearest in memory from `least`
  /// on, or else the farthest.
  std::optional<size_t> pick(size_t begin, size_t end, int64_t least,
                             bool nearest) const;
};

std::optional<Deal> Deal::of(const Transfer &transfer, Role memory) {
  const ShardLayout &shard = *transfer.shard();
  if (!shard.threadValue.swizzle.isIdentity() || shard.threadValue.offset)
    return std::nullopt;
  const Operand &operand = transfer.operand(memory);
  MemoryMap map(operand, operand.layout.layout);
  llvm::SmallVector<int64_t> farApart(map.leafCount, INT32_MAX);
  Deal deal;
  // Appends the digits of one of a thread's, a value's and a block's number.
  auto append = [&](const Shape &extents, auto indexAt) {
    int64_t weight = 1;
    for (int64_t left : extents) {
      for (int64_t base; left > 1; left /= base, weight *= base) {
        base = left % 2 ? left : 2;
        std::optional<int64_t> index = indexAt(weight);
        if (!index)
          return false;
        deal.digits.push_back(
            {base, *index,
             map.offsetOf<int64_t>(coordinatesOf(*index, transfer.shape),
                                   farApart)});
      }
    }
    return true;
  };
  auto extentsOf = [&](size_t mode) {
    llvm::ArrayRef<Layout> modes = shard.threadValue.layout.modes();
    return mode < modes.size() ? coalesce(modes[mode]).shape() : Shape();
  };
  const Shape &tile = transfer.shape;
  Shape valueExtents = extentsOf(1);
  valueExtents.append(shard.repeats(tile));
  bool whole = append(extentsOf(0),
                      [&](int64_t n) { return shard.indexOf(tile, n, 0); });
  deal.threadsEnd = deal.digits.size();
  whole &= append(valueExtents,
                  [&](int64_t n) { return shard.indexOf(tile, 0, n); });
  deal.valuesEnd = deal.digits.size();
  whole &= append(extentsOf(2),
                  [&](int64_t n) { return shard.indexOf(tile, 0, 0, n); });
  while (deal.lanesEnd < std::min(kLaneBits, deal.threadsEnd) &&
         deal.digits[deal.lanesEnd].extent == 2)
    ++deal.lanesEnd;
  return whole ? std::optional(deal) : std::nullopt;
}

std::optional<size_t> Deal::pick(size_t begin, size_t end, int64_t least,
                                 bool nearest) const {
  std::optional<size_t> best;
  for (size_t place = begin; place < end; ++place)
    if (digits[place].extent == 2 && digits[place].offset >= least &&
        (!best || (digits[place].offset < digits[*best].offset) == nearest))
      best = place;
  return best;
}

void Deal::regroup(size_t vectorBits, size_t laneBits, bool withinWarps,
                   bool lanesInOrder) {
  auto mayMove = [&](size_t place) {
    return place < valuesEnd &&
           (!withinWarps || place < lanesEnd || place >= threadsEnd);
  };
  int64_t run = 1, vector = int64_t{1} << vectorBits;
  for (; run < vector; run *= 2) {
    size_t place = find(run);
    if (!mayMove(place))
      break;
    if (place >= threadsEnd)
      continue;
    std::optional<size_t> spare = pick(threadsEnd, valuesEnd, vector, true);
    if (!spare)
      spare = pick(threadsEnd, valuesEnd, 2 * run, true);
    if (!spare)
      break;
    std::swap(digits[place], digits[*spare]);
  }
  int64_t span = vector << laneBits;
  for (size_t lane = 0; lane < lanesEnd && run < span; ++lane, run *= 2) {
    size_t place = find(run);
    if (!mayMove(place))
      break;
    std::optional<size_t> spare = lanesInOrder ? lane
                                  : place < lanesEnd
                                      ? place
                                      : pick(0, lanesEnd, span, false);
    if (spare)
      std::swap(digits[place], digits[*spare]);
  }
  std::ranges::sort(digits.begin() + threadsEnd, digits.begin() + valuesEnd, {},
                    [](const ShardDigit &digit) {
                      return std::tuple(digit.offset, digit.index,
                                        digit.extent);
                    });
}

ShardLayout Deal::toShard() const {
  auto modeOf = [&](size_t begin, size_t end) {
    Leaves leaves;
    for (size_t place = begin; place < end; ++place)
      leaves.push_back({digits[place].extent, digits[place].index});
    return coalesce(Layout::flat(leaves));
  };
  std::vector modes{modeOf(0, threadsEnd), modeOf(threadsEnd, valuesEnd)};
  if (valuesEnd < digits.size())
    modes.push_back(modeOf(valuesEnd, digits.size()));
  return {{Layout::tuple(std::move(modes))}};
}

} // namespace

std::vector<ShardLayout> tf::regroupFor(const Transfer &transfer, Role memory,
                                        const Target &target) {
  std::optional<Deal> present = Deal::of(transfer, memory);
  if (!present)
    return {};
  const Operand &operand = transfer.operand(memory);
  auto bitsFor = [&](int bytes) -> size_t {
    return llvm::Log2_32(std::max(1, bytes * 8 / operand.elementBits));
  };
  bool isGlobal = operand.space == Space::Global;
  size_t widest =
      bitsFor(isGlobal ? target.widestGlobalBytes : target.widestSharedBytes);
  std::vector<ShardLayout> shards;
  auto add = [&](size_t vectorBits, size_t laneBits, bool withinWarps,
                 bool lanesInOrder) {
    Deal deal = *present;
    deal.regroup(vectorBits, laneBits, withinWarps, lanesInOrder);
    if (ShardLayout shard = deal.toShard(); !llvm::is_contained(shards, shard))
      shards.push_back(std::move(shard));
  };
  for (size_t bits = widest + 1; bits-- > bitsFor(target.bankBytes);) {
    if (isGlobal)
      add(bits, bitsFor(target.sectorBytes) - bits, true, false);
    add(bits, bitsFor(target.lineBytes) - bits, true, true);
  }
  add(widest, kLaneBits, false, true);
  return shards;
}

std::optional<ShardLayout> tf::splitBetween(const Operand &source,
                                            const Operand &destination,
                                            const Transfer &like,
                                            const Target &target) {
  int64_t threads = like.shard()->threads();
  Transfer direct{like.shape, source, destination,
                  source.elementBits != destination.elementBits};
  direct.blockThreads = int(threads);
  if (like.shard()->blocks() > 1)
    return std::nullopt;
  std::optional<ShardLayout> split =
      llvm::expectedToOptional(assignSplit(direct, target));
  if (!split || split->threads() == threads)
    return split;
  if (threads % split->threads() || !split->threadValue.swizzle.isIdentity())
    return std::nullopt;
  Layout &layout = split->threadValue.layout;
  Leaves copies = layout.modes()[0].leaves();
  copies.push_back({threads / split->threads(), 0});
  layout = Layout::tuple({Layout::flat(copies), layout.modes()[1]});
  return split;
}

std::optional<ShardLayout> tf::staggerFor(const Transfer &transfer, Role memory,
                                          int widthBytes,
                                          const Target &target) {
  std::optional<Deal> deal = Deal::of(transfer, memory);
  if (!deal || deal->valuesEnd < deal->digits.size() ||
      llvm::any_of(
          deal->digits,
          [](const ShardDigit &digit) {
            return digit.extent != 2 || digit.index & (digit.index - 1);
          }))
    return std::nullopt;
  const Operand &operand = transfer.operand(memory);
  auto slotOf = [&](const ShardDigit &digit) {
    return operand.layout.swizzle(std::abs(digit.offset)) *
           operand.elementBits / 8 /
           std::max<int>(widthBytes, target.bankBytes);
  };
  int lanes = lanesPerWavefront(target, widthBytes);
  auto bankOf = [&](const ShardDigit &digit) { return slotOf(digit) % lanes; };

  llvm::SmallVector<int64_t> bases;
  for (const ShardDigit &digit : deal->digits)
    bases.push_back(digit.index);
  BitSpan reached;
  llvm::SmallVector<size_t> clashing;
  for (size_t lane = 0; lane < deal->lanesEnd && 1 << lane < lanes; ++lane)
    if (slotOf(deal->digits[lane]) &&
        reached.insert(bankOf(deal->digits[lane])))
      clashing.push_back(lane);
  // Each bit doubles the selects, until shared memory is the cheaper route.
  size_t affordable =
      llvm::Log2_32(2 * std::min<int>(widthBytes, target.bankBytes));
  clashing.truncate(std::min(clashing.size(), affordable));
  llvm::ArrayRef<size_t> left = clashing;
  for (size_t value = deal->threadsEnd;
       value < deal->valuesEnd && !left.empty(); ++value)
    if (!reached.insert(bankOf(deal->digits[value])))
      bases[left.consume_front()] ^= bases[value];
  std::optional<Swizzle> swizzle =
      llvm::expectedToOptional(Swizzle::fromBases(bases));
  if (left.size() == clashing.size() || !swizzle)
    return std::nullopt;
  const ShardLayout &shard = *transfer.shard();
  return ShardLayout{
      {Layout::compact({shard.threads(), shard.values(transfer.shape)}),
       *swizzle}};
}

int tf::lanesExchanging(const Shape &shape, const ShardLayout &from,
                        const ShardLayout &to) {
  auto heldBy = [&](const ShardLayout &shard, int64_t first, int lanes) {
    std::vector<int64_t> held;
    for (int64_t thread = first;
         thread < std::min(first + lanes, shard.threads()); ++thread)
      for (int64_t value = 0, end = shard.values(shape); value < end; ++value)
        held.push_back(shard.indexOf(shape, thread, value).value_or(0));
    llvm::sort(held);
    held.erase(llvm::unique(held), held.end());
    return held;
  };
  for (int lanes = 2; lanes < kWarpLanes; lanes *= 2) {
    bool agree = heldBy(from, 0, lanes) == heldBy(to, 0, lanes);
    for (int first = lanes; agree && first < kWarpLanes; first *= 2)
      agree = heldBy(from, first, lanes) == heldBy(to, first, lanes);
    if (agree)
      return lanes;
  }
  return kWarpLanes;
}
