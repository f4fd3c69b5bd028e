//===- PartBounds.cpp - Costing a part in each of its cases ---------------===//

#include "AccessPart.h"

#include "Symbolic/ThreadValues.h"
#include "tf/Model/Envelope.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tf;
using namespace tf::lanes;

namespace {

/// The most steps, of a request or of an expression for one warp, that one
/// part may take: with its guards' cases, and at all.
constexpr int64_t kGuardedBudget = 1 << 15;
constexpr int64_t kBudget = 1 << 20;

SideFigures figuresOf(const AccessPart &part, Counts total) {
  int widthBytes = 0;
  for (const AccessPart::Piece &piece : part.pieces)
    widthBytes = std::max(widthBytes, piece.widthBytes);
  return {widthBytes, total, isGlobal(part.traffic) && part.bypassesL1};
}

/// The cheapest request there is: one sector, with so many useful bytes, or one
/// wavefront.
Counts leastRequest(const AccessPart &part, int64_t usefulBytes) {
  if (isGlobal(part.traffic))
    return {.requests = 1,
            .sectors = 1,
            .fetchedSectors = 1,
            .usefulBytes = usefulBytes,
            .idealSectors = int64_t(
                divideCeil(usefulBytes, part.target->sectorBytes.value))};
  return {.requests = 1, .wavefronts = 1, .idealWavefronts = 1};
}

/// The forms that the part's cp.async may have in machine code. Where they
/// differ, it takes ptxas to tell.
SmallVector<AsyncFill, 3> possibleFills(const AccessPart &part) {
  Expr bytes = part.sourceBytes;
  if (!bytes || !part.bypassesL1 || isGlobal(part.traffic) ||
      bytes->is(part.pieces.front().widthBytes))
    return {AsyncFill::None};
  if (bytes->isConstant())
    return {bytes->is(0) ? AsyncFill::Predicate : AsyncFill::Size};
  return {AsyncFill::None, AsyncFill::Predicate, AsyncFill::Size};
}

/// Gathers the cases of a block, or of one warp.
struct CaseEnvelope {
  Envelope envelope;
  bool mayIdle = false;
  bool sawMisaligned = false;

  void add(const SideFigures &figures) {
    if (figures.total.requests)
      envelope.add(figures);
    else
      mayIdle = true;
  }
  CostBounds finish(const AccessPart &part) const {
    SideFigures none = figuresOf(part, {});
    return {envelope.best().value_or(none), envelope.worst().value_or(none),
            mayIdle || part.blockMayIdle || part.lanesMayIdle,
            sawMisaligned && !envelope.best()};
  }
};

class CaseCounter {
public:
  explicit CaseCounter(const AccessPart &part)
      : part(part), target(*part.target), values(part.roots(), part.threads),
        cases(casesOf(part, values.nodes())),
        warps(divideCeil(part.threads, kWarpLanes)),
        periodBytes(part.sensitivity().shiftPeriod) {}

  bool fits(int64_t budget) const {
    return cases.fits(
        budget / (warps * int64_t(part.pieces.size() + values.nodes().size())));
  }

  CostBounds run() {
    bool warpsDiffer = any_of(
        part.roots(), [](Expr root) { return root->origins & kPerWarp; });
    envelopes.resize(warpsDiffer ? warps : 1);
    cases.forEach([&](ArrayRef<int64_t> variables) {
      values.evaluate(variables);
      for (AsyncFill each : possibleFills(part)) {
        fill = each;
        countCase();
      }
    });
    SmallVector<CostBounds, 1> partBounds;
    for (const CaseEnvelope &gathered : envelopes)
      partBounds.push_back(gathered.finish(part));
    partBounds.front().sample = sample;
    return sumOfBounds(target, to_vector_of<const CostBounds *>(
                                   make_pointer_range(partBounds)));
  }

private:
  void countCase() {
    if (envelopes.size() > 1) {
      for (int warp = 0; warp < warps; ++warp)
        if (std::optional<Counts> counts = countWarp(warp, envelopes[warp]))
          envelopes[warp].add(figuresOf(part, *counts));
      return;
    }
    Counts total;
    for (int warp = 0; warp < warps; ++warp) {
      std::optional<Counts> counts = countWarp(warp, envelopes[0]);
      if (!counts)
        return;
      total += *counts;
    }
    envelopes[0].add(figuresOf(part, total));
  }

