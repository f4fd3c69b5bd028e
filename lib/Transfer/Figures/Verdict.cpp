//===- Verdict.cpp - Contiguous and conflict-free -------------------------===//
//
// Each global sector puts its elements in some banks. A lane group is a few
// sectors, so the question is whether the sectors' sets of banks can be dealt
// into groups within which they are disjoint.
//
//===----------------------------------------------------------------------===//

#include "Verdict.h"

#include "Atoms/TmaOperands.h"
#include "Footprint.h"
#include "SortByKey.h"

#include <bit>
#include <map>

using namespace tf;

namespace {

using BankSet = uint64_t;
/// How many sectors have each set of banks.
using SectorsByBanks = llvm::SmallVector<std::pair<BankSet, int64_t>, 16>;

/// Packs sectors into groups, greedily and within a bounded search.
class SectorPacker {
public:
  SectorPacker(SectorsByBanks tally, int64_t groupSize)
      : tally(std::move(tally)), groupSize(groupSize) {
    for (auto [banks, count] : this->tally)
      left += count;
  }

  std::optional<bool> pack() {
    if (overloadsABank())
      return false;
    for (bool untouched = true; left; untouched = false) {
      llvm::erase_if(tally, [](auto entry) { return !entry.second; });
      llvm::sort(tally, [](auto one, auto other) {
        return std::pair(other.second, one.first) <
               std::pair(one.second, other.first);
      });
      int64_t size = std::min(groupSize, left);
      group = {0};
      if (!extend(tally[0].first, size)) {
        // Before any choice is made, a sector that fits no group settles it.
        bool settled = untouched && left % groupSize == 0 && budget > 0;
        return settled ? std::optional(false) : std::nullopt;
      }
      int64_t times = tally[group.back()].second;
      for (size_t member : group)
        tally[member].second -= times;
      left -= times * size;
    }
    return true;
  }

private:
  bool overloadsABank() const {
    std::array<int64_t, std::numeric_limits<BankSet>::digits> load{};
    for (auto [banks, count] : tally)
      for (BankSet rest = banks; rest; rest &= rest - 1)
        load[std::countr_zero(rest)] += count;
    return *llvm::max_element(load) >
           int64_t(llvm::divideCeil(left, groupSize));
  }

  bool extend(BankSet taken, int64_t size) {
    if (std::ssize(group) == size)
      return true;
    for (size_t next = group.back() + 1; next < tally.size() && --budget > 0;
         ++next) {
      if (tally[next].first & taken)
        continue;
      group.push_back(next);
      if (extend(taken | tally[next].first, size))
        return true;
      group.pop_back();
    }
    return false;
  }

  SectorsByBanks tally;
  int64_t groupSize, left = 0, budget = 1 << 18;
  llvm::SmallVector<size_t> group;
};

class ContiguityCheck {
public:
  ContiguityCheck(const Target &target, const TileMaps &maps)
      : target(target), maps(maps),
        global(maps.memory.source->space == Space::Global ? Role::Source
                                                          : Role::Destination),
        shared(otherRole(global)) {}

  /// False if the tile's size alone leaves a sector partly filled.
  bool canFillSectors() const {
    const MemoryMap &map = *maps.memory[global];
    return llvm::product_of(maps.shape) % map.elementsIn(target.sectorBytes) ==
           0;
  }

  /// The elements of one vector, at the narrower side's width in `figures`.
  int64_t vectorElements(const Figures &figures) const {
    int64_t elements = kMaxOffset;
    for (Traffic traffic : kAllTraffic)
      if (const auto &side = figures[traffic])
        elements = std::min(
            elements,
            maps.memory[isGlobal(traffic) ? global : shared]->elementsIn(
                side->widthBytes));
    return elements;
  }

