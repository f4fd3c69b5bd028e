//===- Naive.cpp - A slow and obvious counter, byte by byte ---------------===//

#include "Naive.h"

#include "llvm/ADT/Sequence.h"

#include <set>

using namespace tf;
using namespace tf::test;

namespace {

/// The bytes that each lane touches, in order; none if it is idle.
using LaneBytes = std::array<std::vector<int64_t>, 32>;

void countSectors(const LaneBytes &lanes, Counts &total) {
  std::set<int64_t> bytes, sectors;
  for (const auto &lane : lanes) {
    for (int64_t byte : lane) {
      bytes.insert(byte);
      sectors.insert(byte >> 5);
    }
  }
  total += {!bytes.empty(), std::ssize(sectors), std::ssize(sectors),
            std::ssize(bytes)};
}

void countBypassing(const LaneBytes &from, const LaneBytes &to, Counts &total) {
  Counts counts;
  countSectors(from, counts);
  std::set<std::pair<int64_t, int64_t>> pairs;
  counts.fetchedSectors = 0;
  for (size_t lane = 0; lane < from.size(); ++lane) {
    if (from[lane].empty())
      continue;
    pairs.emplace(from[lane][0] >> 7, to[lane][0] >> 5);
    bool shared = false;
    for (size_t other = 0; other < lane; ++other)
      shared |= !from[other].empty() &&
                from[other][0] == (from[lane][0] ^ 16) &&
                to[other][0] == (to[lane][0] ^ 16);
    counts.fetchedSectors += !shared;
  }
  counts.sectors = std::ssize(pairs);
  total += counts;
}

/// cp.async.ca: a lane waits for all that share one of its banks.
void countThroughBanks(const LaneBytes &from, const LaneBytes &to, int width,
                       Counts &total) {
  auto meet = [](const LaneBytes &lanes, int one, int other) {
    return !lanes[one].empty() && !lanes[other].empty() &&
           (lanes[one][0] - lanes[other][0]) % 128 == 0;
  };
  for (int first = 0; first < 32; first += 128 / width) {
    int64_t most = 0;
    auto group = llvm::seq(first, first + 128 / width);
    for (int lane : group)
      most = std::max<int64_t>(most, llvm::count_if(group, [&](int other) {
                                 return meet(from, lane, other) ||
                                        meet(to, lane, other);
                               }));
    total.wavefronts += most;
    total.idealWavefronts += most > 0;
  }
}

/// cp.async.cg, for lanes that write different addresses.
void countByLines(const LaneBytes &from, const LaneBytes &to, Counts &total) {
  std::map<std::array<int64_t, 3>, int64_t> turns;
  // By global sector, shared block, swap and turn: the halves that are written.
  std::map<std::array<int64_t, 4>, int64_t> halves;
  std::set<int64_t> lines;
  int64_t lanes = 0;
  for (int lane = 31; lane >= 0; --lane) {
    if (to[lane].empty())
      continue;
    int64_t g = from[lane][0], s = to[lane][0];
    halves[{g >> 5, s >> 5, (g ^ s) & 16, turns[{g, s >> 7, s & 16}]++}] |=
        s & 16 ? 2 : 1;
    lines.insert(g >> 7);
    ++lanes;
  }
  std::set<std::array<int64_t, 6>> wavefronts;
  for (auto [key, written] : halves)
    wavefronts.insert({key[0] >> 2, key[1] >> 2, (key[0] ^ key[1]) & 1, key[2],
                       key[3], written});
  total.wavefronts += std::ssize(wavefronts);
  int64_t dense = (lanes + 7) / 8, rows = std::ssize(lines);
  total.idealWavefronts +=
      rows == std::ssize(wavefronts) && rows <= 2 * dense ? rows : dense;
}

void countWavefronts(const LaneBytes &lanes, int width, bool mayPair,
                     Counts &total) {
  auto pairs = [&](int bit) {
    return llvm::all_of(llvm::seq(32), [&](int lane) {
      return lanes[lane].empty() || lanes[lane ^ bit].empty() ||
             lanes[lane] == lanes[lane ^ bit];
    });
  };
  int group =
      std::min(32, (mayPair && (pairs(1) || pairs(2)) ? 256 : 128) / width);
  int64_t before = total.wavefronts;
  for (int first = 0; first < 32; first += group) {
    std::array<std::set<int64_t>, 32> banks;
    for (int lane = first; lane < first + group; ++lane)
      for (int64_t byte : lanes[lane])
        banks[byte >> 2 & 31].insert(byte >> 2);
    size_t deepest = 0;
    for (const auto &words : banks)
      deepest = std::max(deepest, words.size());
    total.wavefronts += deepest;
    total.idealWavefronts += deepest > 0;
  }
  total.requests += total.wavefronts > before;
}

class Walker {
public:
  Walker(const Path &path, const Concrete &concrete)
      : path(path), concrete(concrete), transfer(concrete.transfer) {}

