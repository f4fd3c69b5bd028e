//===- LoadStore.cpp - The atom of ld and st ------------------------------===//

#include "VectorAtom.h"

#include "tf/Support/Error.h"

using namespace tf;

namespace {

struct LoadStoreAtom : VectorAtom {
  Preference preferenceFor(const Transfer &) const override {
    return Preference::IfCheapest;
  }

  llvm::Expected<ByRole<SidePlan>> cut(Runs &runs) const override {
    const Target &target = runs.target;
    Path &path = runs.path;
    ByRole<SidePlan> sides;
    for (const Role &role : kRoles) {
      if (!runs.placement[role])
        continue;
      Space space = runs.placement[role]->map().space;
      sides[role] = runs.cutVectors(role, role,
                                    widestAccess(path.transfer, target, space));
      // ptxas knows the alignment of shared memory. That of global memory it
      // learns from a wider access, and it then widens a load of three words to
      // four.
      sides[role].keepApart =
          (space == Space::Shared || role == Role::Source) &&
          runs.hasNeighbours(sides[role], role,
                             space == Space::Shared ? target.widestSharedBytes
                                                    : sides[role].widthBytes());
    }
    for (const Access &access : sides.destination.accesses)
      if (access.values.size * path.transfer.destination.elementBits < 8)
        return makeError(
            "a thread would write half a byte of the destination; "
            "each must hold both 4-bit elements of every byte that "
            "it writes");
    return sides;
  }
};

} // namespace

const Atom &tf::atomForLoadStore() {
  static const LoadStoreAtom atom;
  return atom;
}
