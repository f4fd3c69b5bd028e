//===- TritonCache.h - The kernels that Triton has compiled ---------------===//

#ifndef TF_LIB_PTX_TRITONCACHE_H
#define TF_LIB_PTX_TRITONCACHE_H

#include "Arguments.h"

namespace tf::ptx {

/// One compilation: NAME.ptx beside NAME.json and NAME.ttir.
struct TritonVariant {
  std::string ptxPath, name, folder, hash;
  int64_t warps = 0, stages = 0, blocksPerProgram = 1, sharedBytes = 0;
  /// Empty without NAME.ttir.
  std::vector<SourceParameter> parameters;

  /// One line, without the parameters.
  std::string describe() const;
};

/// Nothing if Triton did not write this file.
std::optional<TritonVariant> readTritonVariant(llvm::StringRef ptxPath);

/// In a variant's folder or any above it, sorted.
llvm::Expected<std::vector<TritonVariant>>
findTritonVariants(llvm::StringRef folder);

/// Whether Triton's launcher would specialize on nothing more than the variant
/// did, and so pick it for these arguments.
bool isFullySpecialized(const TritonVariant &variant,
                        const MatchedArguments &arguments);

} // namespace tf::ptx

#endif // TF_LIB_PTX_TRITONCACHE_H
