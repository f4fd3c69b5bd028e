//===- Module.cpp - Types, constants and kernels of a module --------------===//

#include "tf/PTX/Module.h"

#include "tf/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Demangle/Demangle.h"

#include <bit>

using namespace tf;
using namespace tf::ptx;
using llvm::StringRef;

std::optional<Type> Type::parse(StringRef name) {
  bool isPair = name.consume_back("x2");
  auto type = llvm::StringSwitch<Type>(name)
                  .Case("pred", {Predicate, 1})
                  .Case("f64", {F64, 64})
                  .Case("f32", {F32, 32})
                  .Case("tf32", {TF32, 32})
                  .Case("f16", {F16, 16})
                  .Case("bf16", {BF16, 16})
                  .Case("e4m3", {E4M3, 8})
                  .Case("e5m2", {E5M2, 8})
                  .Case("e2m1", {E2M1, 4})
                  .Default({});
  if (!type.bits) {
    size_t kind =
        name.empty() ? StringRef::npos : StringRef("bus").find(name[0]);
    if (kind == StringRef::npos ||
        name.drop_front().getAsInteger(10, type.bits) || type.bits < 8 ||
        !std::has_single_bit(type.bits))
      return std::nullopt;
    type.kind = Class(kind);
  }
  if (isPair && type.bits > 32)
    return std::nullopt;
  type.isPair = isPair;
  type.bits *= isPair ? 2 : 1;
  return type;
}

uint64_t Operand::bitsAs(Type type) const {
  bool asWritten = kind == Integer
                       ? type.kind != Type::F32 && type.kind != Type::F64
                   : kind == Single ? type.kind != Type::F64
                                    : type.bits != 32;
  if (asWritten)
    return type.kind == Type::Predicate ? value != 0 : value;
  double real = kind == Integer  ? double(int64_t(value))
                : kind == Single ? std::bit_cast<float>(uint32_t(value))
                                 : std::bit_cast<double>(value);
  return type.bits == 64 ? std::bit_cast<uint64_t>(real)
                         : std::bit_cast<uint32_t>(float(real));
}

/// Whether `wanted` is the C++ name, with or without what surrounds its core.
static bool hasSourceName(const Function &kernel, StringRef wanted) {
  auto withoutSpaces = [](StringRef text) {
    std::string compact = text.str();
    llvm::erase(compact, ' ');
    return compact;
  };
  std::string demangled = llvm::demangle(kernel.name);
  StringRef source = demangled;
  source.consume_front("void ");
  std::string name = withoutSpaces(source), core = withoutSpaces(wanted);
  for (StringRef rest = name; !rest.empty(); rest = rest.split("::").second) {
    StringRef after = rest;
    if (after.consume_front(core) &&
        (after.empty() || after[0] == '<' || after[0] == '('))
      return true;
    if (rest.find('<') < rest.find("::"))
      break;
  }
  return false;
}

llvm::Expected<const Function &> Module::findKernel(StringRef wanted) const {
  wanted = wanted.trim();
  std::vector<const Function *> kernels, matches;
  for (const Function &function : functions) {
    if (!function.isKernel)
      continue;
    if (function.name == wanted)
      return function;
    kernels.push_back(&function);
  }
  for (const Function *kernel : kernels)
    if (wanted.empty() || hasSourceName(*kernel, wanted))
      matches.push_back(kernel);
  if (matches.size() == 1)
    return *matches.front();
  if (kernels.empty())
    return makeError("{0} has no kernel", name);

  std::string list;
  for (const Function *kernel : matches.empty() ? kernels : matches) {
    list += "\n  " + kernel->name.str();
    if (std::string source = llvm::demangle(kernel->name);
        source != kernel->name)
      list += "  (" + source.substr(0, 160) + ")";
  }
  if (matches.empty())
    return makeError("{0} has no kernel '{1}'; its kernels are:{2}", name,
                     wanted, list);
  return makeError("{0} has several kernels; name one of these:{1}", name,
                   list);
}
