//===- Costs.cpp - What ranks one way to copy a box against another -------===//

#include "Costs.h"

#include "tf/Target/Occupancy.h"
#include "tf/Transfer/Analyze.h"
#include "tf/Transfer/Geometry.h"

#include <cmath>
#include <numeric>

using namespace tf;
using namespace tf::planner;

namespace {

using Term = CostTerm;

/// The requests and instructions that run in the time that one sector takes.
constexpr double kFreeRequestsPerSector = 0.25, kFreeInstructionsPerSector = 2;

/// An address takes some instructions to set up, and more for each digit of the
/// thread's or the block's number.
constexpr double kSetUpInstructions = 12, kDigitInstructions = 4;
/// The registers that a thread needs beside those for its values.
constexpr double kSpareRegisters = 20;
/// What a multiprocessor should have in flight to hide the latency of DRAM.
constexpr double kWantedInFlightBytes = 32 << 10;
/// Each pass over the ends of rows is unrolled, so this bounds the code's size.
constexpr double kMaxEdgePasses = 20;

double warpsOf(const ThreadLayout &layout) {
  return double(llvm::divideCeil(layout.threads, kWarpLanes));
}

double sectorsOf(const Box &box, const Tile &tile, const Target &target) {
  int64_t elements = tile.size();
  return (box.tensors.source.bytesIn(elements) +
          box.tensors.destination.bytesIn(elements)) /
         target.sectorBytes;
}

/// The stretches of a tile that have no gap as wide as some unit.
struct Stretches {
  double count, bytes;
};

Stretches stretchesOf(const StridedTensor &tensor, const Tile &tile,
                      int unitBytes) {
  int64_t reach = 1, count = 1;
  for (int axis : tensor.order) {
    if (tensor.strides[axis] < reach + tensor.elementsIn(unitBytes))
      reach += tensor.strides[axis] * (tile.extents[axis] - 1);
    else
      count *= tile.extents[axis];
  }
  return {double(count), tensor.bytesIn(reach)};
}

/// How many units of `unitBytes` a stretch covers on average.
double unitsCovered(double bytes, double alignBytes, int unitBytes) {
  double step = std::min<double>(alignBytes, unitBytes);
  return (std::ceil(bytes / step) * step + unitBytes - step) / unitBytes;
}

double rowAlignBytes(const Box &box, Role role, const Tile &tile) {
  return box.tensors[role].bytesIn(box.alignmentOf(role, tile.extents, tile));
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

/// The sectors or lines, of `unitBytes` each, that one request of a side with
/// no stage covers. It is the mean of an aligned request and of one that is as
/// misaligned as a row can be.
double unitsOfRequest(const Box &box, Role role, const ThreadLayout &layout,
                      int unitBytes) {
  const StridedTensor &tensor = box.tensors[role];
  // The extent that a warp takes of each factor, by rising stride.
  llvm::SmallVector<std::pair<int64_t, double>, 8> taken;
  double lanes = 1;
  for (const AxisFactor &factor : layout.factors) {
    if (factor.level != AxisFactor::Level::Thread || lanes >= kWarpLanes)
      continue;
    double extent = std::min(double(factor.extent), kWarpLanes / lanes);
    taken.emplace_back(tensor.strides[factor.axis] * factor.step, extent);
    lanes *= extent;
  }
  std::ranges::sort(taken);
  int64_t vector = layout.vector[role];
  auto reach = double(vector);
  double count = 1, unit = double(tensor.elementsIn(unitBytes));
  int64_t distances = 0;
  for (auto [stride, extent] : taken) {
    if (double(stride) < reach + unit) {
      reach += double(stride) * (extent - 1);
    } else {
      count *= extent;
      distances |= stride;
    }
  }
  double bytes = reach * tensor.elementBits / 8;
  // Even a shifted side asks only for aligned vectors.
  int64_t step =
      std::max(vector, powerOfTwoIn(distances | tensor.elementsIn(unitBytes)));
  auto coveredFrom = [&](int64_t first) {
    return unitsCovered(tensor.bytesIn(first & (step - vector)) + bytes,
                        tensor.bytesIn(step), unitBytes);
  };
  int64_t shift = box.alignmentOf(role, layout.tile.extents, layout.tile);
  return count *
         (coveredFrom(tensor.lowest) + coveredFrom(tensor.lowest + shift)) / 2;
}

/// The sectors that stores leave unfilled, if each of those is half full.
double partialSectors(double sectors, double usefulBytes,
                      const Target &target) {
  return std::clamp(2 * (sectors - usefulBytes / target.sectorBytes), 0.0,
                    sectors);
}

Terms directTerms(const Box &box, Role role, const ThreadLayout &layout,
                  const Target &target) {
  const StridedTensor &tensor = box.tensors[role];
  int64_t vector = layout.vector[role];
  double requests = warpsOf(layout) * double(layout.values) / double(vector);
  Terms terms;
  terms[linesOf(role)] =
      requests * unitsOfRequest(box, role, layout, target.lineBytes);
  if (role == Role::Destination)
    terms[Term::PartialStores] = partialSectors(
        requests * unitsOfRequest(box, role, layout, target.sectorBytes),
        tensor.bytesIn(layout.tile.size()), target);
  terms[role == Role::Source ? Term::ScatteredLoads : Term::ScatteredStores] =
      std::max(0.0, terms[linesOf(role)] -
                        tensor.bytesIn(layout.tile.size()) / target.lineBytes);
  terms[role == Role::Source ? Term::DirectLoads : Term::DirectStores] =
      requests;
  terms[Term::Instructions] = requests;
  if (layout.shifted[role]) {
    terms[Term::LoadLines] *= 2;
    terms[Term::ShiftedLoads] = requests;
    terms[Term::Instructions] +=
        requests * shiftInstructions(tensor.bytesIn(vector));
  }
  return terms;
}

std::optional<Terms> stagedTerms(const Box &box, Role role,
                                 const ThreadLayout &layout,
                                 const Target &target) {
  const StridedTensor &tensor = box.tensors[role];
  int64_t span = spanOf(box, role, layout.tile, target);
  if (!span)
    return std::nullopt;
  auto elements = double(layout.tile.size());
  int64_t row = tensor.runOf(layout.tile.extents, box.extents);
  double rows = elements / double(row), warps = warpsOf(layout);
  double alignBytes = rowAlignBytes(box, role, layout.tile);
  bool misaligned = alignBytes < tensor.bytesIn(span);
  double edgeSlots = rows * double(row % span + (misaligned ? span : 0));
  double edgePasses = std::ceil(edgeSlots / double(layout.threads));
  if (edgePasses > kMaxEdgePasses)
    return std::nullopt;
  double ragged = edgeSlots == 0         ? 0
                  : role == Role::Source ? 1
                                         : raggedShare(box, layout.tile);
  edgePasses *= ragged;
  double spanRequests =
      warps * std::ceil(elements / double(span * layout.threads));
  double reorders = warps * double(layout.values) / double(layout.vector[role]);

  Terms terms;
  terms[linesOf(role)] =
      rows * (unitsCovered(tensor.bytesIn(row), alignBytes, target.lineBytes) +
              2 * ragged);
  if (role == Role::Destination)
    terms[Term::PartialStores] = 3 * rows * ragged;
  double ideal = tensor.bytesIn(int64_t(elements)) / target.wavefrontBytes();
  terms[Term::Wavefronts] =
      2 * warps * edgePasses + ideal + std::max(ideal, reorders);
  terms[Term::Instructions] = reorders +
                              (2 + kDigitInstructions) * spanRequests +
                              (2 + kSetUpInstructions) * warps * edgePasses +
                              kSetUpInstructions * warps;
  if (layout.shifted[role]) {
    terms[Term::Wavefronts] += ideal;
    terms[Term::ShiftedSpans] = spanRequests;
    terms[Term::Instructions] +=
        spanRequests * shiftInstructions(tensor.bytesIn(span));
  }
  terms[role == Role::Source ? Term::SourceStage : Term::DestinationStage] =
      sectorsOf(box, layout.tile, target);
  return terms;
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
  int pageBytes = capacitiesOf(target).pageBytes;
  for (Role role : kRoles) {
    auto [count, bytes] =
        stretchesOf(box.tensors[role], tile, target.sectorBytes);
    double alignBytes = rowAlignBytes(box, role, tile);
    double sectors = unitsCovered(bytes, alignBytes, target.sectorBytes);
    Stretches paged = stretchesOf(box.tensors[role], tile, pageBytes);
    bool reads = role == Role::Source;
    terms[reads ? Term::SourceSectors : Term::DestinationSectors] =
        count * sectors;
    terms[reads ? Term::SourceLines : Term::DestinationLines] =
        count * unitsCovered(bytes, alignBytes, target.lineBytes);
    terms[reads ? Term::SourcePages : Term::DestinationPages] =
        paged.count * (1 + paged.bytes / pageBytes);
    terms[reads ? Term::SourceRuns : Term::DestinationRuns] = count;
    if (!reads)
      terms[Term::StraddledSectors] = count *
                                      (sectors - bytes / target.sectorBytes) *
                                      raggedShare(box, tile);
  }
  terms[Term::Blocks] = 1;
  terms[Term::TailEffect] =
      sectorsOf(box, tile, target) / double(box.tileCount(tile));
  return terms;
}

std::optional<Terms> planner::estimateSide(const Box &box, Role role,
                                           const ThreadLayout &layout,
                                           bool staged, const Target &target) {
  // Shifts bypass the source's stage. Shifts and seams need the destination's.
  bool reads = role == Role::Source;
  if (staged ? reads && layout.shifted[role]
             : !reads && (layout.shifted[role] || layout.tile.seamAxis))
    return std::nullopt;
  return staged ? stagedTerms(box, role, layout, target)
                : directTerms(box, role, layout, target);
}

llvm::Expected<Terms> planner::countSide(Terms terms, Role role,
                                         const TileCopies &copies,
                                         const Target &target) {
  // A stage is counted at its best alignment. The estimate includes what other
  // alignments add, so it remains a floor under the bank conflicts.
  if (copies.stage) {
    const Counts &counts = copies.stage->counts;
    terms[Term::Wavefronts] =
        std::max(terms[Term::Wavefronts], double(counts.idealWavefronts)) +
        double(counts.wavefronts - counts.idealWavefronts);
    return terms;
  }
  llvm::Expected<TransferResult> result = analyzeTransfer(
      copies.registerCopy, target, {.causes = false, .verdict = false});
  if (!result)
    return result.takeError();
  // Tiles differ in alignment, so each count is the mean of its two extremes.
  bool reads = role == Role::Source;
  Counts sum;
  for (const Figures *figures :
       {leadingFigures(result->efficiency), judgedFigures(result->efficiency)})
    for (const std::optional<SideFigures> &side : figures->sides)
      sum += side ? side->total : Counts();
  double &requests = terms[reads ? Term::DirectLoads : Term::DirectStores];
  double counted = double(sum.requests) / 2 - terms[Term::ShiftedLoads];
  terms[Term::Instructions] += counted - std::exchange(requests, counted);
  if (!reads)
    terms[Term::PartialStores] = partialSectors(
        double(sum.sectors) / 2, double(sum.usefulBytes) / 2, target);
  return terms;
}

Terms planner::blockTerms(const Box &box, const ThreadLayout &layout,
                          int64_t sharedBytes, const Target &target) {
  const StridedTensor &source = box.tensors.source;
  double digits = 0;
  for (const AxisFactor &factor : layout.factors)
    digits += factor.level == AxisFactor::Level::Thread;
  for (auto [part, whole] : llvm::zip(layout.tile.extents, box.extents))
    digits += part < whole;
  bool packs =
      std::min(source.elementBits, box.tensors.destination.elementBits) <
          target.bankBytes * 8 &&
      (source.order[0] != box.tensors.destination.order[0] ||
       layout.vector.source != layout.vector.destination);
  Terms terms;
  terms[Term::Instructions] =
      warpsOf(layout) * (kSetUpInstructions + kDigitInstructions * digits +
                         (packs ? double(layout.values) / 2 : 0));

  double threads = warpsOf(layout) * kWarpLanes;
  double registers =
      kSpareRegisters +
      (layout.shifted.source ? 2 : 1) *
          std::max(source.bytesIn(layout.values) / target.bankBytes,
                   double(layout.values) / double(layout.vector.source));
  auto resident = double(std::max<int64_t>(
      1, residentBlocks(target, {layout.threads, sharedBytes,
                                 int64_t(std::ceil(registers))})));
  double sectors = sectorsOf(box, layout.tile, target);
  double inFlight = resident * source.bytesIn(layout.tile.size());
  terms[Term::ExposedLatency] =
      sectors * std::max(0.0, kWantedInFlightBytes / inFlight - 1);
  terms[Term::BytesInFlight] = sectors * resident * sectors *
                               target.sectorBytes /
                               target.sharedBytesPerMultiprocessor;
  terms[Term::ThreadSectors] = sectors * sectors / threads;
  terms[Term::InverseOccupancy] = sectors / resident;
  return terms;
}
