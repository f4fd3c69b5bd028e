//===- Slice.cpp - Keeps only what addresses and branches need ------------===//

#include "BranchRegions.h"

#include "llvm/ADT/BitVector.h"

using namespace tf;
using namespace tf::ptx;

namespace {

class Slicer {
public:
  Slicer(Program &program, bool hasContents)
      : program(program), hasContents(hasContents),
        writers(program.registerCount), neededRegisters(program.registerCount),
        neededOps(program.ops.size()) {
    for (auto [index, op] : llvm::enumerate(program.ops))
      for (Reg result : op.results)
        writers[result].push_back(index);
    for (Access &access : program.accesses)
      access.movesData = false;
  }

  void run() {
    for (const Op &op : program.ops)
      if (op.kind == Op::Memory)
        needAddresses(op);
    propagate();
    // Floating point is unknown either way. Its value only improves the guess
    // at an address, and no guess at a condition uses one.
    computesReals = false;
    for (const Op &op : program.ops)
      if (op.kind == Op::Memory || op.endsBlock())
        need(op.guard);
    propagate();

    program.synchronizes = tracked[size_t(Space::Shared)];
    for (Op &op : program.ops)
      if (op.kind == Op::Memory && !program.accesses[op.access].movesData)
        dropData(op);
    program.eraseOps([&](size_t index) {
      const Op &op = program.ops[index];
      return !neededOps[index] && op.kind != Op::Memory && !op.endsBlock();
    });
  }

private:
  void need(Reg reg) {
    if (!neededRegisters[reg])
      work.push_back(reg);
    neededRegisters.set(reg);
  }

  static bool hasDataSources(const Access &access) {
    return access.operation == Access::Store ||
           access.operation == Access::StoreMatrix ||
           access.operation >= Access::Atomic;
  }

  void needAddresses(const Op &op) {
    const Access &access = program.accesses[op.access];
    for (Reg source :
         llvm::ArrayRef(op.sources).take_front(hasDataSources(access) ? 1 : 4))
      need(source);
  }

  void dropData(Op &op) {
    op.results.clear();
    op.sources.truncate(
        std::min<size_t>(op.sources.size(),
                         hasDataSources(program.accesses[op.access]) ? 1 : 4));
  }

  void propagate() {
    while (!work.empty())
      for (uint32_t index : writers[work.pop_back_val()])
        needOp(index);
    // With no shared data to hand over, warps need not wait for each other.
    if (!tracked[size_t(Space::Shared)])
      return;
    for (auto [index, op] : llvm::enumerate(program.ops))
      if (op.kind == Op::Sync && op.sync != SyncOperation::CommitGroup &&
          op.sync != SyncOperation::WaitGroup)
        needOp(index);
    if (!work.empty())
      propagate();
  }

  void needOp(uint32_t index) {
    if (neededOps[index])
      return;
    neededOps.set(index);
    Op &op = program.ops[index];
    if (op.algebra == Algebra::Real &&
        (!computesReals || op.kind == Op::Collective))
      op.kind = Op::Opaque;
    if (op.kind == Op::Opaque)
      op.sources.clear();
    need(op.guard);
    if (op.kind != Op::Memory) {
      llvm::for_each(op.sources, [&](Reg source) { need(source); });
      // A barrier's reduction, or a probe, needs all that keeps warps in step.
      if (op.kind == Op::Sync && (op.sync == SyncOperation::Barrier ||
                                  op.sync == SyncOperation::MbarrierProbe))
        track(Space::Shared);
      return;
    }
    Access &access = program.accesses[op.access];
    access.movesData = true;
    if (access.operation == Access::Load)
      for (Space space : {Space::Shared, Space::Local, Space::Global})
        if (access.mayTouch(space) && (space != Space::Global || hasContents))
          track(space);
    if (access.operation == Access::AsyncCopy && hasContents)
      track(Space::Global);
    if (access.operation == Access::Store && access.space != Space::Global)
      llvm::for_each(op.sources, [&](Reg source) { need(source); });
    else if (hasDataSources(access))
      std::fill(op.sources.begin() + 1, op.sources.end(), kZero);
  }

  /// A needed load may read this space, so every write to it matters.
  void track(Space space) {
    if (std::exchange(tracked[size_t(space)], true))
      return;
    for (auto [index, op] : llvm::enumerate(program.ops))
      if (op.kind == Op::Memory && program.accesses[op.access].mayWrite(space))
        needOp(index);
  }

  Program &program;
  bool hasContents, computesReals = true;
  std::vector<llvm::SmallVector<uint32_t, 1>> writers;
  llvm::BitVector neededRegisters, neededOps;
  std::array<bool, size_t(Space::Register)> tracked{};
  llvm::SmallVector<Reg> work;
};

/// A volatile load in a loop with no barrier may be waiting for another warp.
void findPollingLoads(Program &program) {
  std::vector<uint32_t> barriersBefore = {0};
  for (size_t block = 0; block < program.blocks.size(); ++block)
    barriersBefore.push_back(
        barriersBefore.back() +
        llvm::count_if(program.opsOf(block), [](const Op &op) {
          return op.kind == Op::Sync && op.sync == SyncOperation::Barrier;
        }));
  for (auto [index, block] : llvm::enumerate(program.blocks)) {
    if (block.header < 0 ||
        barriersBefore[block.latch + 1] != barriersBefore[block.header])
      continue;
    for (const Op &op : program.opsOf(index))
      if (op.kind == Op::Memory)
        program.accesses[op.access].mayPoll =
            program.accesses[op.access].isVolatile;
  }
}

/// A test of an mbarrier is a mere wait if its answer leads only to a branch
/// that decides no access and no value. Any other becomes a probe.
void findProbes(Program &program) {
  std::vector<llvm::SmallVector<std::pair<const Op *, uint32_t>, 1>> readers(
      program.registerCount);
  for (uint32_t block = 0; block < program.blocks.size(); ++block)
    for (const Op &op : program.opsOf(block))
      op.forEachRead([&](Reg reg) { readers[reg].emplace_back(&op, block); });
  BranchRegions regions(program);
  auto onlyWaits = [&](Reg answer) {
    constexpr int kMaxSteps = 8;
    for (int step = 0; step < kMaxSteps && readers[answer].size() == 1;
         ++step) {
      auto [reader, block] = readers[answer].front();
      if (reader->kind == Op::Branch) {
        const BranchRegion &region = regions.regionOf(block);
        return region.accesses.empty() && region.escaping.empty();
      }
      if (reader->kind != Op::Compute)
        break;
      answer = reader->results[0];
    }
    return false;
  };
  for (Op &op : program.ops)
    if (op.kind == Op::Sync && op.sync == SyncOperation::MbarrierWait &&
        !onlyWaits(op.results[0]))
      op.sync = SyncOperation::MbarrierProbe;
}

} // namespace

void ptx::slice(Program &program, bool hasContents) {
  findProbes(program);
  findPollingLoads(program);
  Slicer(program, hasContents).run();
}
