//===- Signature.cpp - What a kernel asks of its launch -------------------===//

#include "tf/Runtime/Signature.h"

using namespace tf::runtime;
using std::to_string;

namespace {

Status checkArgument(const Parameter &parameter, const Argument &argument) {
  if (parameter.isBuffer && argument.bufferBytes < parameter.bytes)
    return {"holds " + to_string(argument.bufferBytes) +
            " B, but the kernel needs " + to_string(parameter.bytes) + " B"};
  if (parameter.divisor <= 1 || argument.value % parameter.divisor == 0)
    return {};
  if (parameter.isBuffer)
    return {"is aligned to " + to_string(argument.value & -argument.value) +
            " B, but the kernel was promised " + to_string(parameter.divisor) +
            " B"};
  return {"is " + to_string(argument.value) +
          ", but the kernel was promised a multiple of " +
          to_string(parameter.divisor)};
}

} // namespace

Status tf::runtime::checkArguments(const Signature &signature,
                                   std::span<const Argument> arguments) {
  if (arguments.size() != signature.parameters.size())
    return {"the kernel takes " + to_string(signature.parameters.size()) +
            " arguments, but got " + to_string(arguments.size())};
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter &parameter = signature.parameters[i];
    if (Status status = checkArgument(parameter, arguments[i]); status.failed())
      return {"argument '" + parameter.name + "' " + status.error};
  }
  return {};
}