  NaiveResult run() {
    for (Role role : kRoles) {
      for (int64_t warp = 0; warp < path.geometry.warps(); ++warp) {
        Counts *total = nullptr;
        int64_t bytes = 0;
        for (const Access &access : path.sides[role].accesses) {
          total = &figuresOf(role).total;
          bytes -= total->usefulBytes;
          count(role, access, warp);
          bytes += total->usefulBytes;
        }
        if (total)
          total->idealSectors += (bytes + 31) / 32;
      }
    }
    return result;
  }

private:
  std::optional<int64_t> existingIndex(Role role, int64_t thread,
                                       int value) const {
    auto index = transfer.shard()->indexOf(transfer.shape, thread, value);
    if (index && transfer.isMasked(role) && !isValid(transfer, *index))
      return std::nullopt;
    return index;
  }

  bool runs(Role role, SetId threads, ValueSlice values, int64_t thread) const {
    if (!contains(path.masks[threads], thread))
      return false;
    if (path.traits().isAsynchronous || path.masks.runTimeModes(role).empty())
      return true;
    return llvm::all_of(path.sides[role].valuesOf(values), [&](int value) {
      return existingIndex(role, thread, value).has_value();
    });
  }

  /// Checks that the elements, given as bit addresses, make one aligned access.
  std::vector<int64_t> bytesOf(Role role, llvm::ArrayRef<int64_t> bits,
                               int width) {
    int elementBits = transfer.operand(role).elementBits;
    std::vector<int64_t> bytes;
    for (auto [position, bit] : llvm::enumerate(bits)) {
      if (bit != bits[0] + int64_t(position) * elementBits ||
          (bits[0] >> 3) % width || (bits.size() > 1 && bits[0] % 8))
        result.fault = "an access is misaligned or not contiguous";
      for (int64_t byte = bit >> 3; byte <= (bit + elementBits - 1) >> 3;
           ++byte)
        bytes.push_back(byte);
    }
    return bytes;
  }

  LaneBytes lanesOf(Role role, const Access &access, int64_t warp,
                    bool record) {
    const SidePlan &side = path.sides[role];
    const Operand &operand = transfer.operand(role);
    // For a matrix, by row; otherwise by lane.
    std::array<std::map<int, int64_t>, 32> bits;
    int perRegister = std::max(1, 32 / operand.elementBits);
    for (int lane = 0; lane < 32; ++lane) {
      int64_t thread = warp * 32 + lane;
      if (!runs(role, access.threads, access.values, thread) ||
          (access.wider.size &&
           runs(role, access.widerThreads, access.wider, thread)))
        continue;
      for (auto [at, value] : llvm::enumerate(side.valuesOf(access.values))) {
        std::optional<int64_t> index = existingIndex(role, thread, value);
        if (!index && !(path.traits().isAsynchronous && role == Role::Source))
          result.fault = "an access reaches a masked element";
        if (!index)
          continue;
        int64_t offset = operand.layout(*index);
        if (record && role == Role::Destination)
          ++result.writes[offset];
        int matrix = at / perRegister * 8, part = at % perRegister;
        int64_t &bit =
            path.via == Via::Matrix && !side.transposed
                ? bits[matrix + lane / 4][lane % 4 * perRegister + part]
            : side.transposed ? bits[matrix + lane % 4 * 2 + part][lane / 4]
                              : bits[lane][at];
        bit = concrete.baseBytes[role] * 8 + offset * operand.elementBits;
      }
    }
    LaneBytes lanes;
    for (auto [lane, own] : llvm::zip(lanes, bits))
      lane = bytesOf(role, llvm::to_vector(llvm::make_second_range(own)),
                     path.via == Via::Matrix ? 16 : access.widthBytes);
    return lanes;
  }

