//===- Spans.cpp - Rows of any alignment, moved at full width -------------===//

#include "tf/Transfer/Spans.h"

#include "tf/Model/Causes.h"
#include "tf/Support/Error.h"
#include "tf/Transfer/Atom.h"
#include "tf/Transfer/Geometry.h"
#include "tf/Transfer/Shifted.h"

using namespace tf;
using llvm::Error;

namespace {

/// Every pass is a load and a store, so this bounds the code's size.
constexpr int64_t kMaxPasses = 1 << 12;

Error checkOperands(const Transfer &transfer, int widthBytes) {
  auto joins = [&](Space from, Space to) {
    return transfer.source.space == from && transfer.destination.space == to;
  };
  if (!joins(Space::Global, Space::Shared) &&
      !joins(Space::Shared, Space::Global))
    return makeError("spans move between global and shared memory only");
  if (transfer.via == Via::Sectors && transfer.source.space != Space::Shared)
    return makeError("a copy by sectors goes from shared to global memory");
  if (transfer.converts || transfer.source.elementBits < 8)
    return makeError("spans move whole bytes, and cannot convert them");
  if (transfer.split || !transfer.valid.empty())
    return makeError("a copy by spans takes no split and no valid extents");
  if (widthBytes * 8 < transfer.source.elementBits)
    return makeError("a span of {0} B is less than one element", widthBytes);
  return Error::success();
}

Error checkAgreement(const Transfer &transfer, const SpanPlan &plan) {
  int64_t known =
      std::min({transfer.source.alignBytes, transfer.destination.alignBytes,
                int64_t(plan.widthBytes)});
  auto agree = [](ByRole<int64_t> bytes, int64_t modulus) -> Error {
    if ((bytes.source - bytes.destination) % modulus == 0)
      return Error::success();
    return makeError("spans need addresses that agree modulo {0} B, but the "
                     "source moves by {1} B where the destination moves by {2} "
                     "B",
                     modulus, bytes.source, bytes.destination);
  };
  for (const CopyAxis &axis : plan.starts.axes)
    if (Error error = agree(axis.stride, plan.widthBytes))
      return error;
  return agree(plan.starts.offset, known);
}

/// The step of the shifts, if a store can do with those and needs them; or 0.
int shiftStepOf(const Transfer &transfer, const SpanPlan &plan) {
  int64_t shared =
      transfer.source.alignBytes | plan.starts.offset.source | plan.rowBytes;
  for (const CopyAxis &axis : plan.starts.axes)
    shared |= axis.stride.source;
  int64_t step =
      powerOfTwoIn(plan.startStepBytes | plan.starts.offset.destination);
  return plan.global == Role::Destination && shared % plan.widthBytes == 0 &&
                 plan.widthBytes >= kNarrowestShiftedBytes &&
                 step < plan.widthBytes
             ? int(step)
             : 0;
}

/// Takes the rows out of the loops, and leaves their starts in bytes.
void findRows(SpanPlan &plan, int64_t elementBytes) {
  auto &axes = plan.starts.axes;
  plan.rowBytes = elementBytes;
  if (CopyAxis *row = llvm::find_if(
          axes,
          [](CopyAxis axis) { return axis.stride == ByRole<int64_t>{1, 1}; });
      row != axes.end()) {
    plan.rowBytes *= row->extent;
    axes.erase(row);
  }
  plan.rows = 1;
  for (Role role : kRoles)
    plan.starts.offset[role] *= elementBytes;
  for (CopyAxis &axis : axes) {
    for (Role role : kRoles)
      axis.stride[role] *= elementBytes;
    plan.rows *= axis.extent;
    plan.startStepBytes =
        std::min(plan.startStepBytes, powerOfTwoIn(axis.stride[plan.global]));
  }
}

void addSweeps(SpanPlan &plan, int elementBytes, bool withEdges) {
  int64_t spans = 0, edgeBytes = 0, grain = plan.grainBytes;
  for (int64_t shift = 0; shift < grain; shift += plan.startStepBytes) {
    int64_t head = -(plan.starts.offset[plan.global] + shift) & (grain - 1);
    int64_t whole = (plan.rowBytes - head) / grain;
    spans = std::max(spans, whole * grain / plan.widthBytes);
    edgeBytes = std::max(edgeBytes, plan.rowBytes - whole * grain);
  }
  auto add = [&](bool ofEdges, int bytes, int64_t slots) {
    if (slots)
      plan.sweeps.push_back(
          {ofEdges, bytes, slots,
           llvm::divideCeilSigned(slots * plan.rows, plan.threads)});
  };
  add(false, plan.widthBytes, spans);
  if (withEdges)
    add(true, elementBytes, edgeBytes / elementBytes);
}

/// Counts every request of one execution.
class SpanCounter {
public:
  SpanCounter(const SpanPlan &plan, const Target &target, int64_t base)
      : plan(plan), target(target), base(base) {
    for (const SpanSweep &sweep : plan.sweeps)
      for (int64_t pass = 0; pass < sweep.passes; ++pass)
        for (int first = 0; first < plan.threads; first += kWarpLanes)
          addRequest(sweep, pass, first);
  }

