//===- ScalarTypes.cpp - Views of a tensor as another element type --------===//

#include "ScalarTypes.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tf;

std::string tf::nameOf(ScalarType type) {
  if (type.lanes != 1 || type.bytes() > kWidestElementBytes)
    return "";
  switch (type.code) {
  case ScalarType::Int:
    return "i" + utostr(type.bits);
  case ScalarType::UInt:
    return "u" + utostr(type.bits);
  case ScalarType::Bool:
    return type.bytes() == 1 ? "bool" : "";
  case ScalarType::Float:
    return "f" + utostr(type.bits);
  case ScalarType::BFloat:
    return "bf" + utostr(type.bits);
  case ScalarType::Float8E4M3:
    return "f8e4m3";
  case ScalarType::Float8E5M2:
    return "f8e5m2";
  default:
    return "";
  }
}

ScalarType tf::unsignedType(int64_t bytes) {
  return {ScalarType::UInt, uint8_t(8 * bytes)};
}

ScalarType tf::partTypeOf(ScalarType type) {
  if (type.code != ScalarType::Complex)
    return type;
  return {ScalarType::Float, uint8_t(type.bits / 2), type.lanes};
}

void tf::splitElements(DeviceTensor &tensor, ScalarType part) {
  if (int64_t parts = tensor.type.bytes() / part.bytes(); parts > 1) {
    for (DeviceTensor::Axis &axis : tensor.axes)
      axis.stride *= parts;
    tensor.axes.push_back({parts, 1});
  }
  tensor.type = part;
}

DeviceTensor tf::partOf(const DeviceTensor &tensor, Part part) {
  DeviceTensor parts = tensor;
  splitElements(parts, partTypeOf(tensor.type));
  parts.axes.pop_back();
  if (part == Part::Imaginary)
    parts.address += parts.type.bytes();
  return parts;
}
