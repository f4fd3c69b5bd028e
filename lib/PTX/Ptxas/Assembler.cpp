//===- Assembler.cpp - How ptxas changes a kernel's accesses --------------===//

#include "Merges.h"

#include "llvm/ADT/SmallPtrSet.h"

using namespace tf;
using namespace tf::ptx;

namespace {

/// The 32-bit halves of a register that something needs.
enum Halves : uint8_t { Neither = 0, Low = 1, High = 2, Both = 3 };

Halves neededOfSources(const Op &op, uint8_t neededOfResult) {
  if (op.kind != Op::Compute || op.algebra == Algebra::None ||
      op.algebra == Algebra::Real)
    return Both;
  if (op.algebra == Algebra::Extract)
    return op.mode.option < 32 ? Low : High;
  bool carriesUpwardOnly = op.algebra != Algebra::ShiftRight;
  return op.mode.type.bits <= 32 || (neededOfResult == Low && carriesUpwardOnly)
             ? Low
             : Both;
}

bool hasEffect(const Program &program, const Op &op) {
  return op.kind == Op::Memory
             ? !program.accesses[op.access].isLoad()
             : op.kind != Op::Compute && op.kind != Op::Collective;
}

/// What survives the removal of dead code, by register.
std::vector<uint8_t> findNeededHalves(const Program &program) {
  std::vector<llvm::SmallVector<const Op *, 1>> writers(program.registerCount);
  std::vector<uint8_t> needed(program.registerCount);
  llvm::SmallVector<Reg> work;
  auto needSources = [&](const Op &op, uint8_t ofResult) {
    op.forEachRead([&](Reg reg) {
      uint8_t halves = needed[reg] | neededOfSources(op, ofResult);
      if (std::exchange(needed[reg], halves) != halves)
        work.push_back(reg);
    });
  };
  for (const Op &op : program.ops) {
    for (Reg result : op.results)
      writers[result].push_back(&op);
    if (hasEffect(program, op))
      needSources(op, Both);
  }
  while (!work.empty())
    for (Reg reg = work.pop_back_val(); const Op *op : writers[reg])
      needSources(*op, needed[reg]);
  return needed;
}

std::vector<ByteMask> findUsedBytes(const Program &program,
                                    llvm::ArrayRef<uint8_t> needed,
                                    Aggressiveness aggressiveness) {
  std::vector<ByteMask> used(program.accesses.size());
  for (const Op &op : program.ops) {
    if (op.kind != Op::Memory || !program.accesses[op.access].isLoad())
      continue;
    int bytes = op.mode.type.bytes();
    for (auto [index, result] : llvm::enumerate(op.results)) {
      uint8_t halves = needed[result];
      if (aggressiveness == Aggressiveness::Conservative &&
          (halves || program.accesses[op.access].isVolatile))
        halves = Both;
      ByteMask element =
          bytes == 8 ? std::array<ByteMask, 4>{0, 0x0F, 0xF0, 0xFF}[halves]
          : halves   ? llvm::maskTrailingOnes<ByteMask>(bytes)
                     : 0;
      used[op.access] |= element << index * bytes;
    }
  }
  return used;
}

llvm::StringRef describeChange(const Access &access) {
  if (!access.pieces)
    return "";
  if (access.pieces->empty())
    return "ptxas needs no request of their own for some of these instructions";
  return access.pieces->front().widthBytes > access.widthBytes
             ? "ptxas merges adjacent accesses into wider ones"
             : "ptxas narrows a load that is only partly used";
}

/// Whether the kernel ends with `block`. A `ret` is a jump to the last block.
bool endsKernel(const Program &program, uint32_t block) {
  const Op &last = program.terminator(block);
  if (last.kind != Op::Branch)
    return last.kind == Op::Exit;
  return !last.isGuarded() &&
         program.opsOf(last.targets[0]).front().kind == Op::Exit;
}

/// Changes that ptxas is known to make at times, and that we do not predict.
class Doubts {
public:
  Doubts(Program &program, llvm::ArrayRef<AddressForm> forms)
      : program(program), forms(forms), readers(program.registerCount) {
    for (const Op &op : program.ops)
      op.forEachRead([&](Reg reg) { readers[reg].push_back(&op); });
  }

