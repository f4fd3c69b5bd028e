//===- Explain.cpp - From copies to a Result ------------------------------===//

#include "tf/Explain/Explain.h"

#include "tf/Transfer/Analyze.h"

#include "llvm/ADT/STLExtras.h"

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

Expected<Result> explainCopies(ArrayRef<Copy> copies, const Target &target,
                               bool tilePictures) {
  Result result;
  result.target = &target;
  for (const Copy &copy : copies) {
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
