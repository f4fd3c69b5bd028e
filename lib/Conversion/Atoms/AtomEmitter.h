//===- AtomEmitter.h - Emitting the copies of one atom --------------------===//

#ifndef TF_LIB_CONVERSION_ATOMS_ATOMEMITTER_H
#define TF_LIB_CONVERSION_ATOMS_ATOMEMITTER_H

#include "Elements.h"
#include "LoweredTile.h"
#include "tf/Transfer/Transfer.h"

namespace tf {

class TmaLowering;

/// What a copy has at run time.
struct CopyOperands {
  ByRole<mlir::Type> elementType;
  /// For the operands in memory.
  ByRole<LoweredTile> tile;
  /// For a source in registers: its vector of words.
  mlir::Value registers;
  /// One extent a mode, if the copy has any.
  llvm::SmallVector<Integer, 2> valid;
  /// Of the source's type: what stands in for an element that is not read.
  Element fill;
  Integer thread, block;
  /// See Instruction.
  int prefetchBytes = 0;
  /// Whether this copy's last loads from global memory must be issued before
  /// the shared stores that follow.
  bool fencesLoads = false;
  /// The destination may overlap the source, so the block must load all of the
  /// tile before it stores any.
  bool inPlace = false;
};

struct CopyToEmit {
  mlir::Operation *op;
  const Target &target;
  /// It has been verified.
  const Transfer &transfer;
  CopyOperands operands;
  /// The tensor maps and mbarriers of the kernels, if they were prepared.
  const TmaLowering *tma;
};

class AtomEmitter {
public:
  virtual ~AtomEmitter() = default;
  /// Plans the copy and emits the plan. The result is the vector of words of a
  /// destination in registers, or else null.
  virtual llvm::Expected<mlir::Value> emit(Emitter &emitter,
                                           const CopyToEmit &copy) const = 0;
};

#define TF_ATOM(Name, Spelling) const AtomEmitter &emitterFor##Name();
#include "tf/Transfer/Atoms.def"

inline const AtomEmitter &emitterOf(Via via) {
  switch (via) {
#define TF_ATOM(Name, Spelling)                                                \
  case Via::Name:                                                              \
    return emitterFor##Name();
#include "tf/Transfer/Atoms.def"
  }
  llvm_unreachable("every atom is handled");
}

/// Fails if a copy with this many values would make too much code.
llvm::Error checkValuesPerThread(int64_t values);

} // namespace tf

#endif // TF_LIB_CONVERSION_ATOMS_ATOMEMITTER_H
