//===- Splits.cpp - Other splits, register layouts and pins ---------------===//

#include "Regrouping.h"
#include "Weighing.h"

#include "tf/Layout/Notation.h"
#include "tf/Transfer/AssignSplit.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using llvm::formatv;

namespace {

/// A register layout's candidates come from this many loads, and stores.
constexpr size_t kMaxLeadingCopies = 4;

/// Layouts for the registers that `uses` load and store, the plainest first.
std::vector<ShardLayout> suitingLayouts(const CopyProgram &program,
                                        const CopyProgram::Registers &uses) {
  const Target &target = *program.target;
  ByRole<llvm::SmallVector<const Transfer *, kMaxLeadingCopies>> byMemory;
  std::vector<ShardLayout> shards, neighbours;
  for (const CopyProgram::Use &use : uses) {
    const Transfer &transfer = program.copies[use.copy].transfer;
    Role other = otherRole(use.role);
    if (!transfer.operand(other).inMemory())
      neighbours.push_back(transfer.operand(other).shard);
    else if (byMemory[other].size() < kMaxLeadingCopies)
      byMemory[other].push_back(&transfer);
  }
  auto add = [&](std::optional<ShardLayout> shard) {
    if (shard && !llvm::is_contained(shards, *shard))
      shards.push_back(std::move(*shard));
  };
  for (const Transfer *load : byMemory.source)
    for (const Transfer *store : byMemory.destination)
      add(splitBetween(load->source, store->destination, *load, target));
  for (Role role : kRoles)
    for (const Transfer *copy : byMemory[role])
      add(splitBetween(copy->operand(role), copy->operand(role), *copy,
                       target));
  for (Role role : kRoles)
    for (const Transfer *copy : byMemory[role])
      llvm::for_each(llvm::reverse(regroupFor(*copy, role, target)), add);
  llvm::for_each(neighbours, add);
  return shards;
}

} // namespace

std::optional<Change>
tf::changeRegisterLayout(const CopyProgram &program,
                         const CopyProgram::Registers &uses) {
  llvm::SmallSetVector<size_t, 4> copies;
  for (const CopyProgram::Use &use : uses) {
    copies.insert(use.copy);
    if (picksRows(program.copies[use.copy].transfer))
      return std::nullopt;
  }
  const Transfer &first = program.copies[uses.front().copy].transfer;
  const Operand &present = first.operand(uses.front().role);
  BestChange search(program, copies.getArrayRef());
  for (const ShardLayout &shard : suitingLayouts(program, uses)) {
    // More values would mean more of the elementwise work, and more registers.
    if (shard.values(first.shape) > present.shard.values(first.shape))
      continue;
    Change change{{Repair::Kind::Split,
                   "hold the tile as " + toString(shard) +
                       ", which elementwise work cannot tell apart"}};
    for (const CopyProgram::Use &use : uses)
      change.copies.try_emplace(use.copy, program.copies[use.copy].transfer)
          .first->second.operand(use.role)
          .shard = shard;
    search.offer(std::move(change));
  }
  return search.take();
}

std::optional<Change> tf::changeSplit(const CopyProgram &program, size_t copy) {
  const Transfer &transfer = program.copies[copy].transfer;
  const Target &target = *program.target;
  if (!transfer.split || picksRows(transfer))
    return std::nullopt;
  std::vector<ShardLayout> splits;
  if (canResplit(transfer)) {
    if (auto split = llvm::expectedToOptional(assignSplit(transfer, target)))
      splits.push_back(std::move(*split));
  } else {
    for (Role role : kRoles)
      llvm::append_range(splits,
                         llvm::reverse(regroupFor(transfer, role, target)));
  }
  BestChange search(program, copy);
  for (const ShardLayout &split : splits) {
    Change change{{Repair::Kind::Split,
                   "deal the elements to the threads as " + toString(split)}};
    (change.copies[copy] = transfer).split = split;
    search.offer(std::move(change));
  }
  return search.take();
}

std::optional<Change> tf::changePins(const CopyProgram &program, size_t copy) {
  const Transfer &transfer = program.copies[copy].transfer;
  if (!traitsOf(transfer).takesSplit ||
      (transfer.via == Via::Auto && !transfer.widthBytes))
    return std::nullopt;
  BestChange search(program, copy);
  for (int width : llvm::SmallSetVector<int, 2>(
           llvm::from_range, std::array{transfer.widthBytes, 0})) {
    for (Via via : {transfer.via, Via::Auto}) {
      Change change{{Repair::Kind::Route}};
      Transfer &freed = change.copies[copy] = transfer;
      freed.via = via;
      freed.widthBytes = width;
      search.offer(change);
      // A split that suits a narrow width has no vectors to widen.
      if (width != transfer.widthBytes && canResplit(transfer) &&
          !llvm::errorToBool(
              assignSplit(freed, *program.target).moveInto(freed.split)))
        search.offer(std::move(change));
    }
  }
  std::optional<Change> change = search.take();
  std::optional<TransferResult> after =
      change ? analyzeQuickly(change->copies[copy], *program.target)
             : std::nullopt;
  if (!after)
    return std::nullopt;
  // The user's compiler is not ours, so name the instruction.
  Transfer &freed = change->copies[copy];
  if (freed.via != transfer.via) {
    Transfer named = freed;
    if (!named.shard())
      named.split = llvm::cantFail(assignSplit(named, *program.target));
    Via chosen =
        llvm::cantFail(planTransfer(named, *program.target)).paths.front().via;
    named = freed;
    named.via = chosen;
    if (auto result = analyzeQuickly(named, *program.target);
        result && result->instruction == after->instruction)
      freed = named;
  }
  change->repair.summary =
      formatv("use {0} at {2}{1} B", after->instruction,
              leadingFigures(after->efficiency)->widthBytes(),
              worstFigures(after->efficiency) ? "up to " : "");
  if (freed.split != transfer.split)
    change->repair.summary += ", with the split " + toString(*freed.split);
  return change;
}
