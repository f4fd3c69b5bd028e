//===- DecodeNames.cpp - Resolves operands to registers and addresses -----===//

#include "Decoder.h"

using namespace tf;
using namespace tf::ptx;
using llvm::StringRef;

/// Shared variables start here, so that address 0 is never valid. It is a
/// multiple of every swizzle's period.
constexpr int64_t kFirstSharedAddress = 1024;
constexpr int64_t kDynamicAlignBytes = 16;

Decoder::Symbol Decoder::lookUp(StringRef name) const {
  const Function &function = *frame->function;
  size_t firstDigit = name.rtrim("0123456789").size();
  for (int scope = instruction->scope; scope >= 0;
       scope = function.scopes[scope].parent) {
    const auto &variables = function.scopes[scope].variables;
    for (size_t split = firstDigit; split <= name.size(); ++split) {
      auto found = variables.find(name.take_front(split));
      if (found == variables.end())
        continue;
      int64_t index = 0, count = found->second.rangeCount;
      if (count ? !name.substr(split).getAsInteger(10, index) && index < count
                : split == name.size())
        return {&found->second, index};
    }
  }
  for (const auto *list : {&function.parameters, &function.results})
    for (const Variable &variable : *list)
      if (variable.name == name)
        return {&variable};
  auto found = program.module->variables.find(name);
  return {found == program.module->variables.end() ? nullptr : &found->second};
}

/// Only the kernel's own parameters were placed in memory.
bool Decoder::isCallParameter(const Variable &variable) const {
  return variable.space == Space::Param && !placed.contains(&variable);
}

Reg Decoder::registerOf(Frame &owner, Symbol symbol) {
  auto [entry, isNew] = owner.registers.try_emplace(
      {symbol.variable, symbol.index}, program.registerCount);
  if (isNew)
    program.registerCount +=
        symbol.variable->space == Space::Param
            ? std::clamp<int64_t>(symbol.variable->sizeBytes, 1, kMaxSpaceBytes)
            : 1;
  return entry->second;
}

/// A multiple of every swizzle's period, so that it changes no figure.
constexpr int64_t kSharedGapBytes = 1024;

int64_t Decoder::place(const Variable &variable) {
  // Each inlined copy of a function has locals of its own.
  Space space = variable.space;
  if (auto found = placed.find(&variable);
      found != placed.end() && space != Space::Local)
    return found->second;

  int64_t &end = program.spaceBytes[size_t(space)];
  if (space == Space::Shared)
    end = end ? end + (isChecked ? kSharedGapBytes : 0) : kFirstSharedAddress;
  int64_t address =
      llvm::alignTo(end, std::max(variable.alignBytes,
                                  variable.sizeBytes ? 1 : kDynamicAlignBytes));
  end = address + variable.sizeBytes;
  if (end >
      (space == Space::Global ? int64_t(regionBase(1) / 4) : kMaxSpaceBytes))
    fail("'" + variable.name + "' does not fit in its state space");
  program.variables[size_t(space)].push_back({&variable, address});
  return placed[&variable] = address;
}

Reg Decoder::addressOf(const Variable &variable) {
  if (variable.space == Space::Shared) {
    auto [entry, isNew] =
        sharedAddresses.try_emplace(&variable, program.registerCount);
    return isNew ? temporary() : entry->second;
  }
  auto [entry, isNew] = frame->registers.try_emplace({&variable, -1});
  if (isNew)
    entry->second = constant(place(variable) + (variable.space == Space::Global
                                                    ? regionBase(Space::Global)
                                                    : 0));
  return entry->second;
}

std::pair<Reg, Reg> Decoder::dynamicStack() {
  static const Variable memory{.name = "the memory for alloca",
                               .space = Space::Local,
                               .alignBytes = 256,
                               .sizeBytes = 4096};
  if (!stack)
    stack = {constant(place(memory)), temporary()};
  return *stack;
}

