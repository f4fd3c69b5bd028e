//===- Auto.cpp - Choosing the atom for a copy with no pin ----------------===//

#include "VectorAtom.h"

#include "Figures/Count.h"
#include "tf/Model/Cost.h"

using namespace tf;

namespace {

/// Leaves the cheapest legal atom of one preference in the path, the earliest
/// among equals, and returns its accesses.
std::optional<ByRole<SidePlan>> cutCheapest(Runs &runs,
                                            VectorAtom::Preference preference) {
  Path &path = runs.path;
  llvm::SmallVector<std::pair<Via, ByRole<SidePlan>>, 2> legal;
  for (Via via : vectorAtoms())
    if (vectorAtomOf(via).preferenceFor(path.transfer) == preference)
      if (auto sides = llvm::expectedToOptional(vectorAtomOf(via).cut(runs)))
        legal.emplace_back(via, std::move(*sides));
  if (legal.empty())
    return std::nullopt;
  llvm::SmallVector<int64_t, 2> costs(legal.size());
  for (size_t i = 0; legal.size() > 1 && i < legal.size(); ++i) {
    path.via = legal[i].first;
    std::swap(path.sides, legal[i].second);
    costs[i] = costOf(countNominal(runs.target, path));
    std::swap(path.sides, legal[i].second);
  }
  auto &[via, sides] = legal[llvm::min_element(costs) - costs.begin()];
  path.via = via;
  return std::move(sides);
}

struct AutoAtom : VectorAtom {
  llvm::Expected<ByRole<SidePlan>> cut(Runs &runs) const override {
    for (Preference preference :
         {Preference::WhereverLegal, Preference::IfCheapest})
      if (auto sides = cutCheapest(runs, preference))
        return std::move(*sides);
    // Nothing is legal, and the plainest atom's reason is the one to give.
    return vectorAtomOf(Via::LoadStore).cut(runs);
  }
};

} // namespace

const Atom &tf::atomForAuto() {
  static const AutoAtom atom;
  return atom;
}
