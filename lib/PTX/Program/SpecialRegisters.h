//===- SpecialRegisters.h - %tid and its kin ------------------------------===//

#ifndef TF_LIB_PTX_PROGRAM_SPECIALREGISTERS_H
#define TF_LIB_PTX_PROGRAM_SPECIALREGISTERS_H

#include "tf/PTX/Launch.h"

namespace tf::ptx {

struct ThreadPlace {
  Dim3 grid, block, cluster, blockIndex, threadIndex;
  /// The linear index within the block.
  int thread;
  int64_t dynamicSharedBytes;
};

struct SpecialRegister {
  enum Varies : uint8_t { ByThread, ByBlock, Unknowably };

  std::string name;
  Varies varies;
  /// 0 to 2, for names that end in .x, .y and .z.
  int axis;
  int64_t (*read)(const ThreadPlace &, int axis);
};

/// Null if there is none of this name.
const SpecialRegister *findSpecialRegister(llvm::StringRef name);

} // namespace tf::ptx

#endif // TF_LIB_PTX_PROGRAM_SPECIALREGISTERS_H
