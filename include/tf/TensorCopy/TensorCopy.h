//===- TensorCopy.h - Copies between strided tensors on a GPU -------------===//
//
// The first copy with given types, shapes, strides and alignments plans and
// compiles a kernel; later ones only launch it. docs/reference/python.md has
// the rules.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TENSORCOPY_TENSORCOPY_H
#define TF_TENSORCOPY_TENSORCOPY_H

#include "tf/Runtime/KernelCache.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

namespace tf {

inline constexpr int kMaxTensorAxes = 64;

/// An element type, as DLPack numbers them.
struct ScalarType {
  enum Code : uint8_t {
    Int = 0,
    UInt = 1,
    Float = 2,
    BFloat = 4,
    Complex = 5,
    Bool = 6,
    Float8E4M3 = 10,
    Float8E5M2 = 12
  };
  Code code;
  uint8_t bits;
  uint16_t lanes = 1;

  int64_t bytes() const { return bits * lanes / 8; }
  bool operator==(const ScalarType &) const = default;
};

struct DeviceTensor {
  struct Axis {
    /// The stride is in elements, and may be negative.
    int64_t extent, stride;
    bool operator==(const Axis &) const = default;
  };

  /// Of the element whose indices are all 0.
  int64_t address = 0;
  int device = 0;
  ScalarType type;
  llvm::SmallVector<Axis, 8> axes;
};

/// The lowest and the highest byte of any element. The tensor must have one.
int64_t lowestAddress(const DeviceTensor &tensor);
int64_t highestAddress(const DeviceTensor &tensor);

/// Queues the copy on `stream`, a CUstream of the tensors' device. The source
/// is broadcast to the destination's shape and converted to its type.
llvm::Error copyTensor(DeviceTensor destination, DeviceTensor source,
                       void *stream, runtime::KernelCache &cache);

} // namespace tf

#endif // TF_TENSORCOPY_TENSORCOPY_H
