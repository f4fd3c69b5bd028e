//===- Decoder.cpp - Turns instructions into ops --------------------------===//

#include "Decoder.h"

#include "tf/Support/Error.h"

using namespace tf;
using namespace tf::ptx;
using llvm::ArrayRef;
using llvm::StringRef;

Decoder::Decoder(const Module &module, const Function &kernel, bool isChecked)
    : isChecked(isChecked) {
  program.module = &module;
  program.kernel = &kernel;
}

llvm::Expected<Program> Decoder::run() {
  static const Instruction end{.opcode = "exit"};
  program.origins.push_back({&end, -1});
  constant(0);
  constant(1);
  carry = temporary();
  for (const Variable &parameter : program.kernel->parameters)
    place(parameter);

  Frame kernel{program.kernel, nullptr, -1, 0};
  decodeBody(kernel);
  guard = kTrue;
  guardNegated = false;
  emit(Op::Exit);
  placeSharedVariables();
  if (failure)
    return program.errorAt(failure->first, Fault::Syntax, failure->second);
  classifyAsyncFills(program);
  if (llvm::Error error = buildBlocks(program, labels))
    return error;
  return std::move(program);
}

void Decoder::fail(const llvm::Twine &text) {
  if (!failure)
    failure = {origin, text.str()};
}

void Decoder::decodeBody(Frame &callee) {
  const Function &function = *callee.function;
  callee.firstLabel = addLabels(function.body.size() + 1);
  for (size_t i = 0; i < function.body.size() && !failure; ++i) {
    labels[callee.firstLabel + i] = program.ops.size();
    frame = &callee;
    instruction = &function.body[i];
    origin = program.origins.size();
    program.origins.push_back({instruction, callee.callOrigin,
                               llvm::binary_search(function.noUnroll, i)});
    decodeInstruction();
    if (std::max(program.ops.size(), program.origins.size()) > kMaxOps ||
        program.registerCount > 4 * kMaxOps)
      fail("the kernel passes the limit of " + llvm::Twine(kMaxOps) +
           " instructions, with its calls inlined");
  }
  labels[callee.firstLabel + function.body.size()] = program.ops.size();
}

void Decoder::decodeInstruction() {
  auto splitOpcode = [&] {
    modifiers.clear();
    instruction->opcode.split(modifiers, '.');
    for (StringRef &modifier : modifiers)
      modifier = modifier.trim();
    mnemonic = modifiers.front();
    modifiers.erase(modifiers.begin());
  };
  splitOpcode();
  rejected = false;
  guard = instruction->guard.empty() ? kTrue : readName(instruction->guard);
  guardNegated = instruction->guardNegated;
  if (decodeControl())
    return;

  size_t ops = program.ops.size(), accesses = program.accesses.size();
  bool claimed = llvm::any_of(
      std::array{decodeMove, decodeCompare, decodeConvert, decodeFloat,
                 decodeInteger, decodeBitwise, decodeSync, decodeMemory,
                 decodeCollective, decodeMatrixProduct, decodeWmma,
                 decodeTensorCore},
      [&](auto family) { return family(*this); });
  if (claimed && !rejected && modifiers.empty())
    return;
  program.ops.resize(ops);
  program.accesses.resize(accesses);
  splitOpcode();
  decodeOpaque();
}

void Decoder::collectRegisters(const Operand &operand,
                               llvm::SmallVectorImpl<Reg> &into) {
  Symbol symbol =
      operand.kind == Operand::Name ? lookUp(operand.name) : Symbol();
  if (symbol.variable && symbol.variable->space == Space::Register)
    into.push_back(registerOf(*frame, symbol));
  for (const Operand &element : operand.elements)
    collectRegisters(element, into);
}

/// By PTX's convention, the first operand holds the results.
void Decoder::emitOpaque() {
  llvm::SmallVector<Reg> results, reads;
  for (const Operand &each : instruction->operands)
    collectRegisters(each, reads);
  if (operandCount() && operand(0).kind != Operand::Address)
    collectRegisters(operand(0), results);
  emit(Op::Opaque, results, reads);
}

