//===- Costs.cpp - What ranks one way to copy a box against another -------===//

#include "Costs.h"

#include "tf/Model/Cost.h"

#include <cmath>
#include <numeric>

using namespace tf;
using namespace tf::planner;

namespace {

using Term = CostTerm;

/// What the time of one sector hides.
constexpr double kFreeRequestsPerSector = 0.25, kFreeInstructionsPerSector = 2;
/// What one entry of a multiprocessor's TLB covers.
constexpr int kPageBytes = 2 << 20;

/// Instructions that find an address: to begin with, and for each digit.
constexpr double kSetUpInstructions = 12, kDigitInstructions = 4;
constexpr double kSpareRegisters = 20;
/// What a multiprocessor should have in flight to hide the latency of DRAM.
constexpr double kWantedInFlightBytes = 32 << 10;
/// Slots for heads and tails that one thread may have: each is code.
constexpr double kMaxEdgePasses = 20;

double warpsOf(const Mapping &mapping) {
  return double(llvm::divideCeil(mapping.threads, kWarpLanes));
}

double sectorsOf(const Box &box, const Tile &tile, const Target &target) {
  int64_t elements = tile.size();
  return (box.sides.source.bytesIn(elements) +
          box.sides.destination.bytesIn(elements)) /
         target.sectorBytes;
}

/// The stretches of a tile that have no gap as wide as some unit.
struct Stretches {
  double count, bytes;
};

Stretches stretchesOf(const Side &side, const Tile &tile, int unitBytes) {
  int64_t reach = 1, count = 1;
  for (int axis : side.order) {
    if (side.strides[axis] < reach + side.elementsIn(unitBytes))
      reach += side.strides[axis] * (tile.extents[axis] - 1);
    else
      count *= tile.extents[axis];
  }
  return {double(count), side.bytesIn(reach)};
}

/// How many units of `unitBytes` a stretch covers on average.
double unitsCovered(double bytes, double alignBytes, int unitBytes) {
  double step = std::min<double>(alignBytes, unitBytes);
  return (std::ceil(bytes / step) * step + unitBytes - step) / unitBytes;
}

double rowAlignBytes(const Box &box, Role role, const Tile &tile) {
  return box.sides[role].bytesIn(box.alignmentOf(role, tile.extents, tile));
}

/// The share of tiles' rows that keep their heads and tails.
double raggedShare(const Box &box, const Tile &tile) {
  return tile.seamAxis ? 1 / double(box.tilesAlong(*tile.seamAxis, tile)) : 1;
}

/// The addresses, the selects and the funnel shifts of one shifted vector.
double shiftInstructions(double bytes) { return 8 + bytes; }

Term linesOf(Role role) {
  return role == Role::Source ? Term::LoadLines : Term::StoreLines;
}

} // namespace

Terms &Terms::operator+=(const Terms &other) {
  for (auto [count, more] : llvm::zip(counts, other.counts))
    count += more;
  return *this;
}

CostVector Terms::completed() const {
  Terms all = *this;
  double sectors = all[Term::SourceSectors] + all[Term::DestinationSectors];
  all[Term::ExcessRequests] =
      std::max(0.0, all[Term::DirectLoads] + all[Term::DirectStores] -
                        kFreeRequestsPerSector * sectors);
  all[Term::ExcessPasses] =
      std::max(0.0, all[Term::LoadLines] + all[Term::StoreLines] +
                        all[Term::Wavefronts] - sectors);
  all[Term::ExcessInstructions] = std::max(
      0.0, all[Term::Instructions] - kFreeInstructionsPerSector * sectors);
  return all.counts;
}

double Terms::weigh(const CostVector &weights) const {
  return std::inner_product(weights.begin(), weights.end(), completed().begin(),
                            0.0);
}

Terms planner::tileTerms(const Box &box, const Tile &tile,
                         const Target &target) {
  Terms terms;
  for (Role role : kRoles) {
    auto [count, bytes] =
        stretchesOf(box.sides[role], tile, target.sectorBytes);
    double alignBytes = rowAlignBytes(box, role, tile);
    double sectors = unitsCovered(bytes, alignBytes, target.sectorBytes);
    Stretches paged = stretchesOf(box.sides[role], tile, kPageBytes);
    bool reads = role == Role::Source;
    terms[reads ? Term::SourceSectors : Term::DestinationSectors] =
        count * sectors;
    terms[reads ? Term::SourceLines : Term::DestinationLines] =
        count * unitsCovered(bytes, alignBytes, target.lineBytes);
    terms[reads ? Term::SourcePages : Term::DestinationPages] =
        paged.count * (1 + paged.bytes / kPageBytes);
    terms[reads ? Term::SourceRuns : Term::DestinationRuns] = count;
    if (!reads)
      terms[Term::PartedSectors] = count *
                                   (sectors - bytes / target.sectorBytes) *
                                   raggedShare(box, tile);
  }
  terms[Term::Blocks] = 1;
  terms[Term::Imbalance] =
      sectorsOf(box, tile, target) / double(box.tileCount(tile));
  return terms;
}

