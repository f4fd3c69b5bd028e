//===- VectorAtom.h - Atoms that move a thread's own values ---------------===//
//
// Under a split, each thread holds some values, and these fall into runs that
// are contiguous in memory. A vector atom cuts those runs into accesses, and
// says which requests an access makes. Choosing the split, planning for
// run-time values, adding up, bounding and explaining are the same for all.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_TRANSFER_ATOMS_VECTORATOM_H
#define TF_LIB_TRANSFER_ATOMS_VECTORATOM_H

#include "Figures/Bindings.h"
#include "Figures/Footprint.h"
#include "Planning/Runs.h"

namespace tf {

/// One memory side of a path whose requests are being counted.
struct CountedSide {
  const Target &target;
  const Path &path;
  /// The path whose instructions run. It differs from `path` for an edge tile,
  /// which is planned again with its own extents.
  const Path &running;
  Role role;
  /// Whether a run-time extent of 0 masks the whole tile. An asynchronous copy
  /// still runs its instructions then, to write zeros.
  bool isEmptyTile = false;

  const SidePlan &plan() const { return path.sides[role]; }
  const MemoryMap &map() const { return *path.geometry.memory[role]; }
};

/// One access of one warp.
struct WarpAccess : CountedSide {
  const Access &access;
  int64_t warp;
  const OffsetTable &offsets;
  /// Set if the atom's requests depend on the other side's addresses.
  const OffsetTable *otherOffsets;

  /// The address at which each lane's vector starts in `table`.
  LaneAccess lanesIn(const OffsetTable &table) const;
  /// What ld or st costs at these addresses, on this side.
  SampleRequest plainRequest(const LaneAccess &lanes) const;
};

/// One side of a tile whose split is still open.
struct OpenSide {
  const Target &target;
  const Transfer &transfer;
  const TileMaps &maps;
  Role role;
  /// The whole tile, and the part of it that this side moves.
  const Footprint &whole, &moved;
  /// Visits the longest vectors that any split can make of a footprint.
  llvm::function_ref<void(const Footprint &,
                          llvm::function_ref<void(const Segment &)>)>
      forEachVector;
};

/// The defaults are those of ld and st.
class VectorAtom : public Atom {
public:
  explicit VectorAtom(AtomTraits traits = {}) : Atom(traits) {}

  llvm::Expected<TransferResult> analyze(const Transfer &transfer,
                                         const Target &target,
                                         AnalysisOptions options) const final;

  /// Cuts a thread's runs into accesses, or fails with the rule that they
  /// break.
  virtual llvm::Expected<ByRole<SidePlan>> cut(Runs &runs) const = 0;

  /// With no pin, a copy gets the cheapest legal atom of the highest preference
  /// that has one.
  enum class Preference : uint8_t { Never, IfCheapest, WhereverLegal };
  virtual Preference preferenceFor(const Transfer &transfer) const {
    return Preference::Never;
  }

  /// Whether a user's own compiler might pick it for a copy with no pin.
  virtual bool isWrittenByCompilers() const { return true; }

  /// The name in reports, such as "ld.global + st.shared".
  virtual std::string instruction(const Path &path) const;
  /// The aligned bytes that must lie side by side in memory.
  virtual int contiguousBytes(const Target &target,
                              const SidePlan &side) const {
    return side.widthBytes();
  }
  /// Why a side is narrow, if the atom itself is the reason.
  virtual std::optional<std::string> explainWidth(const SidePlan &side) const {
    return std::nullopt;
  }

  virtual Traffic trafficOf(Space space, Role role) const;
  /// Visits each request that the access makes on its side.
  virtual void
  forEachRequest(const WarpAccess &access,
                 llvm::function_ref<void(SampleRequest)> visit) const {
    visit(access.plainRequest(access.lanesIn(access.offsets)));
  }
  /// Two accesses of one width, whose addresses differ by whole periods, cost
  /// the same if they have the same form. One with no form is counted alone.
  virtual std::optional<int> formOf(const CountedSide &side,
                                    const Access &access) const {
    return 0;
  }
  virtual bool dependsOnOtherSide(Role role) const { return false; }
  /// What the requests of the side `counted` are sensitive to in the addresses
  /// of the operand in `space`.
  virtual Sensitivity sensitivity(const Target &target, Role counted,
                                  Space space) const {
    return Sensitivity::of(target, trafficOf(space, counted),
                           /*bypassesL1=*/false);
  }
  virtual int mostWavefrontsPerLane(const CountedSide &side) const { return 1; }

  /// Raises `least`, which holds for ld and st under any split, to what holds
  /// for this atom.
  virtual void tightenBound(const OpenSide &side, Counts &least) const {}
};

/// Requires an atom that takes a split.
inline const VectorAtom &vectorAtomOf(Via via) {
  return static_cast<const VectorAtom &>(atomOf(via));
}

/// Every atom that takes a split, but `Auto`, in the order of Atoms.def.
llvm::ArrayRef<Via> vectorAtoms();

} // namespace tf

#endif // TF_LIB_TRANSFER_ATOMS_VECTORATOM_H
