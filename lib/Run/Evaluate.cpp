//===- Evaluate.cpp - A kernel of copies, run on the host -----------------===//

#include "tf/Run/Evaluate.h"

#include "HostTile.h"
#include "Scalars.h"

#include "tf/Analysis/TransferOf.h"
#include "tf/Dialect/Diagnostics.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tf;

namespace {

bool onlySynchronizes(Operation *op) {
  return isa<gpu::BarrierOp, AsyncCommitOp, AsyncWaitOp, gpu::ReturnOp,
             scf::YieldOp>(op);
}

bool contains(gpu::GPUFuncOp kernel, function_ref<bool(Operation *)> wanted) {
  return kernel.getBody()
      .walk([&](Operation *op) { return WalkResult(failure(wanted(op))); })
      .wasInterrupted();
}

bool writesGlobalMemory(Operation *op) {
  auto copy = dyn_cast<TransferOpInterface>(op);
  return copy && copy.describeTransfer().destination.space == TileSpace::Global;
}

class Evaluator {
public:
  Evaluator(gpu::GPUFuncOp kernel, const runtime::Signature &launch,
            HostArguments &arguments)
      : launch(launch), arguments(arguments), scalars(kernel, arguments) {}

  /// With no block, each copy moves its whole tile.
  LogicalResult runBlock(gpu::GPUFuncOp kernel, std::optional<int64_t> index) {
    block = index;
    return run(kernel.front());
  }

  int64_t writtenElements = 0;

private:
  LogicalResult run(Block &body) {
    for (Operation &op : body)
      if (!onlySynchronizes(&op) && failed(run(&op)))
        return failure();
    return success();
  }

  LogicalResult run(Operation *op) {
    return llvm::TypeSwitch<Operation *, LogicalResult>(op)
        .Case<scf::ForOp, scf::IfOp, gpu::BlockIdOp, GlobalOp, AllocSharedOp,
              TileViewOpInterface, TransferOpInterface>(
            [&](auto known) { return visit(known); })
        .Case<gpu::GridDimOp, gpu::BlockDimOp>([&](auto size) {
          const auto &extents =
              isa<gpu::GridDimOp>(op) ? launch.grid : launch.block;
          scalars.set(size, extents[size_t(size.getDimension())]);
          return success();
        })
        .Default([&](Operation *) -> LogicalResult {
          if (failed(scalars.evaluate(op)))
            return op->emitOpError("has no defined result in this launch");
          return success();
        });
  }

  /// All at once, since a loop may swap its values.
  void assign(ValueRange targets, ValueRange sources) {
    SmallVector<std::variant<int64_t, HostTile>, 1> values;
    for (Value source : sources)
      if (isa<TileType>(source.getType()))
        values.emplace_back(tiles.at(source));
      else
        values.emplace_back(scalars[source]);
    for (auto [target, value] : llvm::zip_equal(targets, values))
      if (auto *tile = std::get_if<HostTile>(&value))
        tiles[target] = std::move(*tile);
      else
        scalars.set(target, std::get<int64_t>(value));
  }

  LogicalResult visit(scf::ForOp loop) {
    int64_t step = scalars[loop.getStep()];
    int64_t end = scalars[loop.getUpperBound()];
    if (step <= 0)
      return loop.emitOpError("has the step ") << step << " in this launch";
    assign(loop.getRegionIterArgs(), loop.getInitArgs());
    for (int64_t i = scalars[loop.getLowerBound()]; i < end;) {
      scalars.set(loop.getInductionVar(), i);
      if (failed(run(*loop.getBody())))
        return failure();
      assign(loop.getRegionIterArgs(), loop.getYieldedValues());
      if (llvm::AddOverflow(i, step, i))
        break;
    }
    assign(loop.getResults(), loop.getRegionIterArgs());
    return success();
  }

  LogicalResult visit(scf::IfOp branch) {
    Block *taken = scalars[branch.getCondition()] ? branch.thenBlock()
                                                  : branch.elseBlock();
    if (!taken)
      return success();
    if (failed(run(*taken)))
      return failure();
    assign(branch.getResults(), taken->getTerminator()->getOperands());
    return success();
  }

  LogicalResult visit(gpu::BlockIdOp op) {
    auto dimension = size_t(op.getDimension());
    int64_t index = *block;
    for (uint32_t extent : ArrayRef(launch.grid).take_front(dimension))
      index /= extent;
    scalars.set(op, index % launch.grid[dimension]);
    return success();
  }

