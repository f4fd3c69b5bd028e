//===- ScalarTypes.h - Views of a tensor as another element type ----------===//

#ifndef TF_LIB_TENSORCOPY_SCALARTYPES_H
#define TF_LIB_TENSORCOPY_SCALARTYPES_H

#include "tf/TensorCopy/TensorCopy.h"

namespace tf {

inline constexpr int64_t kWidestElementBytes = 8;

/// As tf-explain spells it. Empty for a type that a kernel cannot convert.
std::string nameOf(ScalarType type);

ScalarType unsignedType(int64_t bytes);
/// The type of a complex number's two parts. Any other type is its own.
ScalarType partTypeOf(ScalarType type);

/// Views the memory as `part`, with a further axis if an element holds several.
void splitElements(DeviceTensor &tensor, ScalarType part);

enum class Part : uint8_t { Real, Imaginary };
/// One part of each number of a complex tensor.
DeviceTensor partOf(const DeviceTensor &tensor, Part part);

} // namespace tf

#endif // TF_LIB_TENSORCOPY_SCALARTYPES_H
