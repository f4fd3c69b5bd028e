//===- LaunchState.h - What all blocks of a launch share ------------------===//

#ifndef TF_LIB_PTX_LAUNCH_LAUNCHSTATE_H
#define TF_LIB_PTX_LAUNCH_LAUNCHSTATE_H

#include "Program/Program.h"

namespace tf::ptx {

/// All that an explanation assumes of where a buffer lies.
inline constexpr int64_t kBufferAlignBytes = 256;

/// Bytes, and which of them we have.
struct Storage {
  std::vector<uint8_t> data;
  /// 1 or 0 for each byte.
  std::vector<uint8_t> known;

  void reset(size_t sizeBytes) {
    data.assign(sizeBytes, 0);
    known.assign(sizeBytes, 0);
  }
  void write(size_t offset, llvm::ArrayRef<uint8_t> bytes) {
    llvm::copy(bytes, data.begin() + offset);
    std::fill_n(known.begin() + offset, bytes.size(), 1);
  }
};

template <typename T>
llvm::ArrayRef<uint8_t> bytesOf(const T &value) {
  return {reinterpret_cast<const uint8_t *>(&value), sizeof(T)};
}

/// Memory at a generic address.
struct Region {
  uint64_t address = 0;
  llvm::MutableArrayRef<uint8_t> bytes;
  /// Null if all of `bytes` is known.
  uint8_t *known = nullptr;
  /// For messages: "argument 2".
  std::string name;
};

class GridHazards;

class LaunchState {
public:
  /// Fails if the target cannot launch this shape.
  static llvm::Expected<LaunchState> create(const Program &program,
                                            const Target &target, Dim3 grid,
                                            Dim3 block, Dim3 cluster,
                                            int64_t dynamicSharedBytes);
  LaunchState(LaunchState &&) = default;

  /// Gives the address of the buffer's first byte.
  uint64_t addBuffer(llvm::MutableArrayRef<uint8_t> bytes,
                     int64_t misalignmentBytes, std::string name);
  /// Has addBuffer place as many buffers as `other` has in the opposite order,
  /// and at odd multiples of their alignment.
  void placeBuffersUnlike(const LaunchState &other);
  void setParameter(size_t index, int64_t offsetBytes,
                    llvm::ArrayRef<uint8_t> bytes);

  const Program &program;
  const Target &target;
  Dim3 grid, block, cluster;
  int64_t dynamicSharedBytes = 0;
  int64_t instructionLimit = kDefaultInstructionLimit;
  /// All data is real, and every fault is looked for.
  bool checked = false;
  /// Set in a checked run.
  GridHazards *gridHazards = nullptr;
  bool keepsSharedPatterns = false;
  /// By number. Those of shared and local memory are empty.
  std::vector<Region> regions;

private:
  LaunchState(const Program &program, const Target &target)
      : program(program), target(target) {}
  void addSpace(Space space, llvm::StringRef name);

  std::array<Storage, size_t(Space::Register)> storage;
  /// The regions that placeBuffersUnlike made and addBuffer has yet to fill.
  size_t reservedRegions = 0;
};

/// `given`, or if it is null the target that the module names, or failing that
/// the nearest older one.
llvm::Expected<const Target &> chooseTarget(const Module &module,
                                            const Target *given);

/// One parameter a line, each after a line break: "  1: .u32 n".
std::string listParameters(const Function &kernel,
                           llvm::ArrayRef<std::string> names = {});

} // namespace tf::ptx

#endif // TF_LIB_PTX_LAUNCH_LAUNCHSTATE_H
