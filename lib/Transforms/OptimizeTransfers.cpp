//===- OptimizeTransfers.cpp - Applying repairs ---------------------------===//

#include "Proposals.h"
#include "tf/Analysis/Calls.h"
#include "tf/Analysis/EfficiencyAnalysis.h"
#include "tf/Analysis/KernelProgram.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Model/Cost.h"
#include "tf/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace tf {
#define GEN_PASS_DEF_OPTIMIZETRANSFERSPASS
#include "tf/Transforms/Passes.h.inc"
} // namespace tf

using namespace mlir;
using namespace tf;

namespace {

/// A change must save this many times what the barriers that it needs cost.
constexpr int64_t kBarrierMargin = 4;

TileType withShard(Type type, const ShardLayout &shard) {
  auto tile = cast<TileType>(type);
  return TileType::get(tile.getContext(), tile.getShape(),
                       tile.getElementType(), TileSpace::Register,
                       ShardAttr::get(tile.getContext(), shard), 0);
}

/// Gives the tile a layout, and each of its views what follows from that.
void setMemoryTile(Value start, const MemoryTile &tile) {
  SmallVector<std::pair<Value, MemoryTile>> pending{{start, tile}};
  while (!pending.empty()) {
    auto [value, seen] = pending.pop_back_val();
    value.setType(cast<TileType>(value.getType()).withMemoryTile(seen));
    for (Operation *user : value.getUsers())
      if (auto view = dyn_cast<TileViewOpInterface>(user))
        pending.emplace_back(view->getResult(0),
                             llvm::cantFail(view.applyTo(seen)).tile);
  }
}

/// Erases the views of `tile` that lead to no copy: no layout has to suit them.
void eraseUnusedViews(Value tile) {
  llvm::SetVector<Operation *> views;
  auto addUsers = [&](Value value) {
    views.insert_range(llvm::make_filter_range(
        value.getUsers(), llvm::IsaPred<TileViewOpInterface>));
  };
  addUsers(tile);
  for (size_t next = 0; next < views.size(); ++next)
    addUsers(views[next]->getResult(0));
  for (Operation *view : llvm::reverse(views))
    if (view->use_empty())
      view->erase();
}

void setShard(const RegisterWeb &web, const ShardLayout &shard,
              int64_t values) {
  auto resize = [&](Type type) {
    return VectorType::get(values, cast<VectorType>(type).getElementType());
  };
  for (Value value : web.values)
    value.setType(isa<TileType>(value.getType())
                      ? Type(withShard(value.getType(), shard))
                      : resize(value.getType()));
  for (OpOperand *use : web.splats) {
    Operation *splat = use->get().getDefiningOp();
    VectorType type = resize(use->get().getType());
    if (type == use->get().getType())
      continue;
    Operation *copy = OpBuilder(splat).clone(*splat);
    copy->getResult(0).setType(type);
    if (auto constant = dyn_cast<arith::ConstantOp>(copy))
      constant.setValueAttr(
          cast<DenseElementsAttr>(constant.getValue()).resizeSplat(type));
    use->set(copy->getResult(0));
  }
}

/// Has a load or a store use `shard`, through a tf.convert_layout.
void insertExchange(Operation *op, const ShardLayout &shard) {
  OpBuilder builder(op);
  if (auto store = dyn_cast<StoreOp>(op)) {
    Value source = store.getSource();
    store.getSourceMutable().assign(ConvertLayoutOp::create(
        builder, op->getLoc(), withShard(source.getType(), shard), source,
        StringAttr()));
    return;
  }
  Value loaded = op->getResult(0);
  builder.setInsertionPointAfter(op);
  auto exchange = ConvertLayoutOp::create(
      builder, op->getLoc(), loaded.getType(), loaded, StringAttr());
  loaded.replaceAllUsesExcept(exchange, exchange);
  loaded.setType(withShard(loaded.getType(), shard));
}

void setClauses(TransferOpInterface op, const Transfer &old,
                const Transfer &now) {
  if (now.split != old.split)
    op.assignSplit(ShardAttr::get(op.getContext(), *now.split));
  if (now.via != old.via)
    op->setAttr("via", StringAttr::get(op.getContext(), viaName(now.via)));
  if (now.widthBytes != old.widthBytes)
    op->removeAttr("width");
  op->removeDiscardableAttr(TileFerryDialect::kEfficiencyAttrName);
}

std::vector<Change> listOf(std::vector<Change> changes) { return changes; }
std::vector<Change> listOf(std::optional<Change> change) {
  return change ? std::vector{std::move(*change)} : std::vector<Change>();
}

/// One round of one kind of change, over one kernel as it was at the start.
class Sweep {
public:
  Sweep(gpu::GPUFuncOp kernel, KernelProgram found, bool remarks)
      : kernel(kernel), found(std::move(found)), program(this->found.program),
        target(*program.target), remarks(remarks), placer(kernel) {
    SymbolTableCollection symbols;
    forEachOpRunBy(kernel, symbols, [&](Operation *op) {
      usesDynamicSharedMemory |= isa<gpu::DynamicSharedMemoryOp>(op);
    });
    weighCopies();
  }

