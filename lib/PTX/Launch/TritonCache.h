//===- TritonCache.h - The kernels that Triton has compiled ---------------===//

#ifndef TF_LIB_PTX_LAUNCH_TRITONCACHE_H
#define TF_LIB_PTX_LAUNCH_TRITONCACHE_H

#include "Arguments.h"

namespace tf::ptx {

/// One compilation: NAME.ptx beside NAME.json and NAME.ttir.
struct TritonVariant {
  std::string ptxPath, name, folder, hash;
  int64_t warps = 0, stages = 0, blocksPerProgram = 1, sharedBytes = 0;
  /// Empty without NAME.ttir, or Gluon's NAME.ttgir.
  std::vector<SourceParameter> parameters;

  /// One line, without the parameters.
  std::string describe() const;
};

/// Nothing if Triton did not write this file.
std::optional<TritonVariant> readTritonVariant(llvm::StringRef ptxPath);

/// In a variant's folder or any above it, sorted.
llvm::Expected<std::vector<TritonVariant>>
findTritonVariants(llvm::StringRef folder);

/// A variant, and the arguments that are left to give it.
struct TritonChoice {
  std::string ptxPath, arguments;
  /// Why Triton would launch a variant that the cache lacks; or empty.
  std::string doubt;
};

/// The one of `candidates` that Triton would launch. `all` tells the names of
/// the arguments that a variant has compiled in.
llvm::Expected<TritonChoice> chooseTritonVariant(
    llvm::StringRef folder, llvm::ArrayRef<TritonVariant> candidates,
    llvm::ArrayRef<TritonVariant> all, llvm::StringRef arguments);

/// Two lines for each, each after a line break.
std::string listVariants(llvm::ArrayRef<TritonVariant> variants);

} // namespace tf::ptx

#endif // TF_LIB_PTX_LAUNCH_TRITONCACHE_H
