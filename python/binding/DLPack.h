//===- DLPack.h - The parts of DLPack 1's ABI that we read ----------------===//

#ifndef TF_PYTHON_DLPACK_H
#define TF_PYTHON_DLPACK_H

#include "tf/TensorCopy/TensorCopy.h"

namespace tf::dlpack {

inline constexpr uint32_t kMajorVersion = 1;
inline constexpr int32_t kCuda = 2, kCudaManaged = 13;
inline constexpr uint64_t kReadOnly = 1, kIsCopied = 2;

/// A capsule named "dltensor" starts with one.
struct Tensor {
  void *data;
  int32_t deviceType, device;
  int32_t rank;
  ScalarType type;
  /// Null strides mean dense rows.
  const int64_t *shape, *strides;
  uint64_t offsetBytes;
};

/// In a capsule named "dltensor_versioned".
struct VersionedTensor {
  uint32_t major, minor;
  void *manager, *deleter;
  uint64_t flags;
  Tensor tensor;
};

/// A type's __dlpack_c_exchange_api__. A function that fails sets a Python
/// exception and returns nonzero.
struct ExchangeApi {
  uint32_t major, minor;
  void *previous, *allocate, *exportOwned, *import;
  /// May be null. The result is valid until the next call into Python.
  int (*view)(void *object, Tensor *result);
  int (*currentStream)(int32_t deviceType, int32_t device, void **result);
};

} // namespace tf::dlpack

#endif // TF_PYTHON_DLPACK_H