  void mark(const Op &op) {
    Access &access = program.accesses[op.access];
    bool isPlain =
        access.operation == Access::Load || access.operation == Access::Store;
    if (!isPlain || access.isVolatile || forms[op.access].isGuarded ||
        (access.pieces && access.pieces->empty()))
      return;
    std::optional<int64_t> stride = forms[op.access].strideBytes;
    if (access.isLoad() && stride == 0 &&
        (access.isReadOnly || isAloneInLoop(op)))
      access.doubt = "ptxas may lift a load that never changes out of its loop";
    else if (access.mayTouch(Space::Shared) && stride && *stride &&
             std::abs(*stride) <= kUnrolledStrideBytes &&
             access.widthBytes >= kUnrolledStrideBytes / 2 && mayUnroll(op) &&
             isAloneInLoop(op))
      access.doubt =
          "ptxas may unroll the loop and merge the accesses of its trips";
    else if (access.isLoad() && feedsOnlyASelect(op))
      access.doubt =
          "ptxas may load only in the lanes that go on to select the value";
    else if (access.isLoad())
      markTwinInOtherBranch(op);
  }

  /// Finds the loads that ptxas may move behind an early exit from `block`.
  void markLoadsOfLastStore(uint32_t block) {
    const Op *store = nullptr;
    llvm::SmallPtrSet<const Op *, 16> behindExit;
    for (const Op &op : llvm::reverse(program.opsOf(block).drop_back())) {
      if (op.kind == Op::Sync)
        return;
      if (hasEffect(program, op)) {
        if (op.kind != Op::Memory || !op.isGuarded())
          return;
        store = store ? store : &op;
        if (op.guard == store->guard)
          behindExit.insert(&op);
        continue;
      }
      auto isNeededBefore = [&](Reg result) {
        return !llvm::all_of(readers[result], [&](const Op *reader) {
          return behindExit.contains(reader) && reader->guard != result;
        });
      };
      // ptxas leaves a load in its place if arithmetic lies between it and the
      // store, or if all lanes must run it together, as with ldmatrix.
      bool canMove = op.algebra == Algebra::Copy ||
                     (op.kind == Op::Memory &&
                      program.accesses[op.access].operation == Access::Load &&
                      !program.accesses[op.access].isVolatile);
      if (!store || !canMove || llvm::any_of(op.results, isNeededBefore))
        continue;
      behindExit.insert(&op);
      if (op.kind == Op::Memory && !op.isGuarded())
        program.accesses[op.access].lastStore = store->access;
    }
  }

private:
  /// The largest step at which two trips share a vector.
  static constexpr int kUnrolledStrideBytes = 8;

  struct Loop {
    std::array<int, size_t(Space::Register)> clobbers{};
    bool mayUnroll = true;
  };

  const Loop &loopOf(const Op &op) {
    const BasicBlock &block = program.blocks[forms[op.access].block];
    auto [entry, isNew] = loops.try_emplace(block.header);
    Loop &loop = entry->second;
    for (int inside = block.header; isNew && inside <= block.latch; ++inside) {
      loop.mayUnroll &= program.blocks[inside].header == block.header;
      for (const Op &other : program.opsOf(inside)) {
        loop.mayUnroll &= !program.origins[other.origin].noUnroll;
        for (auto [space, count] : llvm::enumerate(loop.clobbers))
          count += clobbers(program, other, Space(space));
      }
    }
    return loop;
  }
  bool mayUnroll(const Op &op) { return loopOf(op).mayUnroll; }
  bool isAloneInLoop(const Op &op) {
    const Access &access = program.accesses[op.access];
    return loopOf(op).clobbers[size_t(access.space)] == !access.isLoad();
  }

  bool feedsOnlyASelect(const Op &op) const {
    const auto &uses = readers[op.results[0]];
    return op.results.size() == 1 && !program.accesses[op.access].pieces &&
           uses.size() == 1 && uses[0]->algebra == Algebra::Select;
  }

  void markTwinInOtherBranch(const Op &op) {
    const AddressForm &form = forms[op.access];
    Access &access = program.accesses[op.access];
    if (!branchInto.size())
      findBranches();
    auto branch = branchInto.find(form.block);
    if (branch == branchInto.end())
      return;
    auto [twin, isNew] = firstLoads.try_emplace(
        {branch->second, access.space, form.base, form.offsetBytes}, op.access);
    if (forms[twin->second].block != form.block)
      access.doubt = program.accesses[twin->second].doubt =
          "ptxas may load once for both sides of a branch";
  }

