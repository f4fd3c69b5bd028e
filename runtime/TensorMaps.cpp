//===- TensorMaps.cpp - Building a kernel's tensor maps -------------------===//

#include "Driver.h"

#include "tf/Target/TmaRules.h"

using namespace tf;
using namespace tf::runtime;
using std::to_string;

Status runtime::shapeTensorMap(const TensorMapRecipe &recipe,
                               std::span<const Argument> arguments,
                               TensorMapShape &shape) {
  shape = {};
  for (const TensorMapRecipe::Dimension &dimension : recipe.dimensions) {
    int64_t times = dimension.strideArgument < 0
                        ? 1
                        : arguments[dimension.strideArgument].value;
    int64_t bits = 0;
    if (__builtin_mul_overflow(dimension.strideBits, times, &bits) ||
        bits < 0 || bits / 8 >= tma::kStrideLimitBytes ||
        (!shape.box.empty() && bits % 8 + bits / 8 % tma::kChunkBytes))
      return {"a tensor map's strides are multiples of 16 B, from 0 to 2^40, "
              "but one is " +
              to_string(times) + " times " + to_string(dimension.strideBits) +
              " bits"};
    shape.extents.push_back(dimension.extent);
    shape.strideBytes.push_back(bits / 8);
    shape.box.push_back(dimension.box);
    if (dimension.liesBeforeBuffer)
      shape.baseOffsetBytes -= dimension.extent * (bits / 8);
  }
  int64_t reachBytes =
      arguments[recipe.bufferArgument].bufferBytes - shape.baseOffsetBytes;
  if (reachBytes >= tma::kReachLimitBytes)
    return {"a tensor map reaches 32 GiB, but its buffer and one tile span " +
            to_string(reachBytes) + " B"};
  shape.extents.push_back(reachBytes / tma::kChunkBytes + 1);
  shape.strideBytes.push_back(tma::kChunkBytes);
  shape.box.push_back(1);
  return {};
}

/// The workaround rests on Blackwell's own encoding, so no other GPU gets it.
static Status avoidErratum(driver::TensorMap &map) {
  int device = 0, major = 0;
  RETURN_IF_FAILED(driver::kContextGetDevice(&device));
  RETURN_IF_FAILED(driver::kDeviceGetAttribute(
      &major, driver::kAttributeCapabilityMajor, device));
  if (major >= tma::kErratumFirstMajor && major <= tma::kErratumLastMajor)
    map.opaque[tma::kErratumByte] &= ~tma::kErratumBit;
  return {};
}

Status driver::encode(const TensorMapRecipe &recipe,
                      std::span<const Argument> arguments, TensorMap &map) {
  TensorMapShape shape;
  RETURN_IF_FAILED(shapeTensorMap(recipe, arguments, shape));
  const Argument &buffer = arguments[recipe.bufferArgument];
  std::vector<uint32_t> steps(shape.box.size(), 1);
  RETURN_IF_FAILED(kTensorMapEncodeTiled(
      &map, tma::dataTypeOf(shape.strideBytes[0]), shape.box.size(),
      buffer.value + shape.baseOffsetBytes, shape.extents.data(),
      shape.strideBytes.data() + 1, shape.box.data(), steps.data(),
      /*interleave=*/0, tma::swizzleModeOf(recipe.swizzleBytes),
      tma::kPromoteToLines, /*outOfBoundsFill=*/0));
  // A base that lies before the buffer may have no memory behind it at all.
  if (buffer.bufferBytes < tma::kErratumBufferBytes || shape.baseOffsetBytes)
    return avoidErratum(map);
  return {};
}
