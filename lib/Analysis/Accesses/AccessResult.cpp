//===- AccessResult.cpp - An access's figures and causes ------------------===//

#include "AccessResult.h"

#include "tf/Model/Causes.h"
#include "tf/Model/Notes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tf;
using namespace tf::lanes;

static std::string instructionOf(const AccessPart &part, bool isAsync) {
  if (isAsync)
    return part.bypassesL1 ? "cp.async.cg" : "cp.async.ca";
  if (part.operation == SharedOperation::Matrix)
    return "ldmatrix";
  return formatv("{0}.{1}",
                 part.operation == SharedOperation::Load ? "ld" : "st",
                 isGlobal(part.traffic) ? "global" : "shared");
}

static std::string describeRunTimeValues(const LoweredAccess &access,
                                         bool isCoarse) {
  unsigned origins = 0;
  bool guarded = false;
  for (const AccessPart &part : access.parts) {
    for (Expr root : {part.address, part.otherSide, part.sourceBytes})
      origins |= root ? root->origins : 0;
    guarded |= part.lanesMayIdle ||
               (part.blockMayIdle && access.parts.size() > 1 &&
                !access.dependsOnPipeline) ||
               any_of(part.guards, [](Expr guard) { return guard->origins; });
  }
  constexpr std::pair<Origin, StringRef> kWords[] = {
      {kBufferStart,
       "the buffer's alignment, which memref.assume_alignment can state"},
      {kBufferShape, "the memref's dynamic strides or offset"},
      {kBlockIndex, "the block's index"},
      {kLoopIndex, "a loop's index"},
      {kScalar, "an argument or a loaded value"}};
  SmallVector<StringRef> names;
  for (auto [origin, words] : kWords)
    if (origins & origin)
      names.push_back(words);
  if (access.dependsOnPipeline)
    names.push_back("the pipeline, since upstream's splits a wide integer that "
                    "states no alignment");
  if (guarded)
    names.push_back("which lanes a mask, a branch or a loop's end leaves out");
  return join(names, "; ") +
         (isCoarse ? "; their cases are too many to count, so the figures hold "
                     "for any addresses"
                   : "");
}

static std::string describeLimit(const LoweredAccess &access, int widthBytes) {
  switch (access.limit) {
  case WidthLimit::Size:
    return formatv("the op gives a lane only {0} B side by side", widthBytes);
  case WidthLimit::UnstatedAlignment:
    return formatv("only a missing alignment holds it back: its offsets allow "
                   "{1} B a lane, but only {0} B is stated; put {{alignment = "
                   "{1}} on the op, or memref.assume_alignment on the very "
                   "memref that it uses",
                   widthBytes, access.otherWidthBytes);
  case WidthLimit::Offsets:
    return formatv("its offsets are only known to be multiples of {0} B, and "
                   "the op states no greater alignment",
                   widthBytes);
  case WidthLimit::Mask:
    return "a vector that is masked, or not in bounds, moves one element at a "
           "time";
  case WidthLimit::Scattered:
    return "a lane's elements are not known to lie side by side";
  case WidthLimit::Matrices:
    return "the op loads fewer than four matrices";
  }
  llvm_unreachable("every limit is handled");
}

static std::optional<Cause> explainWidth(const LoweredAccess &access,
                                         int widthBytes) {
  const AccessPart &part = access.parts.back();
  // The cause is that of the pipeline that splits the access.
  if (access.dependsOnPipeline)
    widthBytes = access.parts.front().pieces.front().widthBytes;
  if (widthBytes >= widestBytesOf(*part.target, part.traffic))
    return std::nullopt;
  return Cause{Cause::Figure::Width, describeLimit(access, widthBytes)};
}

static void addCauses(TransferResult &result, const LoweredAccess &access) {
  const Target &target = *access.parts.front().target;
  const Figures &leading = *leadingFigures(result.efficiency);
  for (const SampleRequest &sample : result.samples) {
    std::optional<Cause> cause = explainRequest(target, sample);
    if (cause && wastedBytes(target, leading[sample.traffic]->total) <= 0)
      cause->text = "at worst, " + cause->text;
    if (cause)
      result.causes.push_back(std::move(*cause));
  }
  if (movesOneScalar(result) && leading.widthBytes() < target.sectorBytes &&
      access.walksArray)
    result.causes.push_back(
        {Cause::Figure::Utilization, kArrayWalkCause.str()});
  // A loop may go on to the scalar's neighbours, and so could take them at
  // once.
  Expr address = access.parts.front().address;
  bool couldBeWider = access.limit != WidthLimit::Size ||
                      (address && address->origins & kLoopIndex) ||
                      !movesOneScalar(result);
  if (std::optional<Cause> cause = explainWidth(access, leading.widthBytes());
      cause && couldBeWider)
    result.causes.insert(access.limit == WidthLimit::UnstatedAlignment
                             ? result.causes.begin()
                             : result.causes.end(),
                         std::move(*cause));
  if (access.infersAlignment)
    result.notes.emplace_back("the op does not state the alignment that its "
                              "width needs; LLVM infers it from the buffer's");
}

AccessResult lanes::resultOf(const LoweredAccess &access,
                             ArrayRef<const CostBounds *> partBounds,
                             bool withCauses) {
  AccessResult result;
  TransferResult &transfer = result.transfer;
  if (access.parts.empty()) {
    transfer.efficiency = Uncosted{access.reason};
    return result;
  }
  const Target &target = *access.parts.front().target;
  // cp.async has one part for each side, and all else has one side.
  bool isAsync = access.parts.back().traffic == Traffic::AsyncSharedStore;
  transfer.instruction = instructionOf(access.parts.front(), isAsync);
  Figures best, worst;
  bool isCoarse = false;
  for (size_t side = 0; side <= size_t(isAsync); ++side) {
    CostBounds bounds = sumOfBounds(target, isAsync || access.dependsOnPipeline
                                                ? partBounds.slice(side, 1)
                                                : partBounds);
    if (access.dependsOnPipeline)
      bounds.best = sumOfBounds(target, partBounds.take_back()).best;
    if (bounds.neverAligned) {
      transfer.efficiency =
          Uncosted{"its lanes never all have the alignment that the op needs"};
      transfer.samples.clear();
      return result;
    }
    if (access.limit == WidthLimit::Matrices)
      bounds.best.widthBytes = bounds.worst.widthBytes = access.otherWidthBytes;
    best[access.parts[side].traffic] = bounds.best;
    worst[access.parts[side].traffic] = bounds.worst;
    isCoarse |= bounds.isCoarse;
    // One that never runs counts nothing, however often.
    result.mayIdle |= bounds.mayIdle && bounds.worst.total.requests;
    if (withCauses && bounds.sample)
      transfer.samples.push_back(*bounds.sample);
  }
  if (best == worst)
    transfer.efficiency = Exact{best};
  else
    transfer.efficiency =
        Bound{.best = best,
              .worst = worst,
              .runTimeValues = describeRunTimeValues(access, isCoarse)};
  if (withCauses)
    addCauses(transfer, access);
  return result;
}