  bool changedAnything() const { return !touched.empty(); }

  void repairBuffers() {
    for (auto [allocation, buffer] :
         llvm::zip(found.allocations, program.buffers)) {
      if (!anyOpen(buffer.uses))
        continue;
      // Padding may not be affordable where a swizzle is.
      for (int64_t maxBytes : {int64_t{0}, footprintBytes(buffer.tile)}) {
        std::vector<Change> changes =
            changeSharedLayout(program, buffer, maxBytes);
        if (changes.empty() || llvm::any_of(changes, [&](Change &change) {
              auto proposal = Proposal::of(std::move(change), found);
              return proposal && relayOut(allocation, *proposal);
            }))
          break;
      }
    }
  }

  void repairRegisters() {
    ProposalCache cache(found, groups);
    for (auto [web, uses] : llvm::zip(found.webs, program.registers)) {
      if (!anyOpen(uses))
        continue;
      for (const Proposal &proposal : cache.find(uses, [&] {
             return listOf(changeRegisterLayout(program, uses));
           })) {
        if (!begin(proposal))
          continue;
        const Transfer &copy = proposal.change.copies.at(uses.front().copy);
        const ShardLayout &shard = copy.operand(uses.front().role).shard;
        setShard(web, shard, shard.values(copy.shape));
      }
    }
  }

  /// `search` gives the changes of one copy, the best first.
  template <auto search>
  void repairEach() {
    ProposalCache cache(found, groups);
    for (size_t copy = 0; copy < groups.size(); ++copy) {
      CopyProgram::Use use{copy, Role::Source};
      if (!anyOpen(use))
        continue;
      for (const Proposal &proposal :
           cache.find(use, [&] { return listOf(search(program, copy)); }))
        if (begin(proposal) && proposal.change.exchange)
          insertExchange(found.ops[copy],
                         *proposal.change.copies.at(copy).shard());
    }
  }

private:
  /// Analyzes one copy of each group.
  void weighCopies() {
    llvm::StringMap<size_t> numbers;
    CopyProgram distinct{&target};
    for (auto [op, copy] : llvm::zip(found.ops, program.copies)) {
      auto [entry, isNew] = numbers.try_emplace(
          TransferSet::groupKey(op, op.describeTransfer(), target),
          numbers.size());
      groups.push_back(entry->second);
      tripsOf[op] = copy.times;
      if (!isNew) {
        int64_t &times = distinct.copies[entry->second].times;
        times = llvm::checkedAdd(times, copy.times).value_or(INT64_MAX);
        continue;
      }
      distinct.copies.push_back(copy);
      std::optional<TransferResult> result = llvm::expectedToOptional(
          analyzeTransfer(copy.transfer, target, {.causes = false}));
      if (result && result->exchange)
        scratchBytes = std::max(scratchBytes, result->exchange->scratchBytes);
      isOpen.push_back(result && fallsShort(result->efficiency, target));
      threads = std::max(threads, copy.transfer.blockThreads);
    }
    kernelCost = costOf(distinct);
  }

  bool anyOpen(ArrayRef<CopyProgram::Use> uses) const {
    return llvm::any_of(uses, [&](const CopyProgram::Use &use) {
      return isOpen[groups[use.copy]];
    });
  }

  /// Nothing if it does not fit the target.
  std::optional<int64_t> placeWith(int64_t scratch) const {
    auto placement =
        llvm::expectedToOptional(placeSharedMemory(kernel, target, scratch));
    return placement ? std::optional(placement->totalBytes) : std::nullopt;
  }

  /// The same, without a walk over the kernel for each copy.
  std::optional<int64_t> sharedBytes(int64_t scratch) {
    auto [entry, isNew] = sharedBytesByScratch.try_emplace(scratch);
    if (isNew)
      entry->second = placeWith(scratch);
    return entry->second;
  }