  ArrayRef<int64_t> lanesOf(Expr node, int warp) const {
    return values.of(node).drop_front(warp * kWarpLanes).take_front(kWarpLanes);
  }

  /// Returns nothing if the case breaks the promised alignment, and so cannot
  /// occur.
  std::optional<Counts> countWarp(int warp, CaseEnvelope &gathered) {
    ArrayRef<int64_t> addresses = lanesOf(part.address, warp);
    auto active = maskTrailingOnes<LaneMask>(addresses.size());
    for (Expr guard : part.guards)
      for (auto [lane, holds] : enumerate(lanesOf(guard, warp)))
        active &= ~(LaneMask(!holds) << lane);

    // Most warps and cases are one pattern, moved.
    uint64_t changes = active != pattern.active;
    for (size_t lane = 0; lane < addresses.size(); ++lane) {
      int64_t offset = uint64_t(addresses[lane]) - addresses[0];
      changes |= offset ^ std::exchange(pattern.address[lane], offset);
    }
    pattern.active = active;
    if (changes || part.sourceBytes || part.otherSide || envelopes.size() > 1)
      byPhase.clear();
    int64_t phase = addresses[0] & (periodBytes - 1);
    auto [known, isNew] = byPhase.try_emplace(phase);
    if (isNew)
      known->second = countPattern(phase, warp, gathered);
    return known->second;
  }

  std::optional<Counts> countPattern(int64_t phase, int warp,
                                     CaseEnvelope &gathered) {
    int64_t lowest = 0;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      if (!(pattern.active >> lane & 1))
        continue;
      if ((pattern.address[lane] + phase) & (part.alignBytes - 1)) {
        gathered.sawMisaligned = true;
        return std::nullopt;
      }
      lowest = std::min(lowest, pattern.address[lane]);
    }
    uint64_t start = phase - uint64_t(lowest & -target.wavefrontBytes());
    Counts total;
    for (auto [offsetBytes, widthBytes] : part.pieces) {
      SampleRequest request{part.traffic, pattern, {}, part.operation};
      request.access.widthBytes = widthBytes;
      for (int64_t &address : request.access.address)
        address += start + offsetBytes;
      count(request, warp);
      if (!request.counts.requests)
        continue;
      total += request.counts;
      keepCostlier(target, sample, request);
      if (part.lanesMayIdle)
        addSubsets(request, gathered.envelope);
    }
    return total;
  }

  /// Fills in the counts of `request`.
  void count(SampleRequest &request, int warp) const {
    const LaneAccess &access = request.access;
    SmallVector<uint8_t, kWarpLanes> sourceBytes;
    if (part.sourceBytes)
      append_range(sourceBytes, lanesOf(part.sourceBytes, warp));
    if (!part.otherSide) {
      request.counts = isGlobal(part.traffic)
                           ? countGlobal(target, access, sourceBytes)
                           : countShared(target, access, part.operation);
      return;
    }
    LaneAccess other = access;
    copy(lanesOf(part.otherSide, warp), other.address.begin());
    if (isGlobal(part.traffic)) {
      request.counts = countBypassingCopy(target, access, other, sourceBytes);
      return;
    }
    request.asyncCopy = {other, access, part.bypassesL1, fill};
    for (auto [lane, bytes] : enumerate(sourceBytes))
      request.asyncCopy->zeroed |= LaneMask(!bytes) << lane;
    request.counts = countAsyncDestination(target, *request.asyncCopy);
  }

  /// Fewer lanes never cost more, but they may use their sectors and wavefronts
  /// better, or worse.
  void addSubsets(const SampleRequest &request, Envelope &envelope) const {
    const LaneAccess &access = request.access;
    envelope.addToBest(
        figuresOf(part, leastRequest(part, fullestSector(access))));
    Counts worst = leastRequest(part, part.sourceBytes ? 1 : access.widthBytes);
    if (isGlobal(part.traffic)) {
      // Some lanes cannot fill the sectors that all of them do.
      if (request.counts.fetchedSectors > 1) {
        worst = worst * request.counts.fetchedSectors;
        worst.requests = 1;
        worst.idealSectors =
            divideCeil(worst.usefulBytes, target.sectorBytes.value);
      }
    } else {
      // The lanes of two groups may pair up, and then meet in one.
      int groups = part.operation == SharedOperation::Load ? 2 : 1;
      worst.wavefronts =
          request.counts.wavefronts -
          std::max<int64_t>(request.counts.idealWavefronts - groups, 0);
    }
    envelope.addToWorst(figuresOf(part, worst));
  }

