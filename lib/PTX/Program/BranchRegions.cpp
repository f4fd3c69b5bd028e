//===- BranchRegions.cpp - What a branch decides --------------------------===//

#include "BranchRegions.h"

#include "llvm/ADT/DenseSet.h"

#include <set>

using namespace tf;
using namespace tf::ptx;

std::vector<uint32_t> ptx::blocksDecidedBy(const Program &program,
                                           uint32_t block) {
  // Sweep forward until one block alone is left on the frontier.
  constexpr uint32_t kExit = ~uint32_t{0};
  std::set<uint32_t> frontier;
  llvm::DenseSet<uint32_t> visited;
  std::vector<uint32_t> inside;
  auto addSuccessors = [&](uint32_t from) {
    const Op &last = program.terminator(from);
    if (last.kind != Op::Branch) {
      frontier.insert(kExit);
      return;
    }
    for (uint32_t target : last.targets)
      if (!program.blocks[target].doomed && visited.insert(target).second)
        frontier.insert(target);
  };
  for (addSuccessors(block); frontier.size() > 1; addSuccessors(inside.back()))
    inside.push_back(frontier.extract(frontier.begin()).value());
  return inside;
}

const BranchRegion &BranchRegions::regionOf(uint32_t block) {
  auto [entry, isNew] = regions.try_emplace(block);
  BranchRegion &region = entry->second;
  if (!isNew)
    return region;
  if (reads.empty()) {
    reads.resize(program.registerCount);
    for (const Op &op : program.ops)
      op.forEachRead([&](Reg reg) { ++reads[reg]; });
  }

  llvm::DenseMap<Reg, uint32_t> readsInside;
  llvm::DenseSet<Reg> written;
  region.branch = block;
  region.blocks = blocksDecidedBy(program, block);
  llvm::sort(region.blocks);
  for (uint32_t inside : region.blocks) {
    for (const Op &op : program.opsOf(inside)) {
      op.forEachRead([&](Reg reg) { ++readsInside[reg]; });
      written.insert_range(op.results);
      region.synchronizes |= op.kind == Op::Sync;
      if (op.kind != Op::Memory)
        continue;
      region.accesses.push_back(op.access);
      region.writesShared |=
          program.accesses[op.access].mayWrite(Space::Shared);
      region.writesLocal |= program.accesses[op.access].mayWrite(Space::Local);
    }
  }
  for (Reg reg : written)
    if (reg < program.firstTemporary && readsInside.lookup(reg) < reads[reg])
      region.escaping.push_back(reg);
  return region;
}

LoopNest::LoopNest(const Program &program) : program(program) {
  int around = -1;
  for (int block = 0; block < std::ssize(program.blocks); ++block) {
    if (program.blocks[block].header == block) {
      Loop loop{around, around < 0 ? 1 : loops.at(around).depth + 1};
      loops[around = block] = loop;
    }
    if (const Op &last = program.terminator(block); last.kind == Op::Branch)
      for (uint32_t target : last.targets)
        for (int header : loopsLeft(block, target))
          loops[header].exits += !program.blocks[target].doomed;
    if (program.blocks[block].latch == block && around >= 0)
      around = loops.at(around).parent;
  }
}

llvm::SmallVector<int> LoopNest::loopsLeft(uint32_t from, uint32_t to) const {
  llvm::SmallVector<int> left;
  for (int header = program.blocks[from].header;
       header >= 0 &&
       (int(to) < header || int(to) > program.blocks[header].latch);
       header = loops.lookup(header).parent)
    left.push_back(header);
  return left;
}
