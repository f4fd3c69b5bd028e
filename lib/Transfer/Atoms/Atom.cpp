//===- Atom.cpp - The registry of atoms -----------------------------------===//

#include "tf/Transfer/Atom.h"

#include "tf/Support/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace tf;
using llvm::StringRef;

static constexpr StringRef kViaNames[] = {
#define TF_ATOM(Name, Spelling) Spelling,
#include "tf/Transfer/Atoms.def"
};

StringRef tf::viaName(Via via) { return kViaNames[size_t(via)]; }

llvm::Expected<Via> tf::parseVia(StringRef name) {
  llvm::SmallVector<StringRef> choices;
  for (auto [index, known] : llvm::enumerate(kViaNames)) {
    if (known.empty())
      continue;
    if (name.trim().equals_insensitive(known))
      return Via(index);
    choices.push_back(known);
  }
  return makeError("unknown instruction '{0}'; the choices are {1}", name,
                   llvm::join(choices, ", "));
}

const Atom &tf::atomOf(Via via) {
  static const Atom *const atoms[] = {
#define TF_ATOM(Name, Spelling) &atomFor##Name(),
#include "tf/Transfer/Atoms.def"
  };
  return *atoms[size_t(via)];
}

Via tf::requestedVia(const Transfer &transfer) {
  return transfer.source.inMemory() || transfer.destination.inMemory()
             ? transfer.via
             : Via::Exchange;
}

llvm::Expected<TransferResult> tf::analyzeTransfer(const Transfer &transfer,
                                                   const Target &target,
                                                   AnalysisOptions options) {
  if (llvm::Error error = verifyTransfer(transfer, target))
    return error;
  return atomOf(requestedVia(transfer)).analyze(transfer, target, options);
}
