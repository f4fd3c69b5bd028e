//===- SplitCandidates.cpp - Splits worth costing -------------------------===//

#include "SplitCandidates.h"

#include "Planning/Runs.h"
#include "tf/Layout/Algebra.h"
#include "tf/Layout/BitSpan.h"
#include "tf/Model/Request.h"
#include "llvm/ADT/SetVector.h"

#include <bit>

using namespace tf;

namespace {

Shape columnMajorStrides(llvm::ArrayRef<int64_t> shape) {
  Shape strides{1};
  for (int64_t extent : shape.drop_back())
    strides.push_back(strides.back() * extent);
  return strides;
}

ShardLayout makeShard(const Leaves &threads, const Leaves &values, Shape tiler,
                      const Shape &tile) {
  ShardLayout shard{{Layout::tuple(
      {coalesce(Layout::flat(threads)), coalesce(Layout::flat(values))})}};
  if (tiler != tile)
    shard.tiler = std::move(tiler);
  return shard;
}

} // namespace

SplitCandidates::SplitCandidates(const Transfer &transfer, const Target &target)
    : transfer(transfer), target(target), maps(transfer),
      leading(transfer.source.space == Space::Global &&
                      transfer.destination.space != Space::Global
                  ? Role::Source
                  : Role::Destination) {
  int64_t widest = 1;
  ByRole<Binding> bindings;
  for (Role role : kRoles) {
    const MemoryMap &map = *maps.memory[role];
    bindings[role] = nominalBinding(map);
    widest = std::max(
        widest, map.elementsIn(widestAccess(transfer, target, map.space)));
  }
  for (auto [mode, extent] : llvm::enumerate(maps.shape)) {
    for (int64_t weight = 1; weight < extent; weight *= 2) {
      Bit &bit = bits.emplace_back(
          Bit{int(mode), weight, {}, extent % (2 * weight) == 0});
      for (Role role : kRoles)
        bit.offset[role] = maps.memory[role]->swizzle(
            std::abs(maps.offsetAt(role, bindings[role], mode, weight)));
    }
  }
  for (int64_t run = 1; run < widest; run *= 2) {
    const Bit *next = llvm::find_if(bits, [&](const Bit &bit) {
      return bit.offset == ByRole<int64_t>{run, run};
    });
    if (next == bits.end())
      break;
    vector.push_back(next - bits.begin());
  }
}

bool SplitCandidates::fillsSector(const Bit &bit) const {
  return llvm::any_of(kRoles, [&](Role role) {
    const MemoryMap &map = *maps.memory[role];
    return map.space == Space::Global &&
           bit.offset[role] < map.elementsIn(target.sectorBytes);
  });
}

llvm::SmallVector<int> SplitCandidates::byPriority(Way way,
                                                   int vectorBits) const {
  auto rank = [&](int index) {
    const Bit &bit = bits[index];
    int64_t nearest = bit.offset[leading];
    if (transfer.source.space == transfer.destination.space && fillsSector(bit))
      nearest = std::min(bit.offset.source, bit.offset.destination);
    // cp.async.cg counts two lanes as one only within a shared block.
    bool joinsBlock =
        traitsOf(transfer).bypassesL1 &&
        bit.offset.destination <
            maps.memory.destination->elementsIn(target.sectorBytes);
    return std::tuple(!fillsSector(bit), !joinsBlock,
                      !bit.exact && way != Way::Overhanging, nearest, index);
  };
  llvm::SmallVector<int> order;
  for (int index = 0; index < std::ssize(bits); ++index)
    if (!llvm::is_contained(llvm::ArrayRef(vector).take_front(vectorBits),
                            index))
      order.push_back(index);
  llvm::sort(order,
             [&](int one, int other) { return rank(one) < rank(other); });
  return order;
}

