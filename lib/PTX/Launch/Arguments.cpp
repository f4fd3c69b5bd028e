//===- Arguments.cpp - Gives typed arguments to a kernel's parameters -----===//

#include "Arguments.h"

#include "tf/Support/Error.h"

using namespace tf;
using namespace tf::ptx;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace {

constexpr int kPointerBytes = 8;
constexpr Type kAnyInteger{Type::Unsigned, 64};
/// A number below this, given for a pointer, is taken to be out of order.
constexpr uint64_t kLowestAddress = uint64_t{1} << 32;

std::string nameOf(Signature signature, size_t index) {
  return index < signature.size() ? signature[index].name
                                  : "argument " + std::to_string(index);
}

Error listingParameters(Error error, const Function &kernel,
                        Signature signature) {
  return makeError("{0}; the parameters of '{1}' are:{2}",
                   llvm::toString(std::move(error)), kernel.name,
                   listParameters(kernel, signature));
}

/// By its name in the source or in the PTX, or by its position.
Expected<size_t> findParameter(const Function &kernel, Signature signature,
                               StringRef name) {
  for (auto [index, parameter] : llvm::enumerate(kernel.parameters))
    if (name == parameter.name || name == std::to_string(index) ||
        (index < signature.size() && name == signature[index].name))
      return index;
  return makeError("no parameter is named '{0}'{1}", name,
                   signature.empty() ? ""
                                     : " (Triton compiles constexprs, and "
                                       "integers equal to 1, into the kernel)");
}

Expected<MatchedArguments>
match(const Function &kernel, Signature signature,
      llvm::MutableArrayRef<ArgumentText> arguments) {
  MatchedArguments matched(kernel.parameters.size());
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    Expected<size_t> index =
        argument.name.empty() ? position
                              : findParameter(kernel, signature, argument.name);
    if (!index)
      return index.takeError();
    if (*index >= matched.size())
      return makeError("{0} arguments are too many", arguments.size());
    if (std::exchange(matched[*index], &argument))
      return makeError("{0} is given twice", nameOf(signature, *index));
  }
  size_t required = signature.empty() ? matched.size() : signature.size();
  for (size_t index = 0; index < required; ++index)
    if (!matched[index])
      return makeError("{0} is missing", nameOf(signature, index));
  // A number here is one too many, and the others are out of place.
  for (const ArgumentText *scratch : llvm::drop_begin(matched, required))
    if (scratch && scratch->kind == ArgumentText::Number &&
        !isNull(scratch->text) && scratch->text != "0" &&
        llvm::expectedToOptional(encodeNumber(scratch->text, kAnyInteger))
                .value_or(0) < kLowestAddress)
      return makeError("{0} is given where the kernel takes a scratch pointer",
                       scratch->text);
  for (auto [parameter, argument] : llvm::zip(signature, matched)) {
    if (argument->kind == ArgumentText::Pointer && !parameter.isPointer)
      return makeError("{0} is not a pointer", parameter.name);
    if (parameter.divisor > 1 && argument->kind != ArgumentText::Unknown &&
        !isMultipleOf(*argument, parameter.divisor))
      return makeError("{0}={1} is not a multiple of {2}, as this variant was "
                       "compiled to assume",
                       parameter.name, argument->text, parameter.divisor);
  }
  return matched;
}

/// Writes one argument into its parameter.
class Binder {
public:
  Binder(LaunchState &launch, size_t index, std::string name)
      : launch(launch), index(index), name(std::move(name)),
        parameter(launch.program.kernel->parameters[index]) {}

  Error bind(ArgumentText &value) {
    if (value.kind == ArgumentText::Unknown)
      return Error::success();
    if (value.kind == ArgumentText::Number)
      return bindScalar(value);
    if (value.kind == ArgumentText::Pointer &&
        (parameter.sizeBytes != kPointerBytes || parameter.type.isFloat()))
      return makeError(
          "a pointer is given where the kernel takes {0} B of .{1}",
          parameter.sizeBytes, parameter.typeName);
    return bindField(value);
  }

private:
  Error bindScalar(ArgumentText &value) {
    if (parameter.sizeBytes > kPointerBytes ||
        !std::has_single_bit<uint64_t>(parameter.sizeBytes))
      return makeError("a struct of {0} B is written as {{ptr,i32:5}, or as ? "
                       "if it is unknown",
                       parameter.sizeBytes);
    if (!value.type)
      value.type = parameter.isArray
                       ? Type{Type::Bits, uint8_t(8 * parameter.sizeBytes)}
                       : parameter.type;
    if (value.type->bytes() != parameter.sizeBytes)
      return makeError("{0} B are given where the kernel takes {1}",
                       value.type->bytes(), parameter.sizeBytes);
    uint64_t address =
        llvm::expectedToOptional(encodeNumber(value.text, kAnyInteger))
            .value_or(0);
    if (parameter.isPointer && address && address < kLowestAddress)
      return makeError("{0} is given where the kernel takes a pointer",
                       value.text);
    return bindField(value);
  }