void Decoder::decodeOpaque() {
  emitOpaque();
  auto brackets = std::ranges::find(instruction->operands, Operand::Address,
                                    &Operand::kind);
  if (brackets == instruction->operands.end())
    return;
  Op opaque = std::move(program.ops.back());
  program.ops.pop_back();
  Space space = takeSpace();
  if (llvm::is_contained({"tex", "tld4", "txq", "suld", "sust", "sured", "suq"},
                         mnemonic))
    space = Space::Global;
  bool isAtomic = mnemonic == "atom" || mnemonic == "red";
  Access access{isAtomic ? Access::Atomic : Access::Other, space};
  access.isReadOnly =
      has("load") ||
      llvm::is_contained(
          {"ld", "ldmatrix", "tex", "tld4", "txq", "suld", "suq"}, mnemonic);
  opaque.sources.insert(
      opaque.sources.begin(),
      address(brackets - instruction->operands.begin(), space));
  emitAccess(access, opaque.results, opaque.sources);
}

bool Decoder::take(StringRef modifier) {
  auto *found = llvm::find(modifiers, modifier);
  if (found == modifiers.end())
    return false;
  modifiers.erase(found);
  return true;
}

int Decoder::takeOneOf(std::initializer_list<StringRef> choices) {
  for (StringRef modifier : modifiers)
    if (const auto *found = llvm::find(choices, modifier);
        found != choices.end())
      return take(modifier) ? found - choices.begin() : -1;
  return -1;
}

void Decoder::ignorePrefixed(std::initializer_list<StringRef> prefixes) {
  for (StringRef prefix : prefixes)
    llvm::erase_if(modifiers, [&](StringRef modifier) {
      return modifier.starts_with(prefix);
    });
}

std::optional<Type> Decoder::peekType() const {
  for (StringRef modifier : modifiers)
    if (std::optional<Type> type = Type::parse(modifier))
      return type;
  return std::nullopt;
}

Type Decoder::takeType() {
  for (StringRef modifier : modifiers)
    if (std::optional<Type> type = Type::parse(modifier);
        type && take(modifier))
      return *type;
  reject();
  return kB32;
}

Space Decoder::takeSpace() {
  constexpr Space kSpaces[] = {Space::Generic, Space::Global, Space::Shared,
                               Space::Shared,  Space::Shared, Space::Local,
                               Space::Const,   Space::Param,  Space::Param,
                               Space::Param};
  return kSpaces[1 + takeOneOf({"global", "shared", "shared::cta",
                                "shared::cluster", "local", "const", "param",
                                "param::entry", "param::func"})];
}

const Operand &Decoder::operand(size_t index) {
  static const Operand missing;
  if (index < operandCount())
    return instruction->operands[index];
  fail("operand " + llvm::Twine(index + 1) + " is missing");
  return missing;
}

ArrayRef<Operand> Decoder::elements(size_t index) {
  const Operand &whole = operand(index);
  return whole.kind == Operand::Vector ? ArrayRef(whole.elements)
                                       : ArrayRef(whole);
}

llvm::SmallVector<Reg, 4> Decoder::sources(size_t first, size_t count,
                                           Type type) {
  llvm::SmallVector<Reg, 4> registers;
  for (size_t index = first; index < first + count; ++index)
    registers.push_back(source(index, type));
  return registers;
}

Op &Decoder::emit(Op::Kind kind, ArrayRef<Reg> results, ArrayRef<Reg> sources,
                  const Mode &mode) {
  Op &op = program.ops.emplace_back();
  op.kind = kind;
  op.guard = guard;
  op.guardNegated = guardNegated;
  op.origin = origin;
  op.results.assign(results);
  op.sources.assign(sources);
  op.mode = mode;
  return op;
}

void Decoder::emitAccess(const Access &access, ArrayRef<Reg> results,
                         ArrayRef<Reg> sources, const Mode &mode) {
  emit(Op::Memory, results, sources, mode).access = program.accesses.size();
  program.accesses.push_back(access);
}

llvm::Expected<Program> ptx::decode(const Module &module,
                                    const Function &kernel, bool isChecked) {
  return Decoder(module, kernel, isChecked).run();
}
