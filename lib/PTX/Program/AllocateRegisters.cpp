//===- AllocateRegisters.cpp - Packs a program's registers ----------------===//

#include "Program.h"

#include "tf/Support/Error.h"

using namespace tf;
using namespace tf::ptx;

namespace {

constexpr Reg kNone = ~Reg{0};

struct Lifetime {
  /// The one block that it lives in, if it is a temporary.
  uint32_t block = kNone;
  bool isTemporary = false;
  uint32_t lastUse = 0;
  Reg renamed = kNone;
};

std::vector<Lifetime> findLifetimes(const Program &program) {
  std::vector<Lifetime> lifetimes(program.registerCount);
  for (auto [index, block] : llvm::enumerate(program.blocks)) {
    for (uint32_t pc = block.begin; pc < block.end; ++pc) {
      const Op &op = program.ops[pc];
      auto use = [&](Reg reg, bool defines) {
        Lifetime &life = lifetimes[reg];
        life.isTemporary = life.block == kNone
                               ? defines
                               : life.isTemporary && life.block == index;
        life.block = index;
        life.lastUse = pc;
      };
      op.forEachRead([&](Reg reg) { use(reg, false); });
      for (Reg reg : op.results)
        use(reg, !op.isGuarded());
    }
  }
  return lifetimes;
}

/// Temporaries are taken from a free list, and return after their last use.
void renameOps(Program &program, std::vector<Lifetime> &lifetimes) {
  std::vector<Reg> free;
  for (auto [pc, op] : llvm::enumerate(program.ops)) {
    llvm::SmallVector<Reg> released;
    auto rename = [&](Reg &reg) {
      Lifetime &life = lifetimes[reg];
      if (life.renamed == kNone) {
        if (free.empty())
          free.push_back(program.registerCount++);
        life.renamed = free.back();
        free.pop_back();
      }
      reg = life.renamed;
      if (life.lastUse == pc && std::exchange(life.isTemporary, false))
        released.push_back(reg);
    };
    rename(op.guard);
    llvm::for_each(op.sources, rename);
    llvm::for_each(op.results, rename);
    llvm::append_range(free, released);
    op.inPlace =
        !op.results.empty() && llvm::is_contained(op.sources, op.results[0]);
  }
}

void countInstructions(Program &program) {
  for (auto [index, block] : llvm::enumerate(program.blocks)) {
    uint32_t last = kNone;
    for (const Op &op : program.opsOf(index))
      block.instructions += std::exchange(last, op.origin) != op.origin;
  }
}

} // namespace

llvm::Error ptx::allocateRegisters(Program &program) {
  std::vector<Lifetime> lifetimes = findLifetimes(program);
  program.registerCount = 0;
  for (auto [reg, life] : llvm::enumerate(lifetimes))
    if (reg <= kTrue || (life.block != kNone && !life.isTemporary))
      life.renamed = program.registerCount++;
  program.firstTemporary = program.registerCount;

  auto renameInputs = [&](auto &inputs) {
    for (auto &input : inputs)
      input.first = lifetimes[input.first].renamed;
    llvm::erase_if(inputs, [](auto &input) { return input.first == kNone; });
  };
  renameInputs(program.constants);
  renameInputs(program.specials);
  renameOps(program, lifetimes);
  countInstructions(program);
  if (program.registerCount > kMaxRegisters)
    return makeError("kernel '{0}' keeps {1} registers and constants alive; "
                     "the limit is {2}",
                     program.kernel->name, program.registerCount,
                     kMaxRegisters);
  return llvm::Error::success();
}
