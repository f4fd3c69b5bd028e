//===- Signature.h - What a kernel asks of its launch ---------------------===//

#ifndef TF_RUNTIME_SIGNATURE_H
#define TF_RUNTIME_SIGNATURE_H

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tf::runtime {

/// The runtime links no compiler library, so it has its own error type.
struct [[nodiscard]] Status {
  /// Empty on success.
  std::string error;

  bool failed() const { return !error.empty(); }
};

struct Parameter {
  std::string name;
  bool isBuffer = false;
  /// The least that a buffer must hold, or the size of a scalar.
  int64_t bytes = 0;
  /// The kernel was promised that this divides the address or the value.
  int64_t divisor = 1;
};

/// How to make a tensor map from the kernel's arguments. A last dimension is
/// added, which steps through the whole buffer in pieces of 16 B.
struct TensorMapRecipe {
  struct Dimension {
    int64_t extent = 0, box = 0;
    /// Times the scalar argument `strideArgument`, unless that is -1.
    int64_t strideBits = 0, strideArgument = -1;
    /// The map's base moves back by this whole dimension.
    bool liesBeforeBuffer = false;
  };
  int64_t bufferArgument = 0;
  int64_t swizzleBytes = 0;
  /// Innermost first, so the first stride is the size of an element.
  std::vector<Dimension> dimensions;
};

struct Signature {
  std::string kernel;
  std::array<uint32_t, 3> grid{1, 1, 1};
  std::array<uint32_t, 3> block{1, 1, 1};
  /// Dynamic shared memory.
  int64_t sharedBytes = 0;
  std::vector<Parameter> parameters;
  /// The launch builds these, and passes them after the arguments.
  std::vector<TensorMapRecipe> tensorMaps;
};

struct Argument {
  /// A device address, an integer, or the bits of a float.
  int64_t value = 0;
  /// For a buffer: the bytes from its address to its end.
  int64_t bufferBytes = 0;
};

/// Checks each buffer's size and alignment, and each scalar's divisor.
Status checkArguments(const Signature &signature,
                      std::span<const Argument> arguments);

/// What cuTensorMapEncodeTiled takes, with a stride for every dimension.
struct TensorMapShape {
  /// From the buffer's address.
  int64_t baseOffsetBytes = 0;
  std::vector<uint64_t> extents, strideBytes;
  std::vector<uint32_t> box;
};

/// Fails, naming the rule, on a stride or a buffer that a map cannot have.
Status shapeTensorMap(const TensorMapRecipe &recipe,
                      std::span<const Argument> arguments,
                      TensorMapShape &shape);

} // namespace tf::runtime

#endif // TF_RUNTIME_SIGNATURE_H
