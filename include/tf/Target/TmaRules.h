//===- TmaRules.h - The limits of bulk copies and tensor maps -------------===//
//
// They are the same on every target that has TMA. Sources: cuda.h 13.0 on
// cuTensorMapEncodeTiled, PTX ISA 9.1 section 5.5, and the CUDA C++ Programming
// Guide 13.0 section 10.29.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TARGET_TMARULES_H
#define TF_TARGET_TMARULES_H

#include <cstdint>

namespace tf::tma {

/// Divides a bulk copy's size and addresses, and a tensor map's base, strides,
/// box rows and box starts. Swizzles move pieces of this size.
inline constexpr int kChunkBytes = 16;
/// Divides a box's address in shared memory.
inline constexpr int kBoxAlignBytes = 128;
inline constexpr int kLargestBoxExtent = 256;
inline constexpr int kLargestRank = 5;
inline constexpr int64_t kStrideLimitBytes = int64_t{1} << 40;
inline constexpr int kMapBytes = 128, kMapAlignBytes = 64;
inline constexpr int kMbarrierBytes = 8;
/// The swizzles Sw<B,4,3> on bytes, for B up to this, span 16 << B bytes. wgmma
/// has the same ones.
inline constexpr int kWidestSwizzleMode = 3;
/// A map's last dimension steps through the buffer with a 32-bit coordinate.
inline constexpr int64_t kReachLimitBytes = int64_t{INT32_MAX} * kChunkBytes;
/// From this architecture on, a load names its destination as .shared::cta,
/// which needs PTX 8.6. On sm_120, .shared::cluster compiles to a call.
inline constexpr int kFirstArchitectureWithBlockLoads = 100;

/// NVIDIA's erratum, in the release notes of driver 595.71.05: on Blackwell, a
/// map whose dimensions overlap, as ours always do, can fault if less than this
/// much memory lies behind it, unless its bit 85 is cleared.
inline constexpr int64_t kErratumBufferBytes = int64_t{128} * 1024;
inline constexpr int kErratumByte = 85 / 8;
inline constexpr uint8_t kErratumBit = 1 << 85 % 8;
/// The major compute capabilities of Blackwell.
inline constexpr int kErratumFirstMajor = 10, kErratumLastMajor = 12;

/// The L2 promotion of our maps, as CUtensorMapL2promotion numbers it.
inline constexpr int kPromoteToLines = 2;

/// The CUtensorMapDataType of unsigned integers of 1, 2, 4 or 8 B.
constexpr int dataTypeOf(int64_t elementBytes) {
  return elementBytes == 8 ? 4 : int(elementBytes / 2);
}

/// The CUtensorMapSwizzle that spans 0, 32, 64 or 128 B.
constexpr int swizzleModeOf(int64_t swizzleBytes) {
  return swizzleBytes == 128 ? 3 : int(swizzleBytes / 32);
}

} // namespace tf::tma

#endif // TF_TARGET_TMARULES_H
