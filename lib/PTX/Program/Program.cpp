//===- Program.cpp - One kernel, decoded for execution --------------------===//

#include "Program.h"

#include "llvm/ADT/StringExtras.h"

using namespace tf;
using namespace tf::ptx;

const PlacedVariable *Program::variableAt(Space space, uint64_t address) const {
  const auto &all = variablesIn(space);
  auto after = llvm::partition_point(all, [&](const PlacedVariable &placed) {
    return uint64_t(placed.address) <= address;
  });
  return after == all.begin() ? nullptr : &after[-1];
}

void Program::eraseOps(llvm::function_ref<bool(size_t)> shouldErase) {
  std::vector<Op> kept;
  for (BasicBlock &block : blocks) {
    uint32_t begin = kept.size();
    for (size_t index = block.begin; index < block.end; ++index)
      if (!shouldErase(index))
        kept.push_back(std::move(ops[index]));
    block.begin = begin;
    block.end = kept.size();
  }
  ops = std::move(kept);
}

std::string Program::opcodeOf(uint32_t origin) const {
  std::string opcode = origins[origin].instruction->opcode.str();
  llvm::erase_if(opcode, llvm::isSpace);
  return opcode;
}

std::vector<SourceLocation> Program::callStackOf(uint32_t origin) const {
  std::vector<SourceLocation> stack;
  for (int frame = origin; frame >= 0; frame = origins[frame].caller) {
    int index = origins[frame].instruction->position;
    while (index >= 0 && stack.size() < kMaxNesting) {
      const Position &position = module->positions[index];
      auto file = module->files.find(position.file);
      if (position.line && file != module->files.end())
        stack.push_back({file->second, position.line, position.column});
      index = position.inlinedAt;
    }
  }
  if (stack.empty())
    stack.push_back({module->name, origins[origin].instruction->ptxLine});
  return stack;
}

SourceLocation Program::locationOf(uint32_t origin) const {
  std::vector<SourceLocation> stack = callStackOf(origin);
  return *llvm::find_if(stack, [&](const SourceLocation &frame) {
    return frame.file == stack.back().file;
  });
}

llvm::Error Program::errorAt(uint32_t origin, Fault fault,
                             const llvm::Twine &text) const {
  return llvm::make_error<KernelError>(
      fault, locationOf(origin),
      (text + " ('" + opcodeOf(origin) + "' on line " +
       llvm::Twine(origins[origin].instruction->ptxLine) + " of the PTX)")
          .str());
}
