//===- Flags.h - tf-run's command line ------------------------------------===//

#ifndef TF_TOOLS_RUN_FLAGS_H
#define TF_TOOLS_RUN_FLAGS_H

#include "tf/Run/Run.h"

namespace tf {

enum class DeviceChoice : uint8_t { Auto, Gpu, Cpu };

struct RunFlags {
  std::vector<std::string> files;
  /// Empty for every kernel.
  std::string kernel;
  /// The file with the other form of each kernel, or empty.
  std::string against;
  DeviceChoice device = DeviceChoice::Auto;
  bool json = false;
  /// From an argument's name to the file for its bytes.
  llvm::StringMap<std::string> dumps;
  RunOptions options;
};

llvm::Expected<RunFlags> parseRunFlags(int argc, char **argv);

} // namespace tf

#endif // TF_TOOLS_RUN_FLAGS_H
