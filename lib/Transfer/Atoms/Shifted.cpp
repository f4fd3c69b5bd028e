//===- Shifted.cpp - The atom of shifted loads ----------------------------===//

#include "VectorAtom.h"

#include "tf/Support/Error.h"
#include "tf/Transfer/Shifted.h"
#include "llvm/ADT/Sequence.h"

using namespace tf;

namespace {

struct ShiftedAtom : VectorAtom {
  llvm::Expected<ByRole<SidePlan>> cut(Runs &runs) const override {
    const Target &target = runs.target;
    Path &path = runs.path;
    const Transfer &transfer = path.transfer;
    if (transfer.source.space != Space::Global ||
        transfer.destination.inMemory())
      return makeError("a shifted load goes from global memory to registers");
    if (transfer.source.elementBits < 8 ||
        !transfer.source.layout.swizzle.isIdentity())
      return makeError("a shifted load needs whole bytes, and no swizzle");
    if (!transfer.valid.empty() ||
        llvm::any_of(llvm::seq(path.geometry.shape.size()), [&](size_t mode) {
          return path.geometry.overhangs(mode);
        }))
      return makeError(
          "a shifted load cannot be masked, by valid extents or by "
          "a tiler that overhangs");
    int widest = std::min<int>(widestAccess(transfer, target, Space::Global),
                               target.widestSharedBytes);
    SidePlan side = runs.cutVectors(Role::Source, {}, widest);
    for (Access &access : side.accesses) {
      int64_t alignBytes = runs.placement.source->map().bytesIn(
          runs.placement.source->alignment(side.order[access.values.begin]));
      if (alignBytes >= access.widthBytes)
        continue;
      if (access.widthBytes < kNarrowestShiftedBytes)
        return makeError("a shifted load moves at least {0} B a lane, but a "
                         "thread has a misaligned piece of only {1} B",
                         kNarrowestShiftedBytes, access.widthBytes);
      access.shiftStepBytes = int(alignBytes);
    }
    side.keepApart = runs.hasNeighbours(side, Role::Source, side.widthBytes());
    return ByRole<SidePlan>{std::move(side)};
  }

  bool isWrittenByCompilers() const override { return false; }

  std::string instruction(const Path &path) const override {
    bool shifts = llvm::any_of(path.sides.source.accesses,
                               std::mem_fn(&Access::shiftStepBytes));
    return VectorAtom::instruction(path) +
           (shifts ? ", twice and shifted" : "");
  }

  void
  forEachRequest(const WarpAccess &at,
                 llvm::function_ref<void(SampleRequest)> visit) const override {
    if (!at.access.shiftStepBytes)
      return VectorAtom::forEachRequest(at, visit);
    for (const LaneAccess &block : requestsAround(at.lanesIn(at.offsets)))
      visit(at.plainRequest(block));
  }

  std::optional<int> formOf(const CountedSide &,
                            const Access &access) const override {
    return access.shiftStepBytes;
  }
};

} // namespace

const Atom &tf::atomForShifted() {
  static const ShiftedAtom atom;
  return atom;
}