  Figures figures;
  ByRole<SampleRequest> costliest;

private:
  void addRequest(const SpanSweep &sweep, int64_t pass, int firstThread) {
    ByRole<LaneAccess> lanes{{sweep.widthBytes}, {sweep.widthBytes}};
    for (int lane = 0; lane < std::min(kWarpLanes, plan.threads - firstThread);
         ++lane) {
      SpanSlot<int64_t> slot = plan.slotOf<int64_t>(
          sweep, pass, firstThread + lane, base, std::identity());
      if (llvm::any_of(slot.margins, [](int64_t room) { return room < 0; }))
        continue;
      for (Role role : kRoles) {
        lanes[role].active |= LaneMask{1} << lane;
        lanes[role].address[lane] =
            slot.offset[role] +
            (role == plan.global || !plan.shiftStepBytes ? base : 0);
      }
    }
    if (!lanes.source.active)
      return;
    if (plan.shiftStepBytes && !sweep.ofEdges)
      for (const LaneAccess &half : requestsAround(lanes.source))
        add(Role::Source, half);
    else
      add(Role::Source, lanes.source);
    add(Role::Destination, lanes.destination);
  }

  void add(Role role, const LaneAccess &access) {
    bool loads = role == Role::Source;
    SampleRequest request{.access = access,
                          .operation = loads ? SharedOperation::Load
                                             : SharedOperation::Store};
    if (role == plan.global) {
      request.traffic = loads ? Traffic::GlobalLoad : Traffic::GlobalStore;
      request.counts = countGlobal(target, access);
    } else {
      request.traffic = loads ? Traffic::SharedLoad : Traffic::SharedStore;
      request.counts = countShared(target, access, request.operation);
    }
    std::optional<SideFigures> &side = figures[request.traffic];
    if (!side || wastedBytes(target, request.counts) >
                     wastedBytes(target, costliest[role].counts))
      costliest[role] = request;
    if (!side)
      side.emplace(SideFigures{access.widthBytes});
    side->total += request.counts;
  }

  const SpanPlan &plan;
  const Target &target;
  int64_t base;
};

/// Widens `bound` so that each of its figures covers one more case.
void cover(Bound &bound, const Figures &figures) {
  for (Traffic traffic : kAllTraffic) {
    if (!figures[traffic])
      continue;
    Counts &best = bound.best[traffic]->total,
           &worst = (*bound.worst)[traffic]->total;
    for (int64_t Counts::*count :
         {&Counts::requests, &Counts::sectors, &Counts::fetchedSectors,
          &Counts::usefulBytes, &Counts::wavefronts, &Counts::idealWavefronts,
          &Counts::idealSectors}) {
      best.*count = std::min(best.*count, figures[traffic]->total.*count);
      worst.*count = std::max(worst.*count, figures[traffic]->total.*count);
    }
  }
}

} // namespace

