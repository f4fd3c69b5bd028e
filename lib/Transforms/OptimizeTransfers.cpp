//===- OptimizeTransfers.cpp - Applying repairs ---------------------------===//

#include "Barriers.h"
#include "tf/Analysis/EfficiencyAnalysis.h"
#include "tf/Analysis/KernelProgram.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Model/Cost.h"
#include "tf/Repair/Changes.h"
#include "tf/Transfer/Exchange.h"
#include "tf/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/BuiltinOps.h"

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

bool movesMatrices(const Transfer &transfer, const Target &target) {
  if (transfer.source.inMemory() == transfer.destination.inMemory())
    return false;
  std::optional<Plan> plan =
      llvm::expectedToOptional(planTransfer(transfer, target));
  return plan && llvm::any_of(plan->paths, [](const Path &path) {
           return path.via() == Via::Matrix;
         });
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

/// One round of one kind of change, over one kernel as it was at the start.
class Sweep {
public:
  Sweep(gpu::GPUFuncOp kernel, KernelProgram found, bool remarks)
      : kernel(kernel), found(std::move(found)), program(this->found.program),
        target(*program.target), remarks(remarks) {
    for (auto [index, copy] : llvm::enumerate(program.copies)) {
      std::optional<TransferResult> result = llvm::expectedToOptional(
          analyzeTransfer(copy.transfer, target, {.causes = false}));
      if (result && result->exchange)
        scratchBytes = std::max(scratchBytes, result->exchange->scratchBytes);
      isOpen.push_back(result && fallsShort(result->efficiency, target));
      threads = std::max(threads, copy.transfer.blockThreads);
    }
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
        if (changes.empty() || llvm::any_of(changes, [&](const Change &change) {
              return relayOut(allocation, change);
            }))
          break;
      }
    }
  }

  void repairRegisters() {
    for (auto [web, uses] : llvm::zip(found.webs, program.registers)) {
      std::optional<Change> change =
          anyOpen(uses) ? changeRegisterLayout(program, uses) : std::nullopt;
      if (!change || !begin(*change, sharedBytes(scratchFor(*change))))
        continue;
      const Transfer &copy = change->copies[uses.front().copy];
      const ShardLayout &shard = copy.operand(uses.front().role).shard;
      setShard(web, shard, shard.values(copy.shape));
    }
  }

  void repairEach(decltype(changeSplit) find) {
    for (size_t copy = 0; copy < isOpen.size(); ++copy)
      if (std::optional<Change> change =
              isOpen[copy] ? find(program, copy) : std::nullopt)
        begin(*change, sharedBytes(scratchBytes));
  }

  void repairRoutes() {
    for (size_t copy = 0; copy < isOpen.size(); ++copy) {
      if (!isOpen[copy])
        continue;
      for (const Change &change : changeRoute(program, copy))
        if (begin(change, sharedBytes(scratchFor(change))))
          insertExchange(found.ops[copy], *change.copies.at(copy).shard());
    }
  }