  /// Whether some thread may read only part of its vector.
  bool mayReadPart(const Access &access) const {
    llvm::ArrayRef<int> values = path.sides.source.valuesOf(access.values);
    return llvm::any_of(values.drop_front(), [&](int value) {
      return path.masks.movers(Role::Source, value) !=
                 path.masks.movers(Role::Source, values[0]) ||
             path.masks.canPartAtRunTime(path.geometry, Role::Source, values[0],
                                         value);
    });
  }

  void countAsync(const Access &access, int64_t warp, const LaneBytes &to,
                  Counts &total) {
    total.requests += llvm::any_of(to, [](auto &own) { return !own.empty(); });
    LaneBytes from = lanesOf(Role::Source, access, warp, false), filled = to;
    for (auto [read, written] : llvm::zip(from, filled))
      if (read.empty())
        written.clear();
    bool isCached = path.via == Via::AsyncCached;
    if (!isCached)
      countByLines(from, filled, total);
    if (isCached || filled != to || mayReadPart(access))
      countThroughBanks(from, to, access.widthBytes, total);
  }

  SideFigures &figuresOf(Role role) {
    bool global = transfer.operand(role).space == Space::Global;
    bool loads = role == Role::Source;
    Traffic traffic = global
                          ? (loads ? Traffic::GlobalLoad : Traffic::GlobalStore)
                      : loads                        ? Traffic::SharedLoad
                      : path.traits().isAsynchronous ? Traffic::AsyncSharedStore
                                                     : Traffic::SharedStore;
    std::optional<SideFigures> &figures = result.figures[traffic];
    return figures ? *figures : figures.emplace();
  }

  void count(Role role, const Access &access, int64_t warp) {
    bool global = transfer.operand(role).space == Space::Global;
    bool loads = role == Role::Source;
    SideFigures *figures = &figuresOf(role);
    figures->widthBytes = std::max(figures->widthBytes, access.widthBytes);
    figures->bypassesL1 = global && path.via == Via::AsyncBypassing;
    LaneBytes lanes = lanesOf(role, access, warp, true);
    if (figures->bypassesL1)
      countBypassing(lanes, lanesOf(Role::Destination, access, warp, false),
                     figures->total);
    else if (global)
      countSectors(lanes, figures->total);
    else if (path.traits().isAsynchronous)
      countAsync(access, warp, lanes, figures->total);
    else
      countWavefronts(lanes, path.via == Via::Matrix ? 16 : access.widthBytes,
                      loads && path.via != Via::Matrix, figures->total);
  }

  const Path &path;
  const Concrete &concrete;
  const Transfer &transfer;
  NaiveResult result;
};

bool holds(const Condition &condition, const Concrete &concrete,
           const Transfer &declared) {
  const ComposedLayout &layout =
      concrete.transfer.operand(condition.role).layout;
  auto stride = [&] {
    return layout.layout.leaves()[condition.index].stride.factor();
  };
  switch (condition.kind) {
  case Condition::Kind::BaseBytesMultipleOf:
    return concrete.baseBytes[condition.role] % condition.number == 0;
  case Condition::Kind::OffsetMultipleOf:
    return (layout.offset - declared.operand(condition.role).layout.offset) %
               condition.number ==
           0;
  case Condition::Kind::StrideMultipleOf:
    return stride() % condition.number == 0;
  case Condition::Kind::StrideEquals:
    return stride() == condition.number;
  case Condition::Kind::ValidAtLeast:
    return concrete.transfer.valid[condition.index].factor() >=
           condition.number;
  }
  return false;
}

} // namespace

bool tf::test::isValid(const Transfer &transfer, int64_t index) {
  for (auto [valid, extent] : llvm::zip(transfer.valid, transfer.shape))
    if (std::exchange(index, index / extent) % extent >= valid.factor())
      return false;
  return true;
}

const Path &tf::test::pathTaken(const Plan &plan, const Concrete &concrete) {
  return *llvm::find_if(plan.paths, [&](const Path &path) {
    return llvm::all_of(path.conditions, [&](const Condition &condition) {
      return holds(condition, concrete, plan.paths.back().transfer);
    });
  });
}

NaiveResult tf::test::countNaively(const Path &path, const Concrete &concrete) {
  return Walker(path, concrete).run();
}