uint64_t SplitCandidates::banksOf(BitSet set, Role role, int vectorBits) const {
  const MemoryMap &map = *maps.memory[role];
  int64_t offset = 0;
  for (; set; set &= set - 1)
    offset ^= bits[std::countr_zero(set)].offset[role];
  // The parts of one word never conflict, so each counts as a bank of its own.
  int64_t word = map.elementsIn(target.bankBytes);
  int64_t vectorElements = std::min(int64_t{1} << vectorBits,
                                    map.elementsIn(target.widestSharedBytes));
  if (offset >= word)
    offset &= -word;
  return offset & (map.elementsIn(target.wavefrontBytes()) - 1) &
         -vectorElements;
}

llvm::SmallVector<SplitCandidates::BitSet>
SplitCandidates::chooseGroup(llvm::SmallVector<int> &free,
                             int vectorBits) const {
  // Each shared side wants its first lane bits to reach distinct banks.
  ByRole<size_t> wanted;
  for (Role role : kRoles)
    if (const MemoryMap &map = *maps.memory[role]; map.space == Space::Shared)
      wanted[role] = llvm::Log2_32(lanesPerWavefront(
          target, std::clamp<int>(map.bytesIn(int64_t{1} << vectorBits), 1,
                                  target.widestSharedBytes)));

  llvm::SmallVector<BitSet> group;
  ByRole<BitSpan> reached;
  auto reaches = [&](int index, Role role) {
    return !reached[role].contains(
        banksOf(BitSet{1} << index, role, vectorBits));
  };
  // The first free bit that reaches new banks on these sides.
  auto findBit = [&](llvm::ArrayRef<Role> roles) {
    return llvm::find_if(free, [&](int index) {
      return llvm::all_of(roles,
                          [&](Role role) { return reaches(index, role); });
    });
  };
  while (true) {
    llvm::SmallVector<Role, 2> unmet;
    for (Role role : kRoles)
      if (group.size() < wanted[role] && findBit(role) != free.end())
        unmet.push_back(role);
    if (unmet.empty())
      return group;
    // If no bit serves both sides, flipping one for each does: a diagonal.
    int *chosen = findBit(unmet);
    BitSet set = 0;
    if (chosen == free.end()) {
      // A bit within a word is harmless only if it is flipped alone.
      ByRole<int *> own;
      for (Role role : kRoles)
        own[role] = llvm::find_if(free, [&](int index) {
          return reaches(index, role) &&
                 bits[index].offset[role] >=
                     maps.memory[role]->elementsIn(target.bankBytes);
        });
      if (own.source != free.end() && own.destination != free.end())
        set = BitSet{1} << *own.source;
      else
        unmet = {own.source == free.end() ? Role::Destination : Role::Source};
      chosen = set ? own.destination : findBit(unmet);
    }
    group.push_back(set | BitSet{1} << *chosen);
    for (Role role : unmet)
      reached[role].insert(banksOf(group.back(), role, vectorBits));
    free.erase(chosen);
  }
}

ShardLayout SplitCandidates::assemble(llvm::ArrayRef<BitSet> threadBits) const {
  Shape tiler(maps.shape.size(), 1);
  BitSet used = 0;
  for (BitSet set : threadBits)
    used |= set;
  for (auto [index, bit] : llvm::enumerate(bits))
    if (used >> index & 1)
      tiler[bit.mode] = 2 * bit.weight;
  Shape strides = columnMajorStrides(tiler);

  // The thread bits, then whichever bits of the tiler they do not span.
  BitSpan spanned;
  llvm::SmallVector<int64_t> bases;
  auto addBasis = [&](BitSet set) {
    spanned.insert(set);
    int64_t &basis = bases.emplace_back();
    for (; set; set &= set - 1) {
      const Bit &bit = bits[std::countr_zero(set)];
      basis |= bit.weight * strides[bit.mode];
    }
  };
  llvm::for_each(threadBits, addBasis);
  for (auto [index, bit] : llvm::enumerate(bits))
    if (bit.weight < tiler[bit.mode] && !spanned.contains(BitSet{1} << index))
      addBasis(BitSet{1} << index);

  bool diagonal = !llvm::all_of(bases, llvm::isPowerOf2_64);
  Leaves threads, values;
  for (auto [index, basis] : llvm::enumerate(bases))
    (index < threadBits.size() ? threads : values)
        .push_back({2, diagonal ? int64_t{1} << index : basis});
  ShardLayout shard = makeShard(threads, values, tiler, maps.shape);
  if (diagonal)
    shard.threadValue.swizzle = llvm::cantFail(Swizzle::fromBases(bases));
  return shard;
}

