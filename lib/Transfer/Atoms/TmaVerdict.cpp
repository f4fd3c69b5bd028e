//===- TmaVerdict.cpp - The atom of TMA, and its verdict ------------------===//

#include "TmaOperands.h"
#include "tf/Layout/Notation.h"

#include "tf/Transfer/Atom.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;

static std::string describe(const TmaPlan &plan) {
  if (plan.dimensions.empty())
    return llvm::formatv("one bulk copy of {0} B", plan.tileBytes);
  Shape box;
  for (const TmaDimension &dimension : llvm::reverse(plan.dimensions))
    box.push_back(dimension.box);
  std::string text = llvm::formatv(
      "{0} box{1} of {2} elements, with {3} swizzle", plan.boxes.size(),
      plan.boxes.size() > 1 ? "es" : "", shapeToString(box),
      plan.swizzleBytes ? "the " + llvm::itostr(plan.swizzleBytes) + " B"
                        : "no");
  if (llvm::any_of(plan.dimensions, [](const TmaDimension &dimension) {
        return !dimension.stride.isStatic();
      }))
    text += ", if the run-time strides are known at launch";
  return text;
}

std::optional<TmaVerdict> tf::judgeTma(const Transfer &transfer,
                                       const Target &target) {
  if (!globalRoleOf(transfer))
    return std::nullopt;
  llvm::Expected<TmaPlan> plan = planTma(transfer, target);
  if (!plan)
    return TmaVerdict{false, llvm::toString(plan.takeError())};
  return TmaVerdict{true, describe(*plan)};
}

namespace {

struct TmaAtom : Atom {
  TmaAtom() : Atom({.takesSplit = false, .needsTensorCoreLayout = true}) {}

  llvm::Expected<TransferResult> analyze(const Transfer &transfer,
                                         const Target &target,
                                         AnalysisOptions) const override {
    llvm::Expected<TmaPlan> plan = planPinnedTma(transfer, target);
    if (!plan)
      return plan.takeError();
    TransferResult result;
    result.instruction = plan->instruction();
    result.efficiency =
        Uncosted{llvm::formatv("TMA moves the tile's {0} B with no lanes, so "
                               "the counters of requests, "
                               "sectors and wavefronts do not see it",
                               plan->tileBytes)};
    result.tma = {true, describe(*plan)};
    return result;
  }
};

} // namespace

const Atom &tf::atomForTma() {
  static const TmaAtom atom;
  return atom;
}
