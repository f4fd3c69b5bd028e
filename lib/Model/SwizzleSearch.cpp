//===- SwizzleSearch.cpp - The best swizzle for some lane addresses -------===//

#include "tf/Model/SwizzleSearch.h"

#include "Lanes.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <map>

#include <cmath>

using namespace tf;

namespace {

/// The derivation starts again this often, and takes this many steps each time.
constexpr int kRounds = 4;
constexpr int64_t kStepsPerRound = 6000;
/// No swizzle reaches past this bit, which is beyond any shared memory.
constexpr int kMaxAddressBits = 24;

/// The lanes that one wavefront could serve.
struct Group {
  /// A slot is a word, or the width if that is more.
  int slotShift;
  /// Distinct, and XORed with the first, which no swizzle can tell.
  llvm::SmallVector<int32_t, kWarpLanes> addresses;
  /// Whether the XOR of any two is a third, so that what one of them meets,
  /// each does.
  bool isLinear = false;

  bool operator<(const Group &other) const {
    return std::tie(slotShift, addresses) <
           std::tie(other.slotShift, other.addresses);
  }
};
using Groups = std::map<Group, double>;

void addGroups(const Target &target, const SharedRequest &request,
               Groups &groups) {
  const LaneAccess &access = request.access;
  int groupLanes = lanesPerWavefront(target, access, request.operation);
  int slot = std::max<int>(access.widthBytes, target.bankBytes);
  for (LaneMask lanes : laneGroups(target, groupLanes)) {
    Group group{int(llvm::Log2_32(slot))};
    forEachLane(access.active & lanes, [&](int lane) {
      group.addresses.push_back(
          int32_t(access.address[lane] & ((1 << kMaxAddressBits) - slot)));
    });
    if (group.addresses.empty())
      continue;
    for (int32_t &address : llvm::reverse(group.addresses))
      address ^= group.addresses.front();
    std::ranges::sort(group.addresses);
    group.addresses.erase(llvm::unique(group.addresses), group.addresses.end());
    group.isLinear = llvm::isPowerOf2_64(group.addresses.size());
    for (auto [index, address] : llvm::enumerate(group.addresses))
      group.isLinear &= address == (group.addresses[index & (index - 1)] ^
                                    group.addresses[index & -index]);
    groups[group] += double(request.times);
  }
}

/// The wavefronts beyond one a group. It stops counting at `limit`.
template <typename Map>
double extraWavefronts(const Target &target, const Groups &groups,
                       const Map &map, double limit = HUGE_VAL) {
  double extra = 0;
  int32_t lineMask = target.wavefrontBytes() - 1;
  for (const auto &[group, times] : groups) {
    auto bankOf = [&](int32_t address) {
      return (map(address) & lineMask) >> group.slotShift;
    };
    int deepest = 0;
    if (group.isLinear) {
      for (int32_t address : group.addresses)
        deepest += !bankOf(address);
    } else {
      std::array<uint8_t, std::numeric_limits<uint64_t>::digits> depth{};
      for (int32_t address : group.addresses)
        deepest = std::max<int>(deepest, ++depth[bankOf(address)]);
    }
    extra += times * (deepest - 1);
    if (extra >= limit)
      break;
  }
  return extra;
}

/// What no swizzle can save: words at one place in their atoms have only
/// 2^`bankBits` banks between them.
double unavoidableWavefronts(const Groups &groups, int atomShift,
                             int bankBits) {
  double extra = 0;
  for (const auto &[group, times] : groups) {
    int64_t alike = llvm::count_if(group.addresses, [&](int32_t address) {
      return !(address & ((1 << atomShift) - 1));
    });
    extra += times * double((alike - 1) >> bankBits);
  }
  return extra;
}

/// Chooses, for each address bit from the atom's up, the banks that it flips.
/// Renaming the banks changes no conflict, so a bit either flips the next bank
/// bit that none has yet, or some of those before it.
class Derivation {
public:
  Derivation(const Groups &groups, int atomShift, int bankBits, int bits)
      : atomShift(atomShift), bankBits(bankBits), byTopBit(bits - atomShift),
        banks(bits - atomShift) {
    llvm::DenseMap<int32_t, double> weights;
    auto add = [&](int32_t difference, double weight) {
      // Words at different places in their atoms never meet.
      if (!(difference & ((1 << atomShift) - 1)))
        weights[difference >> atomShift] += weight;
    };
    for (const auto &[group, times] : groups) {
      llvm::ArrayRef<int32_t> addresses = group.addresses;
      for (size_t index = 1; index < addresses.size(); ++index) {
        if (group.isLinear)
          add(addresses[index], times);
        else
          for (int32_t other : addresses.take_front(index))
            add(addresses[index] ^ other, 2 * times / double(addresses.size()));
      }
    }
    for (auto [difference, weight] : weights)
      byTopBit[llvm::Log2_32(difference)].emplace_back(difference, weight);
    for (auto &differences : byTopBit)
      llvm::sort(differences);
  }

