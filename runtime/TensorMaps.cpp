//===- TensorMaps.cpp - Building a kernel's tensor maps -------------------===//

#include "Driver.h"

#include "tf/Target/TmaRules.h"

#include <bit>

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
  if (reachBytes / tma::kChunkBytes >= INT32_MAX)
    return {"a tensor map reaches 32 GiB, but its buffer and one tile span " +
            to_string(reachBytes) + " B"};
  shape.extents.push_back(reachBytes / tma::kChunkBytes + 1);
  shape.strideBytes.push_back(tma::kChunkBytes);
  shape.box.push_back(1);
  return {};
}

Status driver::encode(const TensorMapRecipe &recipe,
                      std::span<const Argument> arguments, TensorMap &map) {
  TensorMapShape shape;
  if (Status status = shapeTensorMap(recipe, arguments, shape); status.failed())
    return status;
  std::vector<uint32_t> steps(shape.box.size(), 1);
  int swizzleMode =
      std::bit_width(uint64_t(recipe.swizzleBytes) / (2 * tma::kChunkBytes));
  return kTensorMapEncodeTiled(
      &map, kTensorMapUnsignedTypes[std::countr_zero(shape.strideBytes[0])],
      shape.box.size(),
      arguments[recipe.bufferArgument].value + shape.baseOffsetBytes,
      shape.extents.data(), shape.strideBytes.data() + 1, shape.box.data(),
      steps.data(), /*interleave=*/0, swizzleMode, kTensorMapPromotesToLines,
      /*outOfBoundsFill=*/0);
}