Terms planner::directTerms(const Box &box, Role role, const Mapping &mapping,
                           const Target &target) {
  const Side &side = box.sides[role];
  int64_t vector = mapping.vector[role];
  double requests = warpsOf(mapping) * double(mapping.values) / double(vector);
  PartStrides strides = globalStrides(side, mapping);
  // Two warps are sampled, the second at the worst alignment of a row.
  int64_t shift = box.alignmentOf(role, mapping.tile.extents, mapping.tile);
  int64_t other = mapping.threads / kWarpLanes / 2;
  Terms terms;
  for (auto [warp, first] : {std::pair<int64_t, int64_t>(0, side.lowest),
                             {other, side.lowest + shift}}) {
    LaneAccess access =
        firstRequest(side, mapping, strides, vector, warp, first);
    terms[linesOf(role)] += requests / 2 * double(countLines(target, access));
    if (role == Role::Source)
      continue;
    Counts counts = countGlobal(target, access);
    terms[Term::PartialStores] +=
        requests / 2 *
        double(std::min(counts.sectors,
                        2 * wastedBytes(target, counts) / target.sectorBytes));
  }
  terms[role == Role::Source ? Term::ScatteredLoads : Term::ScatteredStores] =
      std::max(0.0, terms[linesOf(role)] -
                        side.bytesIn(mapping.tile.size()) / target.lineBytes);
  terms[role == Role::Source ? Term::DirectLoads : Term::DirectStores] =
      requests;
  terms[Term::Instructions] = requests;
  if (mapping.shifted[role]) {
    terms[Term::LoadLines] *= 2;
    terms[Term::ShiftedLoads] = requests;
    terms[Term::Instructions] +=
        requests * shiftInstructions(side.bytesIn(vector));
  }
  return terms;
}

std::optional<Terms> planner::stagedTerms(const Box &box, Role role,
                                          const Mapping &mapping,
                                          const Stage *stage,
                                          const Target &target) {
  const Side &side = box.sides[role];
  int64_t span = spanOf(box, role, mapping.tile, target);
  if (!span)
    return std::nullopt;
  auto elements = double(mapping.tile.size());
  int64_t row = side.runOf(mapping.tile.extents, box.extents);
  double rows = elements / double(row), warps = warpsOf(mapping);
  double alignBytes = rowAlignBytes(box, role, mapping.tile);
  bool misaligned = alignBytes < side.bytesIn(span);
  double edgeSlots = rows * double(row % span + (misaligned ? span : 0));
  double edgePasses = std::ceil(edgeSlots / double(mapping.threads));
  if (edgePasses > kMaxEdgePasses)
    return std::nullopt;
  double ragged = edgeSlots == 0         ? 0
                  : role == Role::Source ? 1
                                         : raggedShare(box, mapping.tile);
  edgePasses *= ragged;
  double spanRequests =
      warps * std::ceil(elements / double(span * mapping.threads));
  double reorders =
      warps * double(mapping.values) / double(mapping.vector[role]);

  Terms terms;
  terms[linesOf(role)] =
      rows * (unitsCovered(side.bytesIn(row), alignBytes, target.lineBytes) +
              2 * ragged);
  if (role == Role::Destination)
    terms[Term::PartialStores] = 3 * rows * ragged;
  double ideal = side.bytesIn(int64_t(elements)) / target.wavefrontBytes();
  terms[Term::Wavefronts] =
      2 * warps * edgePasses +
      (stage ? stage->spanWavefronts * elements / double(span * kWarpLanes) +
                   stage->reorderWavefronts * reorders
             : ideal + std::max(ideal, reorders));
  terms[Term::Instructions] = reorders +
                              (2 + kDigitInstructions) * spanRequests +
                              (2 + kSetUpInstructions) * warps * edgePasses +
                              kSetUpInstructions * warps;
  if (mapping.shifted[role]) {
    terms[Term::Wavefronts] += ideal;
    terms[Term::ShiftedSpans] = spanRequests;
    terms[Term::Instructions] +=
        spanRequests * shiftInstructions(side.bytesIn(span));
  }
  terms[role == Role::Source ? Term::SourceStage : Term::DestinationStage] =
      sectorsOf(box, mapping.tile, target);
  return terms;
}

Terms planner::blockTerms(const Box &box, const Mapping &mapping,
                          ByRole<double> stageBytes, const Target &target) {
  const Side &source = box.sides.source;
  double digits = 0;
  for (const Part &part : mapping.parts)
    digits += part.level == Part::Level::Thread;
  for (auto [part, whole] : llvm::zip(mapping.tile.extents, box.extents))
    digits += part < whole;
  bool packs = std::min(source.elementBits, box.sides.destination.elementBits) <
                   target.bankBytes * 8 &&
               (source.order[0] != box.sides.destination.order[0] ||
                mapping.vector.source != mapping.vector.destination);
  Terms terms;
  terms[Term::Instructions] =
      warpsOf(mapping) * (kSetUpInstructions + kDigitInstructions * digits +
                          (packs ? double(mapping.values) / 2 : 0));

  double threads = warpsOf(mapping) * kWarpLanes;
  double registers =
      kSpareRegisters +
      (mapping.shifted.source ? 2 : 1) *
          std::max(source.bytesIn(mapping.values) / target.bankBytes,
                   double(mapping.values) / double(mapping.vector.source));
  double shared = stageBytes.source + stageBytes.destination;
  double resident = std::floor(
      std::min({2 * target.maxThreadsPerBlock /
                    std::max<double>(threads, 2 * kWarpLanes),
                target.registersPerMultiprocessor / (registers * threads),
                target.sharedBytesPerMultiprocessor / (shared + 1)}));
  resident = std::max(resident, 1.0);
  double sectors = sectorsOf(box, mapping.tile, target);
  double inFlight = resident * source.bytesIn(mapping.tile.size());
  terms[Term::Starvation] =
      sectors * std::max(0.0, kWantedInFlightBytes / inFlight - 1);
  terms[Term::Crowding] = sectors * resident * sectors * target.sectorBytes /
                          target.sharedBytesPerMultiprocessor;
  terms[Term::ThreadSectors] = sectors * sectors / threads;
  terms[Term::Lumpiness] = sectors / resident;
  return terms;
}