  /// Stops early if it gets down to `enough`.
  ByteSwizzle run(double enough) {
    floor = enough;
    for (round = 0; round < kRounds && least > floor; ++round) {
      steps = 0;
      choose(0, 0, 0);
      if (steps < kStepsPerRound)
        break;
    }
    return complete();
  }

private:
  using Penalties = std::array<double, std::numeric_limits<uint64_t>::digits>;

  /// What each choice for `bit` would send to bank 0.
  Penalties penaltiesAt(int bit) {
    Penalties penalties{};
    for (auto [difference, weight] : byTopBit[bit]) {
      int flipped = 0;
      for (uint32_t rest = difference ^ 1 << bit; rest; rest &= rest - 1)
        flipped ^= banks[std::countr_zero(rest)];
      penalties[flipped] += weight;
    }
    steps += std::ssize(byTopBit[bit]) + (1 << bankBits);
    return penalties;
  }

  void choose(int bit, int rank, double penalty) {
    if (bit == std::ssize(banks)) {
      least = penalty;
      best = banks;
      return;
    }
    Penalties penalties = penaltiesAt(bit);
    llvm::SmallVector<int, kWarpLanes> choices;
    if (rank < bankBits)
      choices.push_back(1 << rank);
    // Each round breaks ties in another order.
    int shuffle = round * (2 * bit + round) & ((1 << rank) - 1);
    if (std::ssize(banks) - bit > bankBits - rank)
      for (int flipped = 0; flipped < 1 << rank; ++flipped)
        choices.push_back(flipped);
    llvm::sort(choices, [&](int one, int other) {
      return std::tuple(penalties[one], one != 1 << rank, one ^ shuffle) <
             std::tuple(penalties[other], other != 1 << rank, other ^ shuffle);
    });
    for (int choice : choices) {
      if (std::max(penalty + penalties[choice], floor) >= least ||
          (steps >= kStepsPerRound && !best.empty()))
        return;
      banks[bit] = choice;
      choose(bit + 1, rank + (choice == 1 << rank),
             penalty + penalties[choice]);
      if (byTopBit[bit].empty() && rank == bankBits && isUnread(bit))
        return;
    }
  }

  bool isUnread(int bit) const {
    return llvm::none_of(llvm::drop_begin(byTopBit, bit), [&](auto &list) {
      return llvm::any_of(list,
                          [&](auto &entry) { return entry.first >> bit & 1; });
    });
  }

  /// Gives each bit that opens no bank bit the next place above the banks.
  ByteSwizzle complete() const {
    ByteSwizzle swizzle;
    for (int bit = 0; bit < atomShift; ++bit)
      swizzle.bases.push_back(1 << bit);
    int opened = 0, above = bankBits;
    for (int64_t flipped : best) {
      if (flipped == 1 << opened)
        ++opened;
      else
        flipped |= 1 << above++;
      swizzle.bases.push_back(flipped << atomShift);
    }
    return swizzle;
  }

  int atomShift, bankBits;
  /// The XORs of two addresses in a group, in atoms, with their weights.
  std::vector<std::vector<std::pair<int32_t, double>>> byTopBit;
  llvm::SmallVector<int, kMaxAddressBits> banks, best;
  double least = HUGE_VAL, floor = 0;
  int round = 0;
  int64_t steps = 0;
};

} // namespace

int64_t ByteSwizzle::operator()(int64_t offset) const {
  int64_t low = offset & ((int64_t{1} << bases.size()) - 1);
  int64_t result = offset ^ low;
  for (uint64_t rest = low; rest; rest &= rest - 1)
    result ^= bases[std::countr_zero(rest)];
  return result;
}

ByteSwizzle tf::searchSwizzle(const Target &target,
                              llvm::ArrayRef<SharedRequest> requests,
                              int atomBytes) {
  Groups groups;
  for (const SharedRequest &request : requests)
    addGroups(target, request, groups);
  int atomShift =
      int(llvm::Log2_32(std::max<int>(atomBytes, target.bankBytes)));
  int lineShift = int(llvm::Log2_32(target.wavefrontBytes()));
  int bits = lineShift;
  for (const Group &group : llvm::make_first_range(groups))
    bits =
        std::max<int>(bits, std::bit_width(uint32_t(group.addresses.back())));

  ByteSwizzle best;
  if (atomShift >= lineShift)
    return best;
  double least = extraWavefronts(target, groups, best);
  double floor =
      unavoidableWavefronts(groups, atomShift, lineShift - atomShift);
  for (int count = 1; count <= lineShift - atomShift; ++count) {
    for (int base = atomShift; base + count <= lineShift; ++base) {
      for (int shift = count; base + shift + count <= bits && least > floor;
           ++shift) {
        auto map = [=](int32_t offset) {
          return offset ^ (offset >> shift & ((1 << count) - 1) << base);
        };
        double extra = extraWavefronts(target, groups, map, least);
        if (extra >= least)
          continue;
        least = extra;
        best = {{}, {{count, base, shift}}};
        for (int bit = 0; bit < base + shift + count; ++bit)
          best.bases.push_back(map(1 << bit));
      }
    }
  }
  if (least <= floor)
    return best;
  ByteSwizzle derived =
      Derivation(groups, atomShift, lineShift - atomShift, bits).run(floor);
  return extraWavefronts(target, groups, derived) < least ? derived : best;
}
