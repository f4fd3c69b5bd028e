//===- Proposals.cpp - Changes to a kernel's copies, and what they entail -===//

#include "Proposals.h"

#include "tf/Dialect/Kernel.h"
#include "tf/Transfer/AssignSplit.h"
#include "tf/Transfer/Exchange.h"

using namespace mlir;
using namespace tf;

namespace {

/// What decides which thread accesses which element, and when.
struct ThreadMapping {
  /// An open split is the one that the lowering would assign. TMA has none.
  std::optional<ShardLayout> shard;
  /// Set where lanes read and write for each other: whether they transpose.
  std::optional<bool> matrix;
  bool usesAsyncCopy = false;

  ThreadMapping(Transfer transfer, const Target &target) {
    if (traitsOf(transfer).takesSplit && !transfer.shard())
      transfer.split = llvm::expectedToOptional(assignSplit(transfer, target));
    if (!traitsOf(transfer).takesSplit || !transfer.shard())
      return;
    shard = *transfer.shard();
    if (transfer.source.space != Space::Shared &&
        transfer.destination.space != Space::Shared)
      return;
    std::optional<Plan> plan =
        llvm::expectedToOptional(planTransfer(transfer, target));
    if (!plan)
      return;
    for (const Path &path : plan->paths) {
      usesAsyncCopy |= path.traits().isAsynchronous;
      if (path.traits().isWarpCollective)
        matrix =
            path.sides.source.transposed || path.sides.destination.transposed;
    }
  }

  /// Whether one thread accesses each element, and does so for itself.
  bool isOneToOne() const {
    return shard && !matrix && holdsElementsOnce(*shard);
  }
};

} // namespace

std::optional<Proposal> Proposal::of(Change change,
                                     const KernelProgram &kernel) {
  const Target &target = *kernel.program.target;
  Proposal proposal;
  proposal.scratchBytes = change.exchange ? change.repair.sharedBytes : 0;
  // The copies of a buffer each get a split of their own.
  proposal.inStep = !change.tile;
  for (auto [position, entry] : llvm::enumerate(change.copies)) {
    const auto &[index, now] = entry;
    Operation *op = kernel.ops[index];
    const Transfer &old = kernel.program.copies[index].transfer;
    if (isa<ConvertLayoutOp>(op)) {
      ExchangeFigures after = llvm::cantFail(planExchange(now, target)).figures;
      proposal.scratchBytes =
          std::max(proposal.scratchBytes, after.scratchBytes);
      if (!after.barriers &&
          llvm::cantFail(planExchange(old, target)).figures.barriers)
        proposal.withoutBarriers.push_back(position);
      continue;
    }
    if (!isMemoryCopy(op) || traitsOf(old).isLayoutBound)
      return std::nullopt;
    ThreadMapping before(old, target), after(now, target);
    // With cp.async, tf.copy also waits for the asynchronous copies before it.
    if (before.usesAsyncCopy && !after.usesAsyncCopy)
      return std::nullopt;
    // Where no block is stated, the splits say how many threads it has.
    if (!blockSizeOf(op) && before.shard && after.shard &&
        before.shard->threads() != after.shard->threads())
      return std::nullopt;
    proposal.inStep &= after.isOneToOne();
    bool keepsThreads = before.shard == after.shard ||
                        (change.repair.kind == Repair::Kind::Order &&
                         before.isOneToOne() && after.isOneToOne());
    if (!keepsThreads || before.matrix != after.matrix)
      proposal.remapped.push_back(position);
  }
  proposal.change = std::move(change);
  return proposal;
}

std::optional<BarrierPlacer::Copies>
Proposal::barriers(const KernelProgram &kernel,
                   const BarrierPlacer &placer) const {
  SmallVector<Operation *> ops;
  for (size_t index : llvm::make_first_range(change.copies))
    ops.push_back(kernel.ops[index]);
  BarrierPlacer::Copies needed;
  for (ArrayRef<size_t> rest = remapped; !rest.empty();) {
    BarrierPlacer::Copies together;
    do
      together.insert(ops[rest.consume_front()]);
    while (inStep && !rest.empty());
    if (failed(placer.addForNewSplit(together, needed)))
      return std::nullopt;
  }
  for (size_t position : withoutBarriers)
    placer.addForLostBarriers(ops[position], needed);
  return needed;
}

std::vector<Proposal>
ProposalCache::find(ArrayRef<CopyProgram::Use> uses,
                    function_ref<std::vector<Change>()> search) {
  llvm::SmallSetVector<size_t, 2> indices;
  std::vector<int64_t> key;
  for (const CopyProgram::Use &use : uses) {
    const CopyProgram::WeightedCopy &copy = kernel.program.copies[use.copy];
    Operation *op = kernel.ops[use.copy];
    llvm::append_values(key, groups[use.copy], int(use.role), copy.times,
                        copy.holdersMayDiffer, isMemoryCopy(op),
                        indices.insert(use.copy));
  }
  auto [entry, isNew] = known.try_emplace(std::move(key));
  if (isNew)
    for (Change &change : search())
      if (auto proposal = Proposal::of(std::move(change), kernel))
        entry->second.push_back(std::move(*proposal));

  std::vector<Proposal> proposals = entry->second;
  for (Proposal &proposal : proposals) {
    auto alike = std::exchange(proposal.change.copies, {});
    for (auto [index, transfer] :
         llvm::zip_equal(indices, llvm::make_second_range(alike)))
      proposal.change.copies[index] = std::move(transfer);
  }
  return proposals;
}