  /// The most bytes that the lanes use of any one sector.
  int64_t fullestSector(const LaneAccess &access) const {
    SmallDenseMap<int64_t, uint64_t, 2 * kWarpLanes> starts;
    int most = 0;
    for (auto [lane, address] : enumerate(access.address)) {
      if (!(access.active >> lane & 1))
        continue;
      int64_t within = address & (target.sectorBytes - 1);
      most = std::max(
          most, popcount(starts[address - within] |= uint64_t{1} << within));
    }
    return most * access.widthBytes;
  }

  const AccessPart &part;
  const Target &target;
  ThreadValues values;
  CaseProduct cases;
  int warps;
  int64_t periodBytes;
  AsyncFill fill = AsyncFill::None;

  SmallVector<CaseEnvelope, 1> envelopes;
  std::optional<SampleRequest> sample;
  /// The last warp's addresses from its first lane's, and what they cost.
  LaneAccess pattern;
  SmallDenseMap<int64_t, std::optional<Counts>, 16> byPhase;
};

/// The bounds that hold whatever the addresses are.
CostBounds coarseBoundsOf(const AccessPart &part) {
  bool everyLane =
      part.guards.empty() && !part.lanesMayIdle && !part.sourceBytes;
  int64_t requests = divideCeil(part.threads, kWarpLanes) * part.pieces.size();
  int narrowestBytes = part.sourceBytes ? 1 : part.pieces.back().widthBytes;
  for (const AccessPart::Piece &piece : part.pieces)
    narrowestBytes = std::min(narrowestBytes, piece.widthBytes);
  SideFigures worst = withEveryLaneApart(
      figuresOf(part,
                leastRequest(part, narrowestBytes * kWarpLanes) * requests),
      mostWavefrontsPerLane(part.bypassesL1, possibleFills(part).back()));
  Counts best = leastRequest(part, part.target->sectorBytes);
  return {.best = figuresOf(part, best * (everyLane ? requests : 1)),
          .worst = worst,
          .mayIdle = part.blockMayIdle || !everyLane,
          .isCoarse = true};
}

} // namespace

CostBounds lanes::boundsOf(const AccessPart &part) {
  // A lane that drops out of cp.async.cg can cost a wavefront more.
  if (part.lanesMayIdle && part.bypassesL1 && !isGlobal(part.traffic))
    return coarseBoundsOf(part);
  auto isRunTime = [](Expr guard) { return guard->origins != 0; };
  bool guarded = any_of(part.guards, isRunTime);
  if (CaseCounter counter(part);
      counter.fits(guarded ? kGuardedBudget : kBudget))
    return counter.run();
  if (!guarded)
    return coarseBoundsOf(part);
  AccessPart looser = part;
  erase_if(looser.guards, isRunTime);
  looser.lanesMayIdle = true;
  return boundsOf(looser);
}

CostBounds lanes::sumOfBounds(const Target &target,
                              ArrayRef<const CostBounds *> terms) {
  if (terms.size() == 1)
    return *terms.front();
  CostBounds sum{.mayIdle = true};
  int widthBytes = 0;
  for (const CostBounds *term : terms) {
    widthBytes = std::max(widthBytes, term->best.widthBytes);
    if (!term->mayIdle)
      sum.best.total += term->best.total;
    sum.worst.total += term->worst.total;
    sum.mayIdle &= term->mayIdle;
    sum.neverAligned |= term->neverAligned;
    sum.isCoarse |= term->isCoarse;
    if (term->sample)
      keepCostlier(target, sum.sample, *term->sample);
  }
  if (sum.best != sum.worst) {
    // No sum has a better ratio than its best term, or a worse than its worst.
    Envelope envelope;
    envelope.addToWorst(sum.worst);
    if (!sum.mayIdle)
      envelope.addToBest(sum.best);
    for (const CostBounds *term : terms) {
      if (!term->worst.total.requests)
        continue;
      // Scaled past the sum, it gives its ratios and not its counts.
      int64_t scale = sum.mayIdle ? 1 : sum.best.total.requests * kWarpLanes;
      envelope.addToBest({0, term->best.total * scale});
      envelope.addToWorst(term->worst);
    }
    sum.best = *envelope.best();
    sum.worst = *envelope.worst();
  }
  for (SideFigures *side : {&sum.best, &sum.worst})
    *side = {widthBytes, side->total, terms.front()->best.bypassesL1};
  return sum;
}
