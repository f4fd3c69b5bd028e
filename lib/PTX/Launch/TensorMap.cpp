//===- TensorMap.cpp - The driver's rules for a tiled tensor map ----------===//

#include "tf/PTX/TensorMap.h"

#include "tf/Support/Error.h"
#include "tf/Target/TmaRules.h"
#include "llvm/ADT/STLExtras.h"

using namespace tf;
using namespace tf::ptx;

constexpr int kLargestElementStride = 8;
constexpr uint64_t kLargestExtent = uint64_t{1} << 32;

static llvm::Error verifyDimension(const TensorMap &map, int axis) {
  if (!map.extents[axis] || map.extents[axis] > kLargestExtent)
    return makeError("a tensor map's extents are 1 to 2^32, but that of "
                     "dimension {0} is {1}",
                     axis, map.extents[axis]);
  if (!map.box[axis] || map.box[axis] > tma::kLargestBoxExtent)
    return makeError("a tensor map's box extents are 1 to {0}, but that of "
                     "dimension {1} is {2}",
                     tma::kLargestBoxExtent, axis, map.box[axis]);
  if (int step = map.elementStrides[axis];
      !step || step > kLargestElementStride)
    return makeError("a tensor map's element strides are 1 to {0}, but that of "
                     "dimension {1} is {2}",
                     kLargestElementStride, axis, step);
  if (uint64_t stride = axis ? map.strideBytes[axis - 1] : 0;
      stride % tma::kChunkBytes || stride >= uint64_t{tma::kStrideLimitBytes})
    return makeError(
        "a tensor map's strides are multiples of {0} B below 2^40, but that of "
        "dimension {1} is {2} B",
        tma::kChunkBytes, axis, stride);
  return llvm::Error::success();
}

llvm::Error TensorMap::verify() const {
  if (!rank || rank > kMaxRank)
    return makeError("a tensor map's rank is 1 to {0}, not {1}", kMaxRank,
                     int(rank));
  if (!llvm::is_contained({1, 2, 4, 8}, elementBytes))
    return makeError("a tensor map's elements have 1, 2, 4 or 8 B, not {0}",
                     int(elementBytes));
  if (!llvm::is_contained({0, 32, 64, 128}, swizzleBytes))
    return makeError("a tensor map's swizzle spans 32, 64 or 128 B, not {0}",
                     int(swizzleBytes));
  if (fillsWithNaN && elementBytes == 1)
    return makeError("a tensor map of bytes cannot fill with NaN");
  if (address % tma::kChunkBytes)
    return makeError("a tensor map's base is a multiple of {0} B, but this one "
                     "is {1} B past one",
                     tma::kChunkBytes, address % tma::kChunkBytes);
  for (int axis = 0; axis < rank; ++axis)
    if (llvm::Error error = verifyDimension(*this, axis))
      return error;
  int rowBytes = box[0] * elementBytes;
  if (rowBytes % tma::kChunkBytes)
    return makeError("a box's inner extent is a multiple of {0} B, not {1} B",
                     tma::kChunkBytes, rowBytes);
  if (swizzleBytes && rowBytes > swizzleBytes)
    return makeError(
        "a box's inner extent of {0} B passes its swizzle's span of {1} B",
        rowBytes, int(swizzleBytes));
  return llvm::Error::success();
}
