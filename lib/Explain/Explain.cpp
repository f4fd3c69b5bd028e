//===- Explain.cpp - From copies to a Result ------------------------------===//

#include "tf/Explain/Explain.h"

#include "tf/Layout/Notation.h"
#include "tf/Planner/PlanCopy.h"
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
    for (const Transfer &step : region.copies) {
      Expected<TransferResult> analyzed =
          analyzeTransfer(step, *result.target, {.picture = tilePictures});
      if (!analyzed)
        return analyzed.takeError();
      TransferResult facts = copy.facts;
      facts.notes.clear();
      facts.description = formatv(
          "{0} {1}, {2} to {3}", shapeToString(step.shape),
          (step.source.space == Space::Shared && step.destination.inMemory()
               ? copy.destinationType
               : copy.sourceType)
              .name,
          spaceName(step.source.space), spaceName(step.destination.space));
      facts.executionsPerLaunch = region.blocks();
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
    Expected<TransferResult> analyzed = analyzeTransfer(
        copy.transfer, target, {.picture = tilePictures, .alternatives = true});
    if (!analyzed)
      return make_error<LocatedError>(copy.facts.location,
                                      toString(analyzed.takeError()));
    addFacts(copy.facts, *analyzed);
    result.transfers.push_back(std::move(*analyzed));
  }
  return result;
}

} // namespace tf
