//===- TensorCore.h - The layouts that tensor cores and TMA fix -----------===//
//
// These are part of the PTX instruction set, the same on every target that has
// the instruction.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_EXPLAIN_TENSORCORE_H
#define TF_LIB_EXPLAIN_TENSORCORE_H

#include "Split.h"

namespace tf {

/// The rows of a core matrix, and the bits in each.
inline constexpr int kCoreRows = 8;
inline constexpr int kCoreRowBits = 128;

/// One of wgmma's shared layouts, over (M or N, K).
struct SharedAtom {
  bool kMajor = true;
  /// B; 0 is no swizzle.
  int swizzleMode = 0;

  int spanBits() const { return kCoreRowBits << swizzleMode; }
  Swizzle byteSwizzle() const;
  /// In elements, under the swizzle.
  Layout layout(int elementBits) const;
  /// "wgmma.k.sw128".
  std::string name() const;
};

/// K-major first, widest swizzle first.
llvm::SmallVector<SharedAtom, 8> allSharedAtoms();
/// By its name, or by CuTe's: "Layout_K_SW128_Atom".
std::optional<SharedAtom> lookupSharedAtom(llvm::StringRef name);

/// The fragment named like "mma.m16n8k16.a" or "wgmma.m64n256k16.d", with
/// `atoms` instructions side by side along M, N and K, one for each warp or
/// warpgroup.
llvm::Expected<Split> lookupFragment(llvm::StringRef name, int elementBits,
                                     llvm::ArrayRef<int64_t> atoms);

/// The swizzle on element offsets that equals one on bytes.
llvm::Expected<Swizzle> swizzleOnElements(const Swizzle &onBytes,
                                          int elementBits);

} // namespace tf

#endif // TF_LIB_EXPLAIN_TENSORCORE_H