ShardLayout SplitCandidates::makeLinear(int vectorBits) const {
  Shape perThread(maps.shape.size(), 1), across = perThread;
  for (int index : llvm::ArrayRef(vector).take_front(vectorBits))
    perThread[bits[index].mode] = 2 * bits[index].weight;
  llvm::SmallSetVector<int, 4> modes;
  for (int index : byPriority(Way::Overhanging, vectorBits))
    modes.insert(bits[index].mode);
  int64_t left = transfer.blockThreads;
  for (int mode : modes) {
    across[mode] = std::min<int64_t>(
        left, llvm::divideCeil(maps.shape[mode], perThread[mode]));
    left /= across[mode];
  }
  Shape tiler;
  for (auto [elements, threads] : llvm::zip(perThread, across))
    tiler.push_back(elements * threads);
  Shape strides = columnMajorStrides(tiler);
  Leaves threads, values;
  for (int mode : modes)
    threads.push_back({across[mode], perThread[mode] * strides[mode]});
  for (auto [elements, stride] : llvm::zip(perThread, strides))
    values.push_back({elements, stride});
  return makeShard(threads, values, tiler, maps.shape);
}

ShardLayout SplitCandidates::make(Way way, int vectorBits) const {
  if (way == Way::Linear)
    return makeLinear(vectorBits);
  llvm::SmallVector<int> free = byPriority(way, vectorBits);
  llvm::SmallVector<BitSet> threadBits;
  if (way != Way::SectorsFirst)
    threadBits = chooseGroup(free, vectorBits);
  for (int index : free)
    threadBits.push_back(BitSet{1} << index);
  threadBits.truncate(std::min<size_t>(threadBits.size(),
                                       llvm::Log2_32(transfer.blockThreads)));
  return assemble(threadBits);
}

std::optional<Layout> tf::mergingView(const Transfer &transfer) {
  if (!transfer.valid.empty() || !transfer.source.layout.layout.isStatic() ||
      !transfer.destination.layout.layout.isStatic() ||
      llvm::all_of(transfer.shape, llvm::isPowerOf2_64))
    return std::nullopt;
  TileMaps maps(transfer);
  if (!llvm::all_of(maps.modes,
                    [](const CommonMode &part) { return part.even; }))
    return std::nullopt;
  auto strideOf = [&](const CommonMode &part, Role role) {
    return maps.offsetAt(role, Binding(), part.mode, part.step);
  };
  llvm::sort(maps.modes, [&](const CommonMode &one, const CommonMode &other) {
    return std::abs(strideOf(one, Role::Destination)) <
           std::abs(strideOf(other, Role::Destination));
  });
  Shape strides = columnMajorStrides(maps.shape);
  std::vector<Leaves> merged;
  const CommonMode *last = nullptr;
  for (const CommonMode &part : maps.modes) {
    if (!last || llvm::any_of(kRoles, [&](Role role) {
          return strideOf(part, role) != strideOf(*last, role) * last->extent;
        }))
      merged.emplace_back();
    merged.back().push_back({part.extent, part.step * strides[part.mode]});
    last = &part;
  }
  size_t ownModes = maps.shape.size() - llvm::count(maps.shape, 1);
  if (merged.size() == maps.modes.size() && merged.size() == ownModes)
    return std::nullopt;
  std::vector<Layout> modes;
  modes.reserve(merged.size());
  for (const Leaves &leaves : merged)
    modes.push_back(Layout::flat(leaves));
  return Layout::tuple(std::move(modes));
}