  static Type typeOf(const ArgumentText &number) {
    if (!number.type && isNull(number.text))
      return {Type::Unsigned, 8 * kPointerBytes};
    if (!number.type && isBoolean(number.text))
      return {Type::Unsigned, 8};
    return number.type.value_or(
        Type{isRealNumber(number.text) ? Type::F32 : Type::Unsigned, 32});
  }

  static int alignmentOf(const ArgumentText &value) {
    if (value.kind != ArgumentText::Struct)
      return value.kind == ArgumentText::Pointer  ? kPointerBytes
             : value.kind == ArgumentText::Number ? typeOf(value).bytes()
                                                  : 1;
    int widest = 1;
    for (const ArgumentText &field : value.fields)
      widest = std::max(widest, alignmentOf(field));
    return widest;
  }

  /// Fields are laid out as in C, unless they name their offset.
  Error bindStruct(ArgumentText &value) {
    uint64_t start = position;
    for (ArgumentText &field : value.fields) {
      uint32_t offset = 0;
      if (!field.name.empty() && field.name.getAsInteger(10, offset))
        return makeError(
            "PTX has no field names; give '{0}' as an offset in bytes",
            field.name);
      position = field.name.empty()
                     ? llvm::alignTo(position, alignmentOf(field))
                     : start + offset;
      if (Error error = bindField(field))
        return error;
    }
    position = llvm::alignTo(position, alignmentOf(value));
    return Error::success();
  }

  Error bindField(ArgumentText &value) {
    switch (value.kind) {
    case ArgumentText::Unknown:
      return makeError("a field that is unknown needs its type, as in i32:?");
    case ArgumentText::Struct:
      return bindStruct(value);
    case ArgumentText::Raw:
      return write(value.bytes);
    case ArgumentText::Pointer: {
      std::string field = parameter.sizeBytes > kPointerBytes
                              ? " at byte " + std::to_string(position)
                              : "";
      return write(bytesOf(launch.addBuffer(value.bytes, 0, name + field) +
                           value.pointerOffsetBytes));
    }
    case ArgumentText::Number:
      break;
    }
    if (value.text == "?") {
      position += typeOf(value).bytes();
      return Error::success();
    }
    Expected<uint64_t> bits = encodeNumber(value.text, typeOf(value));
    return bits ? write(bytesOf(*bits).take_front(typeOf(value).bytes()))
                : bits.takeError();
  }

  Error write(llvm::ArrayRef<uint8_t> bytes) {
    if (position + bytes.size() > uint64_t(parameter.sizeBytes))
      return makeError("its fields reach byte {0} of {1}",
                       position + bytes.size(), parameter.sizeBytes);
    launch.setParameter(index, position, bytes);
    position += bytes.size();
    return Error::success();
  }

  LaunchState &launch;
  size_t index;
  std::string name;
  const Variable &parameter;
  uint64_t position = 0;
};

} // namespace

std::string ptx::listParameters(const Function &kernel, Signature signature) {
  std::vector<std::string> names;
  for (const SourceParameter &parameter : signature)
    names.push_back(
        parameter.name +
        (parameter.divisor > 1
             ? ", a multiple of " + std::to_string(parameter.divisor)
             : ""));
  if (!signature.empty())
    names.resize(kernel.parameters.size(), "(scratch; may be left out)");
  return listParameters(kernel, llvm::ArrayRef(names));
}

bool ptx::isMultipleOf(const ArgumentText &argument, int64_t divisor) {
  if (argument.kind == ArgumentText::Pointer)
    return argument.pointerOffsetBytes % divisor == 0;
  std::optional<uint64_t> value =
      llvm::expectedToOptional(encodeNumber(argument.text, kAnyInteger));
  return value && int64_t(*value) % divisor == 0;
}

bool ptx::hasContents(llvm::ArrayRef<ArgumentText> arguments) {
  return llvm::any_of(arguments, [](const ArgumentText &argument) {
    return (argument.kind == ArgumentText::Pointer &&
            !argument.bytes.empty()) ||
           hasContents(argument.fields);
  });
}

Expected<MatchedArguments>
ptx::matchArguments(const Function &kernel, Signature signature,
                    llvm::MutableArrayRef<ArgumentText> arguments) {
  Expected<MatchedArguments> matched = match(kernel, signature, arguments);
  if (!matched)
    return listingParameters(matched.takeError(), kernel, signature);
  return matched;
}

Expected<MatchedArguments>
ptx::matchBySignature(Signature signature,
                      llvm::MutableArrayRef<ArgumentText> arguments) {
  constexpr size_t kMostScratchPointers = 2;
  return match({.parameters = std::vector<Variable>(signature.size() +
                                                    kMostScratchPointers)},
               signature, arguments);
}

Error ptx::bindArguments(LaunchState &launch, Signature signature,
                         const MatchedArguments &arguments) {
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    ArgumentText scratch{ArgumentText::Pointer};
    std::string name = nameOf(signature, index);
    if (Error error =
            Binder(launch, index, name).bind(argument ? *argument : scratch))
      return listingParameters(
          makeError("{0}: {1}", name, llvm::toString(std::move(error))),
          *launch.program.kernel, signature);
  }
  return Error::success();
}
