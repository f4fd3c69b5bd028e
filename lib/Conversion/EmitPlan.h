//===- EmitPlan.h - A copy's plan, as IR ----------------------------------===//

#ifndef TF_LIB_CONVERSION_EMITPLAN_H
#define TF_LIB_CONVERSION_EMITPLAN_H

#include "Elements.h"
#include "LoweredTile.h"
#include "tf/Transfer/Plan.h"

namespace tf {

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

/// Returns the vector of words of a destination in registers, or else null.
mlir::Value emitPlan(Emitter &emitter, const Target &target, const Plan &plan,
                     const CopyOperands &operands);

} // namespace tf

#endif // TF_LIB_CONVERSION_EMITPLAN_H