llvm::Expected<SpanPlan> tf::planSpans(const Transfer &transfer,
                                       const Target &target) {
  SpanPlan plan{transfer.source.space == Space::Global ? Role::Source
                                                       : Role::Destination,
                transfer.blockThreads,
                transfer.widthBytes ? transfer.widthBytes
                                    : target.widestSharedBytes.value};
  if (plan.widthBytes > target.widestSharedBytes)
    return makeError("the width is pinned to {0} B, but at most {1} B is legal",
                     plan.widthBytes, target.widestSharedBytes.value);
  if (Error error = checkOperands(transfer, plan.widthBytes))
    return error;
  if (Error error = axesOf(transfer, plan.global).moveInto(plan.starts))
    return error;
  int elementBytes = transfer.source.elementBits / 8;
  bool bySectors = transfer.via == Via::Sectors;
  plan.grainBytes = bySectors ? target.sectorBytes.value : plan.widthBytes;
  plan.startStepBytes = std::min<int64_t>(
      plan.grainBytes, transfer.operand(plan.global).alignBytes);
  findRows(plan, elementBytes);
  if (int least = bySectors ? 2 * plan.grainBytes : plan.widthBytes;
      plan.rowBytes < least)
    return makeError("{0} need rows of {1} B that are contiguous on both "
                     "sides, but they have {2} B",
                     viaName(transfer.via), least, plan.rowBytes);
  plan.shiftStepBytes = shiftStepOf(transfer, plan);
  if (!plan.shiftStepBytes)
    if (Error error = checkAgreement(transfer, plan))
      return error;
  addSweeps(plan, elementBytes, !bySectors);
  for (const SpanSweep &sweep : plan.sweeps)
    if (sweep.passes > kMaxPasses)
      return makeError("each thread would move {0} pieces, but at most {1} can "
                       "be lowered; copy the tile in windows",
                       sweep.passes, kMaxPasses);
  return plan;
}

namespace {

struct SpansAtom : Atom {
  SpansAtom() : Atom({.takesSplit = false, .isLayoutBound = true}) {}

  llvm::Expected<TransferResult>
  analyze(const Transfer &transfer, const Target &target,
          AnalysisOptions options) const override {
    llvm::Expected<SpanPlan> plan = planSpans(transfer, target);
    if (!plan)
      return plan.takeError();
    SpanCounter nominal(*plan, target, 0);
    Bound bound{nominal.figures, nominal.figures};
    int64_t alignBytes = transfer.operand(plan->global).alignBytes;
    for (int64_t base = alignBytes; base < target.sectorBytes;
         base += alignBytes)
      cover(bound, SpanCounter(*plan, target, base).figures);

    TransferResult result;
    result.instruction = plan->global == Role::Source ? "ld.global + st.shared"
                                                      : "ld.shared + st.global";
    if (bound.best == bound.worst) {
      result.efficiency = Exact{bound.best};
    } else {
      bound.runTimeValues =
          llvm::formatv("the {0}'s base is aligned only to {1} B",
                        roleName(plan->global), alignBytes);
      result.efficiency = std::move(bound);
    }
    if (plan->sweeps.back().ofEdges)
      result.notes.push_back(llvm::formatv(
          "rows of {0} B move as aligned spans, and their ends by elements",
          plan->rowBytes));
    if (plan->shiftStepBytes)
      result.notes.emplace_back("each span is shifted out of two shared loads");
    if (transfer.via == Via::Sectors)
      result.notes.emplace_back(
          "only the whole sectors of each row are written");
    if (!options.causes)
      return result;
    for (Role role : kRoles) {
      result.samples.push_back(nominal.costliest[role]);
      if (std::optional<Cause> cause =
              explainRequest(target, nominal.costliest[role]))
        result.causes.push_back(std::move(*cause));
    }
    return result;
  }
};

} // namespace

const Atom &tf::atomForSpans() {
  static const SpansAtom atom;
  return atom;
}

const Atom &tf::atomForSectors() { return atomForSpans(); }