private:
  bool anyOpen(ArrayRef<CopyProgram::Use> uses) const {
    return llvm::any_of(
        uses, [&](const CopyProgram::Use &use) { return isOpen[use.copy]; });
  }

  /// Nothing if it does not fit the target.
  std::optional<int64_t> sharedBytes(int64_t scratch) const {
    auto placement =
        llvm::expectedToOptional(placeSharedMemory(kernel, target, scratch));
    return placement ? std::optional(placement->totalBytes) : std::nullopt;
  }

  int64_t scratchFor(const Change &change) const {
    int64_t bytes =
        std::max(scratchBytes, change.exchange ? change.repair.sharedBytes : 0);
    for (const Transfer &copy : llvm::make_second_range(change.copies))
      if (!copy.source.inMemory() && !copy.destination.inMemory())
        bytes = std::max(
            bytes,
            llvm::cantFail(planExchange(copy, target)).figures.scratchBytes);
    return bytes;
  }

  bool relayOut(AllocSharedOp allocation, const Change &change) {
    TileType type = allocation.getType();
    allocation.getResult().setType(type.withMemoryTile(*change.tile));
    std::optional<int64_t> bytes = sharedBytes(scratchBytes);
    allocation.getResult().setType(type);
    if (!begin(change, bytes))
      return false;
    eraseUnusedViews(allocation);
    setMemoryTile(allocation, *change.tile);
    return true;
  }

  /// The barriers that the change needs; nothing if it cannot be made safe.
  std::optional<llvm::SetVector<Operation *>>
  barriersFor(const Change &change) const {
    llvm::SetVector<Operation *> barriers, together;
    // The copies of a buffer each get a split of their own.
    bool inStep = !change.tile;
    for (const auto &[index, now] : change.copies) {
      const Transfer &old = program.copies[index].transfer;
      if (!old.shard())
        continue;
      // In a matrix, lanes read and write for each other.
      bool isMatrix = movesMatrices(now, target);
      // And of the threads that hold one element, only the lowest stores it.
      inStep &= !isMatrix &&
                now.shard()->threads() * now.shard()->values(now.shape) <=
                    sizeOf(now.shape);
      if ((*old.shard() != *now.shard() &&
           change.repair.kind != Repair::Kind::Order) ||
          (isMatrix && !movesMatrices(old, target)))
        together.insert(found.ops[index]);
    }
    for (ArrayRef<Operation *> rest = together.getArrayRef(); !rest.empty();) {
      size_t count = inStep ? rest.size() : 1;
      auto needed = barriersForNewSplit({rest.begin(), rest.begin() + count});
      if (!needed)
        return std::nullopt;
      barriers.insert_range(*needed);
      rest = rest.drop_front(count);
    }
    return barriers;
  }

  /// If the change is safe and pays with `bytesAfter` of shared memory in use,
  /// makes all of it but the new types.
  bool begin(const Change &change, std::optional<int64_t> bytesAfter) {
    std::optional<int64_t> bytesBefore = sharedBytes(scratchBytes);
    if (!bytesBefore || !bytesAfter ||
        llvm::any_of(llvm::make_first_range(change.copies), [&](size_t index) {
          Operation *op = found.ops[index];
          return touched.contains(op) ||
                 (!isMemoryCopy(op) && !isa<ConvertLayoutOp>(op));
        }))
      return false;
    // What the kernel keeps in dynamic shared memory is not known.
    if (*bytesAfter > *bytesBefore && kernel
                                          .walk([](gpu::DynamicSharedMemoryOp) {
                                            return WalkResult::interrupt();
                                          })
                                          .wasInterrupted())
      return false;
    std::optional<llvm::SetVector<Operation *>> barriers = barriersFor(change);
    if (!barriers)
      return false;
    double saving = change.saving;
    for (Operation *op : *barriers)
      saving -= double(kBarrierMargin * barrierCost(threads)) *
                double(tripCountOf(op).staticTrips);
    double slowdown = occupancyLoss(target, threads, *bytesBefore, *bytesAfter);
    if (saving <= 0 || (kernelCost - saving) * slowdown > kernelCost)
      return false;

    kernelCost -= saving;
    scratchBytes = scratchFor(change);
    for (Operation *op : *barriers) {
      OpBuilder builder(op);
      gpu::BarrierOp::create(builder, op->getLoc());
    }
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
  /// By copy: whether it falls short.
  std::vector<bool> isOpen;
  /// The copies that `program` no longer describes.
  DenseSet<Operation *> touched;
  int64_t scratchBytes = 0;
  double kernelCost = costOf(program);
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
      sweep.repairEach(changeSplit);
    if (!sweep.changedAnything() && !keepPins)
      sweep.repairEach(changePins);
    if (!sweep.changedAnything())
      sweep.repairRoutes();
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