  std::optional<bool> judge(const Footprint &footprint,
                            int64_t elements) const {
    int vectorBytes = std::max<int>(1, maps.memory[shared]->bytesIn(elements));
    int64_t sectorElements =
        maps.memory[global]->elementsIn(target.sectorBytes);
    size_t perSector = sectorElements / elements;
    int64_t groupSize = lanesPerWavefront(target, vectorBytes) / perSector;
    if (!groupSize)
      return false;

    std::map<Words, int64_t> sharing;
    std::map<BankSet, int64_t> tally;
    llvm::SmallVector<Vector, 32> sector;
    auto add = [&](Vector vector) {
      if (sector.empty() ? vector.first % sectorElements != 0
                         : vector.first != sector.back().first + elements)
        return false;
      sector.push_back(vector);
      if (sector.size() < perSector)
        return true;
      Words words = wordsOf(sector, vectorBytes);
      sector.clear();
      BankSet banks = 0;
      for (int64_t word : words)
        banks |= BankSet{1} << (word & (target.banks - 1));
      // Sectors that take the parts of the same words make a group of their
      // own.
      bool grouped =
          vectorBytes < target.bankBytes && ++sharing[words] == groupSize;
      tally[banks] += (grouped ? 1 - groupSize : 1) * footprint.copies;
      return std::popcount(banks) == std::ssize(words);
    };

    bool rises = footprint.walk.risesIn(global);
    std::vector<Vector> unsorted;
    if (!footprint.walk.allVectors(
            kRoles, elements, [&](const Segment &segment) {
              Vector vector(segment.start[global], segment.start[shared]);
              if (!rises)
                unsorted.push_back(vector);
              return segment.length == elements && (!rises || add(vector));
            }))
      return false;
    sortByKey(unsorted, [](Vector vector) { return vector.first; });
    if (std::ranges::adjacent_find(unsorted, {}, &Vector::first) !=
        unsorted.end())
      return std::nullopt; // A broadcast source has no one place for a sector.
    if (!llvm::all_of(unsorted, add) || !sector.empty())
      return false;
    std::optional<bool> dealt =
        SectorPacker(SectorsByBanks(tally.begin(), tally.end()), groupSize)
            .pack();
    return dealt == false && sharesWords(sharing, groupSize) ? std::nullopt
                                                             : dealt;
  }

private:
  using Words = llvm::SmallVector<int64_t, 32>;

  /// Its global offset, and its shared one.
  using Vector = std::pair<int64_t, int64_t>;

  Words wordsOf(llvm::ArrayRef<Vector> sector, int vectorBytes) const {
    Words words;
    for (int64_t offset : llvm::make_second_range(sector))
      for (int byte = 0; byte < vectorBytes; byte += target.bankBytes)
        words.push_back((maps.memory[shared]->bytesIn(offset) + byte) >>
                        llvm::Log2_32(target.bankBytes));
    std::ranges::sort(words);
    words.erase(llvm::unique(words), words.end());
    return words;
  }

  /// Whether sectors outside those groups share words, which sets of banks
  /// cannot show to be harmless.
  static bool sharesWords(const std::map<Words, int64_t> &sharing,
                          int64_t groupSize) {
    std::vector<int64_t> all;
    for (const auto &[words, count] : sharing)
      for (int64_t i = 0; i < count % groupSize; ++i)
        llvm::append_range(all, words);
    sortByKey(all, std::identity());
    return std::ranges::adjacent_find(all) != all.end();
  }

  const Target &target;
  const TileMaps &maps;
  Role global, shared;
};

} // namespace

void tf::addVerdicts(const Transfer &transfer, const Target &target,
                     Figures &best, Figures &worst) {
  if (!globalRoleOf(transfer))
    return;
  TileMaps maps(transfer);
  ContiguityCheck judge(target, maps);
  if (!judge.canFillSectors()) {
    best.contiguousAndConflictFree = worst.contiguousAndConflictFree = false;
    return;
  }
  TileBindings bindings = TileBindings::of(target, maps);
  int64_t bestElements = judge.vectorElements(best),
          worstElements = judge.vectorElements(worst);
  bool anyYes = false, anyNo = false;
  bool allYes = bindings.coversWorst, allNo = bindings.coversBest;
  for (const ByRole<Binding> &pair : bindings.pairs) {
    std::optional<Footprint> footprint =
        Footprint::of(target, maps, pair, maps.shape);
    if (!footprint)
      return;
    std::optional<bool> atBest = judge.judge(*footprint, bestElements);
    std::optional<bool> atWorst = worstElements == bestElements
                                      ? atBest
                                      : judge.judge(*footprint, worstElements);
    anyYes |= atBest == true;
    allNo &= atBest == false;
    anyNo |= atWorst == false;
    allYes &= atWorst == true;
    if (anyYes && anyNo)
      break;
  }
  if (anyYes || allNo)
    best.contiguousAndConflictFree = anyYes;
  if (anyNo || allYes)
    worst.contiguousAndConflictFree = !anyNo;
}
