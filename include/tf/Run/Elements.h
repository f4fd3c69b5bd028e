//===- Elements.h - The elements of buffers, on the host ------------------===//
//
// An element is its bits, zero-extended. Two 4-bit elements share a byte, the
// first in the low half.
//
//===----------------------------------------------------------------------===//

#ifndef TF_RUN_ELEMENTS_H
#define TF_RUN_ELEMENTS_H

#include "tf/Dialect/ConversionRule.h"

#include "mlir/IR/Types.h"

#include <cstring>
#include <vector>

namespace tf {

/// Calls `visit` with a zero of the unsigned type that has `bits`, from 8 up.
template <typename Visit>
auto withUnsigned(int bits, Visit visit) {
  return bits == 8    ? visit(uint8_t{})
         : bits == 16 ? visit(uint16_t{})
         : bits == 32 ? visit(uint32_t{})
                      : visit(uint64_t{});
}

inline uint64_t readElement(const uint8_t *bytes, int bits, int64_t index) {
  if (bits == 4)
    return bytes[index / 2] >> index % 2 * 4 & 0xf;
  return withUnsigned(bits, [&](auto word) -> uint64_t {
    std::memcpy(&word, bytes + index * sizeof(word), sizeof(word));
    return word;
  });
}

inline void writeElement(uint8_t *bytes, int bits, int64_t index,
                         uint64_t element) {
  if (bits == 4) {
    int shift = index % 2 * 4;
    uint8_t &byte = bytes[index / 2];
    byte = (byte & ~(0xf << shift)) | (element & 0xf) << shift;
    return;
  }
  withUnsigned(bits, [&](auto word) {
    word = element;
    std::memcpy(bytes + index * sizeof(word), &word, sizeof(word));
  });
}

/// Converts as a copy must; docs/reference/kernels.md has the rules. It rests
/// on APFloat, and shares nothing with the lowering or the PTX executor.
uint64_t convertElement(uint64_t element, mlir::Type from, mlir::Type to,
                        ConversionRule rule = ConversionRule::Saturating);

bool isNaN(uint64_t element, mlir::Type type);

/// The value and its bits: "1.5 (0x3fc0)".
std::string describeElement(uint64_t element, mlir::Type type);

enum class Data : uint8_t {
  /// Floats between 1/16 and 1 in magnitude, so that sums and products stay
  /// finite. Integers are any.
  Tame,
  /// NaNs, infinities, subnormals, ties and values of every size too.
  Wild
};

/// `bytes` holds whole elements.
void fillRandom(llvm::MutableArrayRef<uint8_t> bytes, mlir::Type type,
                Data data, uint64_t seed);

} // namespace tf

#endif // TF_RUN_ELEMENTS_H
