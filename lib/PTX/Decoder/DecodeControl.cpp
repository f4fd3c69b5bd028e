//===- DecodeControl.cpp - Branches, and calls by inlining ----------------===//

#include "Decoder.h"

using namespace tf;
using namespace tf::ptx;
using llvm::ArrayRef;

/// Recursion is inlined this deep, while the program is this small. A call
/// beyond either is listed as not followed.
constexpr int kMaxRecursionDepth = 32;
constexpr size_t kMaxRecursiveOps = 50'000;

uint32_t Decoder::addLabels(size_t count) {
  labels.resize(labels.size() + count);
  return labels.size() - count;
}

uint32_t Decoder::labelOf(const Operand &name) {
  const std::vector<Scope> &scopes = frame->function->scopes;
  for (int scope = instruction->scope; scope >= 0; scope = scopes[scope].parent)
    if (auto found = scopes[scope].labels.find(name.name);
        found != scopes[scope].labels.end())
      return frame->firstLabel + found->second;
  fail("label '" + name.name + "' is not defined");
  return 0;
}

void Decoder::emitBranch(uint32_t label, Reg predicate, bool negated) {
  Op &branch = emit(Op::Branch);
  branch.guard = predicate;
  branch.guardNegated = negated;
  branch.targets[0] = label;
}

bool Decoder::decodeControl() {
  if (mnemonic == "bra" || mnemonic == "ret") {
    emitBranch(mnemonic == "bra"
                   ? labelOf(operand(0))
                   : frame->firstLabel + frame->function->body.size(),
               guard, guardNegated);
    return true;
  }
  if (!llvm::is_contained({"exit", "trap", "brkpt", "call", "brx"}, mnemonic))
    return false;

  uint32_t after = addLabels(1);
  if (guard != kTrue)
    emitBranch(after, guard, !guardNegated);
  guard = kTrue;
  guardNegated = false;
  if (mnemonic == "call")
    decodeCall();
  else if (mnemonic == "brx")
    decodeIndexedBranch();
  else
    emit(mnemonic == "exit" ? Op::Exit : Op::Trap);
  labels[after] = program.ops.size();
  return true;
}

void Decoder::decodeIndexedBranch() {
  Reg index = source(0);
  const std::vector<Scope> &scopes = frame->function->scopes;
  for (int scope = instruction->scope; scope >= 0;
       scope = scopes[scope].parent) {
    auto table = scopes[scope].branchTargets.find(operand(1).name);
    if (table == scopes[scope].branchTargets.end())
      continue;
    for (auto [value, target] : llvm::enumerate(table->second))
      emitBranch(labelOf(target),
                 emitEqual(temporary(), index, constant(value), kB32), false);
    emit(Op::Trap);
    return;
  }
  fail("'" + operand(1).name + "' is not a list of branch targets");
}

void Decoder::decodeCall() {
  bool hasResults = operand(0).kind == Operand::List;
  llvm::StringRef name = operand(hasResults).name;
  ArrayRef<Operand> results, arguments;
  if (hasResults)
    results = operand(0).elements;
  if (operandCount() > hasResults + 1u)
    arguments = operand(hasResults + 1).elements;
  if (name == "__assertfail") {
    emit(Op::Trap);
    return;
  }

  const auto &functions = program.module->functions;
  auto callee = llvm::find_if(functions, [&](const Function &function) {
    return function.name == name && !function.isKernel;
  });
  bool follows = callee != functions.end() && frame->depth < kMaxNesting;
  for (const Frame *outer = frame; outer && follows; outer = outer->caller)
    if (outer->function == &*callee)
      follows = frame->depth < kMaxRecursionDepth &&
                program.ops.size() < kMaxRecursiveOps;
  if (follows)
    return inlineCall(*callee, results, arguments);

  llvm::SmallVector<Reg> written;
  for (const Operand &actual : results) {
    Symbol symbol = lookUp(actual.name);
    if (!symbol.variable || !isCallParameter(*symbol.variable)) {
      written.push_back(result(actual));
      continue;
    }
    Reg first = registerOf(*frame, symbol);
    for (int64_t byte = 0;
         byte < std::min(symbol.variable->sizeBytes, kMaxSpaceBytes); ++byte)
      written.push_back(first + byte);
  }
  Access call{Access::Call, Space::Generic};
  // A checked run passes over printf, which changes nothing in the kernel.
  call.isReadOnly = name == "vprintf";
  emitAccess(call, written, kZero);
}

void Decoder::inlineCall(const Function &function, ArrayRef<Operand> results,
                         ArrayRef<Operand> arguments) {
  if (results.size() != function.results.size() ||
      arguments.size() != function.parameters.size())
    return fail("the call does not match the parameters of '" + function.name +
                "'");
  Frame callee{&function, frame, int(origin), frame->depth + 1};

  // A `.param` formal shares its actual's bytes. Others are copied.
  auto shareBytes = [&](const Variable &formal, const Operand &actual) {
    if (formal.space != Space::Param)
      return false;
    Symbol symbol = lookUp(actual.name);
    if (symbol.variable && isCallParameter(*symbol.variable) &&
        symbol.variable->sizeBytes >= formal.sizeBytes)
      callee.registers[{&formal, 0}] = registerOf(*frame, symbol);
    else
      fail("'" + formal.name + "' needs a .param variable of its size");
    return true;
  };
  for (auto [formal, actual] : llvm::zip(function.parameters, arguments))
    if (!shareBytes(formal, actual))
      emitCopy(registerOf(callee, {&formal}), source(actual, formal.type));
  llvm::SmallVector<std::pair<Reg, Reg>> returned;
  for (auto [formal, actual] : llvm::zip(function.results, results))
    if (!shareBytes(formal, actual))
      returned.emplace_back(result(actual), registerOf(callee, {&formal}));

  decodeBody(callee);
  frame = callee.caller;
  guard = kTrue;
  guardNegated = false;
  for (auto [to, from] : returned)
    emitCopy(to, from);
}