  LogicalResult visit(GlobalOp op) {
    auto modes = scalars.modesOf(op);
    if (!modes)
      return diagnose(op, modes.takeError());
    const ComposedLayout &layout = op.getType().getMemoryLayout();
    unsigned buffer = cast<BlockArgument>(op.getBuffer()).getArgNumber();
    int64_t index = op.getIndex() ? scalars[op.getIndex()] : 0;
    HostTile tile{.bytes = arguments[buffer].bytes,
                  .elementType = op.getType().getElementType(),
                  .base = int64_t(op.getOffset() + op.getStep() * index),
                  .origin = layout.offset,
                  .swizzle = layout.swizzle};
    for (const Leaves &mode : *modes)
      tile.addMode(mode);
    tiles[op] = std::move(tile);
    return success();
  }

  LogicalResult visit(AllocSharedOp op) {
    tiles[op] = allocateTile(op.getType());
    return success();
  }

  LogicalResult visit(TileViewOpInterface op) {
    auto indices = llvm::map_to_vector(
        op.getViewIndices(), [&](Value index) { return scalars[index]; });
    if (llvm::any_of(indices, [](int64_t index) { return index < 0; }))
      return op.emitOpError("has a negative index in this launch");
    HostTile view = viewOf(op, tiles.at(op.getViewedTile()), indices);
    tiles[op->getResult(0)] = std::move(view);
    return success();
  }

  LogicalResult visit(TransferOpInterface op) {
    CopyDescription copy = op.describeTransfer();
    if (!copiers.contains(op)) {
      llvm::Expected<Transfer> transfer = transferOf(op, /*unstatedThreads=*/1);
      if (!transfer)
        return diagnose(op, transfer.takeError());
      copiers.try_emplace(op, std::move(*transfer), copy, op->getAttr("fill"),
                          conversionRuleOf(op));
    }
    // A copy's only indices are its run-time valid extents, in order.
    SmallVector<int64_t> extents;
    for (Value operand : op->getOperands())
      if (operand.getType().isIndex())
        extents.push_back(scalars[operand]);
    copiers.at(op).setExtents(extents);
    Value destination = copy.destination.value;
    if (copy.destination.space == TileSpace::Register)
      tiles[destination] = allocateTile(cast<TileType>(destination.getType()));
    ByRole<const HostTile *> sides{&tiles.at(op->getOperand(0)),
                                   &tiles.at(destination)};
    HostTile picked;
    if (copy.picksRows) {
      const HostTile *&side = copy.source.space == TileSpace::Global
                                  ? sides.source
                                  : sides.destination;
      picked = withPickedRows(*side, tiles.at(op->getOperands().back()));
      side = &picked;
    }
    llvm::Expected<int64_t> written =
        copiers.at(op).copy(*sides.source, *sides.destination, block);
    if (!written)
      return emitError(op.getLoc(), llvm::toString(written.takeError()));
    if (copy.destination.space == TileSpace::Global)
      writtenElements += *written;
    return success();
  }

  const runtime::Signature &launch;
  HostArguments &arguments;
  std::optional<int64_t> block;
  Scalars scalars;
  DenseMap<Value, HostTile> tiles;
  DenseMap<Operation *, Copier> copiers;
};

} // namespace

bool tf::isKernelOfCopies(gpu::GPUFuncOp kernel) {
  auto isCarried = [](Type type) {
    return type.isIntOrIndex() || isa<TileType>(type);
  };
  return !contains(kernel, [&](Operation *op) {
    if (isa<scf::ForOp, scf::IfOp>(op))
      return !llvm::all_of(op->getResultTypes(), isCarried);
    return !onlySynchronizes(op) && !Scalars::isArithmetic(op) &&
           !isa<gpu::BlockIdOp, gpu::GridDimOp, gpu::BlockDimOp, GlobalOp,
                AllocSharedOp, WindowOp, PermuteOp, ReshapeOp, BroadcastOp,
                StridedOp, CopyOp, AsyncCopyOp, LoadOp, StoreOp,
                ConvertLayoutOp>(op);
  });
}

FailureOr<int64_t> tf::evaluateCopies(gpu::GPUFuncOp kernel,
                                      const runtime::Signature &launch,
                                      HostArguments &arguments) {
  if (!contains(kernel, writesGlobalMemory))
    return 0;
  Evaluator evaluator(kernel, launch, arguments);
  // Blocks with no index and no memory of their own all see the same tiles, so
  // between them they copy each tile whole.
  if (!contains(kernel, llvm::IsaPred<gpu::BlockIdOp, AllocSharedOp>)) {
    if (failed(evaluator.runBlock(kernel, std::nullopt)))
      return failure();
    return evaluator.writtenElements;
  }
  int64_t blocks = int64_t(launch.grid[0]) * launch.grid[1] * launch.grid[2];
  for (int64_t block = 0; block < blocks; ++block)
    if (failed(evaluator.runBlock(kernel, block)))
      return failure();
  return evaluator.writtenElements;
}
