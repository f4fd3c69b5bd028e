//===- Explain.cpp - From copies to a Result ------------------------------===//

#include "tf/Explain/Explain.h"

#include "Blocks.h"
#include "tf/Layout/Notation.h"
#include "tf/Planner/PlanCopy.h"
#include "tf/Support/Error.h"
#include "tf/Transfer/Analyze.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tf {

char LocatedError::ID;

void LocatedError::log(raw_ostream &os) const {
  if (!location.file.empty())
    os << location.file << ':' << location.line << ':' << location.column
       << ": ";
  os << text;
}

static void addFacts(const TransferResult &facts, TransferResult &result) {
  result.location = facts.location;
  result.kernel = facts.kernel;
  result.name = facts.name;
  result.sourceBuffer = facts.sourceBuffer;
  result.destinationBuffer = facts.destinationBuffer;
  result.description = facts.description;
  result.executionsPerLaunch = facts.executionsPerLaunch;
  result.staticTrips = facts.staticTrips;
  append_range(result.notes, facts.notes);
}

/// Adds each copy of the kernel that TileFerry plans for two whole tensors.
static Error explainPlanned(const Copy &copy, bool tilePictures,
                            Result &result) {
  Expected<PlannedCopy> plan = planCopy(copy.transfer, *result.target);
  if (!plan)
    return plan.takeError();
  for (const CopyRegion &region : plan->regions) {
    for (auto [step, blocks] : region.listCopies()) {
      Expected<TransferResult> analyzed =
          analyzeTransfer(*step, *result.target, {.picture = tilePictures});
      if (!analyzed)
        return analyzed.takeError();
      bool isConverted =
          step->source.space == Space::Shared && step->destination.inMemory();
      TransferResult facts = copy.facts;
      facts.notes.clear();
      facts.description = formatv(
          "{0} {1}, {2} to {3}", shapeToString(step->shape),
          (isConverted ? copy.destinationType : copy.sourceType).name,
          spaceName(step->source.space), spaceName(step->destination.space));
      facts.executionsPerLaunch = blocks;
      addFacts(facts, *analyzed);
      result.transfers.push_back(std::move(*analyzed));
    }
  }
  result.notes.push_back(formatv("{0} is planned as {1} blocks of {2} threads; "
                                 "--emit=mlir prints the kernel",
                                 copy.facts.description, plan->blocks(),
                                 plan->threads));
  append_range(result.notes, copy.facts.notes);
  return Error::success();
}

static Error verifySharedFits(const Transfer &transfer, const Target &target) {
  for (Role role : kRoles) {
    const Operand &operand = transfer.operand(role);
    if (operand.space != Space::Shared || !operand.layout.isStatic())
      continue;
    auto [least, greatest] = operand.layout.offsetRange();
    int64_t bytes = divideCeil((greatest - least + 1) * operand.elementBits, 8);
    if (bytes > target.sharedBytesPerBlock)
      return makeError("the {0} spans {1} B of shared memory, but a block has "
                       "at most {2} B on {3}",
                       roleName(role), bytes, target.sharedBytesPerBlock.value,
                       target.name);
  }
  return Error::success();
}

/// What keeps a copy from the width that its pins ask for, as the end of the
/// error that refuses them; or nothing.
static std::string explainRefusedPins(Transfer transfer, const Target &target) {
  if (is_contained({Via::Matrix, Via::Tma, Via::Shifted}, transfer.via))
    return "";
  transfer.via = Via::LoadStore;
  transfer.widthBytes = 0;
  if (auto unpinned = expectedToOptional(analyzeTransfer(transfer, target)))
    for (const Cause &cause : unpinned->causes)
      if (cause.figure == Cause::Figure::Width)
        return "; width limited by: " + cause.text;
  return "";
}

static Expected<TransferResult>
explainTile(const Transfer &transfer, const Target &target, bool tilePicture) {
  Expected<TransferResult> analyzed = analyzeTransfer(
      transfer, target, {.picture = tilePicture, .alternatives = true});
  if (!analyzed)
    return makeError("{0}{1}", toString(analyzed.takeError()),
                     explainRefusedPins(transfer, target));
  if (Error error = verifySharedFits(transfer, target))
    return error;
  return analyzed;
}

/// Adds a row for each edge that whole tilers leave of two tensors.
static Error explainEdges(const Copy &copy, bool tilePictures, Result &result) {
  Expected<std::vector<EdgeBlocks>> edges = edgesOf(*copy.ragged);
  if (!edges)
    return edges.takeError();
  for (const EdgeBlocks &edge : *edges) {
    Expected<TransferResult> analyzed = analyzeTransfer(
        edge.transfer, *result.target, {.picture = tilePictures});
    if (!analyzed)
      return analyzed.takeError();
    Shape extents = to_vector_of<int64_t>(
        map_range(edge.transfer.valid, std::mem_fn(&Entry::factor)));
    TransferResult facts = copy.facts;
    facts.notes.clear();
    facts.description = formatv("{0} {1} at the edge, global to global",
                                shapeToString(extents), copy.sourceType.name);
    facts.executionsPerLaunch = edge.blocks;
    addFacts(facts, *analyzed);
    result.transfers.push_back(std::move(*analyzed));
  }
  return Error::success();
}

Expected<Result> explainCopies(ArrayRef<Copy> copies, const Target &target,
                               bool tilePictures) {
  Result result;
  result.target = &target;
  for (const Copy &copy : copies) {
    if (copy.isPlanned) {
      if (Error error = explainPlanned(copy, tilePictures, result))
        return make_error<LocatedError>(copy.facts.location,
                                        toString(std::move(error)));
      continue;
    }
    Expected<TransferResult> analyzed =
        explainTile(copy.transfer, target, tilePictures);
    if (!analyzed)
      return make_error<LocatedError>(copy.facts.location,
                                      toString(analyzed.takeError()));
    addFacts(copy.facts, *analyzed);
    result.transfers.push_back(std::move(*analyzed));
    if (copy.ragged)
      if (Error error = explainEdges(copy, tilePictures, result))
        return make_error<LocatedError>(copy.facts.location,
                                        toString(std::move(error)));
  }
  return result;
}

} // namespace tf
