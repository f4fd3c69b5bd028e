//===- Atom.h - One way to move bytes -------------------------------------===//
//
// An atom is, as in CuTe, one way to move bytes: ld and st, cp.async, ldmatrix,
// TMA, shuffles and so on. Atoms.def lists them. Each says when it is legal and
// which requests it makes, and other code asks its traits instead of naming it.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TRANSFER_ATOM_H
#define TF_TRANSFER_ATOM_H

#include "tf/Transfer/Analyze.h"

namespace tf {

/// What code that knows no particular atom may need to know about one.
struct AtomTraits {
  /// A split says which thread moves which element. If not, the atom deals the
  /// tile out itself.
  bool takesSplit = true;
  /// One instruction reads global memory and writes shared memory, and it
  /// completes later. Both sides then have the same accesses.
  bool isAsynchronous = false;
  /// The source is read past L1, by lines and not by sectors.
  bool bypassesL1 = false;
  /// The lanes of a warp read and write for one another.
  bool isWarpCollective = false;
  /// Its shared tile must have one of the layouts that the tensor cores read.
  bool needsTensorCoreLayout = false;
  /// Which bytes it writes depends on the layouts and on the width, so neither
  /// may be changed.
  bool isLayoutBound = false;
};

class Atom {
public:
  explicit Atom(AtomTraits traits) : traits(traits) {}
  virtual ~Atom() = default;

  /// Plans a verified transfer, and costs the plan's requests. If the atom
  /// cannot make the copy, the error names the rule that the copy breaks.
  virtual llvm::Expected<TransferResult>
  analyze(const Transfer &transfer, const Target &target,
          AnalysisOptions options) const = 0;

  const AtomTraits traits;
};

const Atom &atomOf(Via via);

/// The atom that a transfer asks for: its pin, or an exchange between
/// registers.
Via requestedVia(const Transfer &transfer);

inline const AtomTraits &traitsOf(const Transfer &transfer) {
  return atomOf(requestedVia(transfer)).traits;
}

#define TF_ATOM(Name, Spelling) const Atom &atomFor##Name();
#include "tf/Transfer/Atoms.def"

} // namespace tf

#endif // TF_TRANSFER_ATOM_H
