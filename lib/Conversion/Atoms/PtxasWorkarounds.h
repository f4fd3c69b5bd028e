//===- PtxasWorkarounds.h - Keeping ptxas to the plan ---------------------===//
//
// What the lowering does only because ptxas would otherwise change the accesses
// that the report counts, or slow them down. All was seen with ptxas 13.0.
// lib/Translate/Workarounds.h has what must be done on LLVM IR and on PTX text.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_CONVERSION_ATOMS_PTXASWORKAROUNDS_H
#define TF_LIB_CONVERSION_ATOMS_PTXASWORKAROUNDS_H

#include "Integer.h"
#include "Scheduling.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tf/Target/Target.h"

namespace tf {

/// ptxas joins neighbouring accesses unless they are ordered. `.volatile` would
/// be slow in global memory, so a relaxed access does it there.
inline llvm::StringRef qualifierAgainstMerging(bool isShared) {
  return isShared ? ".volatile" : ".relaxed.cta";
}

/// ptxas halves a global load, even a relaxed one, if only half of it can be
/// needed. A shift that allows for finer steps needs all of both its loads.
inline int stepAgainstHalving(int stepBytes, int widthBytes) {
  return std::min(stepBytes, widthBytes / 4);
}

/// To save a register, ptxas may issue a global load after a shared store,
/// which doubles the wait. It moves no access across a warp barrier, and that
/// becomes one NOP.
inline void keepLoadsInFlight(Emitter &emitter, size_t loads) {
  if (loads > 1 && loads <= kMaxLoadsInFlight)
    mlir::NVVM::SyncWarpOp::create(emitter,
                                   Integer(-1).emit(emitter, kWarpLanes));
}

} // namespace tf

#endif // TF_LIB_CONVERSION_ATOMS_PTXASWORKAROUNDS_H
