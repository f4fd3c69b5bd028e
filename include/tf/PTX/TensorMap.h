//===- TensorMap.h - A tiled tensor map, in plain form --------------------===//
//
// The driver's encoding of a tensor map is opaque. On the CPU, a kernel's
// 128-byte parameter holds this structure instead.
//
//===----------------------------------------------------------------------===//

#ifndef TF_PTX_TENSORMAP_H
#define TF_PTX_TENSORMAP_H

#include "llvm/Support/Error.h"

#include <array>
#include <cstdint>

namespace tf::ptx {

/// The arguments of cuTensorMapEncodeTiled, without interleave. Dimension 0 is
/// the innermost.
struct TensorMap {
  static constexpr int kMaxRank = 5;

  /// Execution fills it in from the buffer.
  uint64_t address = 0;
  /// In elements.
  std::array<uint64_t, kMaxRank> extents{};
  /// Of dimensions 1 and up; dimension 0 is dense.
  std::array<uint64_t, kMaxRank - 1> strideBytes{};
  std::array<uint32_t, kMaxRank> box{};
  std::array<uint8_t, kMaxRank> elementStrides{1, 1, 1, 1, 1};
  uint8_t rank = 0;
  uint8_t elementBytes = 0;
  /// 0, 32, 64 or 128.
  uint8_t swizzleBytes = 0;
  /// Nonzero where loads out of bounds give a NaN instead of zero.
  uint8_t fillsWithNaN = 0;
  std::array<uint8_t, 19> reserved{};

  /// Fails, naming the rule, where the driver would refuse the map.
  llvm::Error verify() const;
};
static_assert(sizeof(TensorMap) == 128);

} // namespace tf::ptx

#endif // TF_PTX_TENSORMAP_H
