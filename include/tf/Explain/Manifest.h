//===- Manifest.h - Several copies between named buffers ------------------===//
//
// A manifest is YAML, and so may be JSON:
//
//   dtype: bf16
//   buffers:
//     out: global (128,64):(4096,1)
//     stage:
//       layout: shared wgmma.k.sw128 (128,64)
//       read-by: tma
//   copies:
//     - {src: stage, dst: out}
//
//===----------------------------------------------------------------------===//

#ifndef TF_EXPLAIN_MANIFEST_H
#define TF_EXPLAIN_MANIFEST_H

#include "tf/Explain/Copy.h"

#include "llvm/Support/MemoryBufferRef.h"

namespace tf {

inline constexpr size_t kMaxManifestBytes = size_t{1} << 20;
inline constexpr size_t kMaxManifestCopies = 4096;

struct Manifest {
  const Target *target = nullptr;
  std::vector<Copy> copies;
  /// What was checked of the buffers that wgmma or TMA reads.
  std::vector<std::string> notes;
};

/// `target`, unless null, replaces the manifest's own. Fails with a
/// LocatedError.
llvm::Expected<Manifest> readManifest(llvm::MemoryBufferRef buffer,
                                      const Target *target);
/// The same from a file; "-" is standard input.
llvm::Expected<Manifest> readManifestFile(llvm::StringRef path,
                                          const Target *target);

} // namespace tf

#endif // TF_EXPLAIN_MANIFEST_H