  bool relayOut(AllocSharedOp allocation, const Proposal &proposal) {
    const Change &change = proposal.change;
    TileType type = allocation.getType();
    allocation.getResult().setType(type.withMemoryTile(*change.tile));
    std::optional<int64_t> bytes = placeWith(scratchBytes);
    allocation.getResult().setType(type);
    if (!begin(proposal, bytes))
      return false;
    sharedBytesByScratch.clear();
    eraseUnusedViews(allocation);
    setMemoryTile(allocation, *change.tile);
    return true;
  }

  bool begin(const Proposal &proposal) {
    return begin(proposal,
                 sharedBytes(std::max(scratchBytes, proposal.scratchBytes)));
  }

  /// If the change is safe and pays with `bytesAfter` of shared memory in use,
  /// makes all of it but the new types.
  bool begin(const Proposal &proposal, std::optional<int64_t> bytesAfter) {
    const Change &change = proposal.change;
    std::optional<int64_t> bytesBefore = sharedBytes(scratchBytes);
    if (!bytesBefore || !bytesAfter ||
        llvm::any_of(llvm::make_first_range(change.copies), [&](size_t index) {
          return touched.contains(found.ops[index]);
        }))
      return false;
    // What the kernel keeps in dynamic shared memory is not known.
    if (*bytesAfter > *bytesBefore && usesDynamicSharedMemory)
      return false;
    std::optional<BarrierPlacer::Copies> barriers =
        proposal.barriers(found, placer);
    if (!barriers)
      return false;
    double saving = change.saving;
    auto costAt = [&](Operation *op) {
      return double(barrierCost(threads)) * double(tripsOf.lookup_or(op, 1));
    };
    // One that an exchange leaves behind was there before, so it is no risk.
    for (Operation *op : *barriers)
      saving -= costAt(op) * (isa<ConvertLayoutOp>(op) ? 1 : kBarrierMargin);
    double slowdown = occupancyLoss(target, threads, *bytesBefore, *bytesAfter);
    if (saving <= 0 || (kernelCost - saving) * slowdown > kernelCost)
      return false;

    kernelCost -= saving;
    scratchBytes = std::max(scratchBytes, proposal.scratchBytes);
    placer.insert(*barriers);
    for (const auto &[index, now] : change.copies) {
      setClauses(found.ops[index], program.copies[index].transfer, now);
      touched.insert(found.ops[index]);
    }
    if (remarks)
      emitRemark(found.ops[change.copies.begin()->first]->getLoc(),
                 "repaired: " + change.repair.summary);
    return true;
  }

  gpu::GPUFuncOp kernel;
  KernelProgram found;
  const CopyProgram &program;
  const Target &target;
  bool remarks;
  BarrierPlacer placer;
  bool usesDynamicSharedMemory = false;
  /// What sharedBytes has returned since the last change to a buffer.
  std::map<int64_t, std::optional<int64_t>> sharedBytesByScratch;
  /// By copy: its group of equal transfers.
  std::vector<size_t> groups;
  DenseMap<Operation *, int64_t> tripsOf;
  /// By group: whether it falls short.
  std::vector<bool> isOpen;
  /// The copies that `program` no longer describes.
  DenseSet<Operation *> touched;
  int64_t scratchBytes = 0;
  double kernelCost = 0;
  int threads = 1;
};

struct OptimizeTransfers
    : tf::impl::OptimizeTransfersPassBase<OptimizeTransfers> {
  using Base::Base;

  /// Makes changes of the first kind that has any, and returns whether it did.
  /// Those with a price come last, since the others may make them needless.
  bool improve(gpu::GPUFuncOp kernel, const Target &gpu) {
    Sweep sweep(kernel, llvm::cantFail(KernelProgram::of(kernel, gpu)),
                remarks);
    sweep.repairBuffers();
    if (!sweep.changedAnything())
      sweep.repairRegisters();
    if (!sweep.changedAnything())
      sweep.repairEach<changeSplit>();
    if (!sweep.changedAnything() && !keepPins)
      sweep.repairEach<changePins>();
    if (!sweep.changedAnything())
      sweep.repairEach<changeRoute>();
    return sweep.changedAnything();
  }

  void runOnOperation() override {
    // The analysis reports bad copies, so that the rest need not.
    if (failed(
            EfficiencyAnalysis::run(getOperation(), target, {.causes = false})))
      return signalPassFailure();
    getOperation().walk([&](gpu::GPUFuncOp kernel) {
      // Each change lowers the kernel's cost, so this ends.
      if (kernel.isKernel())
        while (improve(kernel, llvm::cantFail(targetOf(kernel, target))))
          continue;
    });
  }
};

} // namespace