  /// Looks through the blocks that only jump.
  void findBranches() {
    for (uint32_t block = 0; block < program.blocks.size(); ++block) {
      const Op &last = program.terminator(block);
      bool onlyJumps =
          program.opsOf(block).size() == 1 && branchInto.contains(block);
      if (last.kind == Op::Branch && (last.isGuarded() || onlyJumps))
        for (uint32_t target : last.targets)
          branchInto[target] =
              last.isGuarded() ? block : branchInto.lookup(block);
    }
  }

  Program &program;
  llvm::ArrayRef<AddressForm> forms;
  std::vector<llvm::SmallVector<const Op *, 1>> readers;
  llvm::DenseMap<int, Loop> loops;
  llvm::DenseMap<uint32_t, uint32_t> branchInto;
  std::map<std::tuple<uint32_t, Space, uint32_t, int64_t>, uint32_t> firstLoads;
};

/// Why two accesses to adjacent bytes are not one.
llvm::StringRef explainUnmerged(const Access &access, const AddressForm &form,
                                bool shareGuard) {
  if (form.isGuarded && !shareGuard)
    return "each has a mask of its own: make the mask's bound a known multiple "
           "of 16, or mask only the last block";
  if (access.isVolatile)
    return "they are volatile";
  if (form.alignBits <= std::countr_zero<unsigned>(access.widthBytes))
    return "the compiler cannot prove that their address is aligned to more";
  return "the compiler does not merge them, aligned though they are: use a "
         "vector type";
}

void findNeighbours(Program &program, llvm::ArrayRef<AddressForm> forms) {
  using Key =
      std::tuple<uint32_t, Access::Operation, Space, uint32_t, uint64_t>;
  auto keyOf = [&](const Op &op, int64_t shiftBytes) -> Key {
    const Access &access = program.accesses[op.access];
    const AddressForm &form = forms[op.access];
    return {form.block, access.operation, access.space, form.base,
            uint64_t(form.offsetBytes) + shiftBytes};
  };
  auto unmerged = llvm::make_filter_range(program.ops, [&](const Op &op) {
    return op.kind == Op::Memory && !program.accesses[op.access].pieces;
  });
  std::map<Key, Reg> guardAt;
  for (const Op &op : unmerged)
    guardAt[keyOf(op, 0)] = op.guard;
  for (const Op &op : unmerged) {
    Access &access = program.accesses[op.access];
    bool hasNeighbour = false, shareGuard = true;
    for (int shiftBytes : {access.widthBytes, -access.widthBytes})
      if (auto next = guardAt.find(keyOf(op, shiftBytes));
          next != guardAt.end()) {
        hasNeighbour = true;
        shareGuard &= next->second == op.guard;
      }
    if (hasNeighbour)
      access.whyUnmerged =
          explainUnmerged(access, forms[op.access], shareGuard);
  }
}

} // namespace

void ptx::modelAssembler(Program &program) {
  Dominators dominators(program);
  std::vector<uint8_t> needed = findNeededHalves(program);
  std::vector<AddressForm> forms =
      findAddressForms(program, dominators, /*thorough=*/false);
  std::vector<AddressForm> thoroughForms =
      findAddressForms(program, dominators, /*thorough=*/true);
  auto plan = [&](Aggressiveness aggressiveness) {
    return planMerges(
        program, dominators,
        aggressiveness == Aggressiveness::Aggressive ? thoroughForms : forms,
        findUsedBytes(program, needed, aggressiveness), aggressiveness);
  };
  auto conservative = plan(Aggressiveness::Conservative),
       likely = plan(Aggressiveness::Likely),
       aggressive = plan(Aggressiveness::Aggressive);
  for (auto [index, access] : llvm::enumerate(program.accesses)) {
    access.pieces = likely[index];
    access.change = describeChange(access);
    if (conservative[index] != access.pieces ||
        aggressive[index] != access.pieces)
      access.doubt = "whether ptxas merges these accesses with their "
                     "neighbours is not certain";
  }
  Doubts doubts(program, forms);
  for (const Op &op : program.ops)
    if (op.kind == Op::Memory)
      doubts.mark(op);
  for (uint32_t block = 0; block < program.blocks.size(); ++block)
    if (endsKernel(program, block))
      doubts.markLoadsOfLastStore(block);
  findNeighbours(program, thoroughForms);
}
