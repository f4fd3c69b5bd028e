//===- Workarounds.h - Keeping LLVM and ptxas to the plan -----------------===//
//
// What the back end does only because of how LLVM 22 and ptxas 13.0 behave. The
// lowering's own part is in lib/Conversion/Atoms/PtxasWorkarounds.h.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_TRANSLATE_WORKAROUNDS_H
#define TF_LIB_TRANSLATE_WORKAROUNDS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tf {

/// Half a dozen of LLVM's passes, and its instruction selector, merge, narrow
/// or drop memory accesses, but they all leave volatile ones alone. So this
/// makes every access volatile. Those that already were become inline PTX,
/// which keeps the word; it fails on one that PTX has no instruction for.
llvm::Error pinAccesses(llvm::Module &module);
/// Takes `.volatile`, which would slow them down, off the pinned accesses.
std::string unpinAccesses(llvm::StringRef ptx);

/// From sm_90 on, ptxas 13.0 fuses a 16-bit min or max with a comparison of its
/// result, and gets the predicate wrong. It does not do so at 32 bits. LLVM
/// narrows index arithmetic late, so the widening is done on the PTX.
std::string widenMinAndMax(llvm::StringRef ptx);

} // namespace tf

#endif // TF_LIB_TRANSLATE_WORKAROUNDS_H
