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

} // namespace tf::tma

#endif // TF_TARGET_TMARULES_H