/// As ptxas does: in the order of the text, and then all dynamic ones together.
void Decoder::placeSharedVariables() {
  auto variables = llvm::to_vector(llvm::make_first_range(sharedAddresses));
  auto order = [](const Variable *variable) {
    bool isDynamic = !variable->sizeBytes;
    return std::tuple(isDynamic, isDynamic ? -variable->alignBytes : 0,
                      variable->name.data());
  };
  llvm::sort(variables, [&](auto *a, auto *b) { return order(a) < order(b); });
  std::optional<int64_t> dynamic;
  for (const Variable *variable : variables) {
    int64_t address = dynamic ? *dynamic : place(*variable);
    if (!variable->sizeBytes)
      dynamic = address;
    program.constants.emplace_back(sharedAddresses[variable], address);
    program.sharedAddresses.push_back(program.constants.back());
  }
}

Reg Decoder::constant(uint64_t value) {
  auto [entry, isNew] = constants.try_emplace(value, program.registerCount);
  if (isNew)
    program.constants.emplace_back(temporary(), value);
  return entry->second;
}

Reg Decoder::readName(StringRef name) {
  if (Symbol symbol = lookUp(name); symbol.variable) {
    if (symbol.variable->space == Space::Register)
      return registerOf(*frame, symbol);
    if (!isCallParameter(*symbol.variable))
      return addressOf(*symbol.variable);
  } else if (const SpecialRegister *special = findSpecialRegister(name)) {
    auto [entry, isNew] = specials.try_emplace(special, program.registerCount);
    if (isNew)
      program.specials.emplace_back(temporary(), special);
    return entry->second;
  } else if (name.starts_with("%")) {
    fail("'" + name + "' is not declared");
  }
  // The address of a function, or of a call's parameter.
  return emit(Op::Opaque, temporary()).results[0];
}

Reg Decoder::source(const Operand &operand, Type type) {
  if (operand.kind == Operand::Vector && operand.elements.size() == 1)
    return source(operand.elements[0], type);
  if (operand.kind >= Operand::Address)
    reject();
  if (operand.kind != Operand::Name)
    return constant(operand.bitsAs(type));
  Reg named = readName(operand.name);
  if (operand.negated)
    return emitLogic(temporary(), Algebra::Xor, named, kTrue, kPredicate);
  return operand.value ? emitAdd(temporary(), named, constant(operand.value))
                       : named;
}

bool Decoder::isPredicate(const Operand &operand) const {
  const Variable *variable = lookUp(operand.name).variable;
  return variable && variable->type.kind == Type::Predicate;
}

Reg Decoder::result(const Operand &operand) {
  if (operand.kind == Operand::Vector && operand.elements.size() == 1)
    return result(operand.elements[0]);
  if (operand.kind != Operand::Name) {
    reject();
  } else if (operand.name != "_") {
    Symbol symbol = lookUp(operand.name);
    if (symbol.variable && symbol.variable->space == Space::Register)
      return registerOf(*frame, symbol);
    fail("'" + operand.name + "' is not a declared register");
  }
  return temporary();
}

std::pair<Reg, int64_t> Decoder::addressParts(size_t index, Space space) {
  const Operand &brackets = operand(index);
  if (brackets.kind != Operand::Address || brackets.elements.empty()) {
    fail("operand " + llvm::Twine(index + 1) + " is not an address");
    return {kZero, 0};
  }
  const Operand &inner = brackets.elements[0];
  if (inner.kind != Operand::Name)
    return {kZero, inner.value};
  const Variable *variable = lookUp(inner.name).variable;
  bool needsWindow =
      space == Space::Generic && variable && variable->space < Space::Global;
  return {readName(inner.name),
          inner.value + (needsWindow ? regionBase(variable->space) : 0)};
}

Reg Decoder::address(size_t index, Space space) {
  auto [base, offset] = addressParts(index, space);
  return offset ? emitAdd(temporary(), base, constant(offset)) : base;
}

std::optional<Reg> Decoder::callParameterBytes(size_t index,
                                               int64_t widthBytes) {
  const Operand &brackets = operand(index);
  if (brackets.elements.empty() || brackets.elements[0].kind != Operand::Name)
    return std::nullopt;
  const Operand &inner = brackets.elements[0];
  Symbol symbol = lookUp(inner.name);
  if (!symbol.variable || !isCallParameter(*symbol.variable))
    return std::nullopt;
  int64_t size = std::min(symbol.variable->sizeBytes, kMaxSpaceBytes);
  if (widthBytes > size || inner.value > uint64_t(size - widthBytes)) {
    fail("the access passes the end of '" + inner.name + "'");
    return std::nullopt;
  }
  return registerOf(*frame, symbol) + inner.value;
}
