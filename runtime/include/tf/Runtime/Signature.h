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

struct Signature {
  std::string kernel;
  std::array<uint32_t, 3> grid{1, 1, 1};
  std::array<uint32_t, 3> block{1, 1, 1};
  /// Dynamic shared memory.
  int64_t sharedBytes = 0;
  std::vector<Parameter> parameters;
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

} // namespace tf::runtime

#endif // TF_RUNTIME_SIGNATURE_H
