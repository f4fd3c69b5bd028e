//===- PlannedBody.cpp - The ops of a planned copy ------------------------===//

#include "tf/Kernel/KernelBuilder.h"
#include "tf/Planner/PlanCopy.h"
#include "tf/Transfer/Axes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tf;

namespace {

/// The views that a block has of one tensor and of that tensor's stage.
struct BlockViews {
  Value tile, stage;

  Value in(Space space) const {
    switch (space) {
    case Space::Global:
      return tile;
    case Space::Shared:
      return stage;
    case Space::Register:
      return nullptr;
    }
    llvm_unreachable("every space is handled");
  }
};

/// Throughout, a null index stands for one that is always 0.
class PlanBuilder : KernelBuilder {
public:
  PlanBuilder(CopyOp copy, const PlannedCopy &plan)
      : KernelBuilder(copy), plan(plan),
        tensors{copy.getSource(), copy.getDestination()} {}

  void build() {
    setLaunchShape(plan.threads, plan.blocks());
    markAsRequested(tensors.source, tensors.destination);
    blockId = gpu::BlockIdOp::create(*this, gpu::Dimension::x);
    Value block = named("block", blockId);
    // The edges take the first blocks, so that they never run alone at the end.
    for (const CopyRegion &edge :
         reverse(ArrayRef(plan.regions).drop_front())) {
      scf::IfOp branch = createIf(arith::CmpIPredicate::ult, block,
                                  edge.blocks(), /*withElse=*/true);
      setInsertionPoint(branch.thenYield());
      buildRegion(edge, block);
      setInsertionPoint(branch.elseYield());
      block = apply<arith::SubIOp>(block, edge.blocks());
    }
    buildRegion(plan.regions.front(), block);
  }

private:
  static StringRef nameOf(Role role) {
    return role == Role::Source ? "src" : "dst";
  }

  /// The type of `operand`, with the elements of one of the two tensors.
  TileType typeOf(ArrayRef<int64_t> shape, const tf::Operand &operand,
                  Role tensor) {
    return tileType(shape, operand,
                    cast<TileType>(tensors[tensor].getType()).getElementType());
  }

  Value scale(Value value, int64_t factor) {
    return factor == 1 ? value : apply<arith::MulIOp>(value, factor);
  }
  Value add(Value sum, Value term) {
    return sum ? arith::AddIOp::create(*this, sum, term) : term;
  }
  scf::IfOp createIf(arith::CmpIPredicate predicate, Value left, int64_t right,
                     bool withElse) {
    Value condition =
        arith::CmpIOp::create(*this, predicate, left, constant(right));
    return scf::IfOp::create(*this, condition, withElse);
  }

  /// Delinearizes a block's number into its tile's number on each axis.
  SmallVector<Value> tileNumbers(const CopyRegion &region, Value block) {
    SmallVector<Value> numbers(region.axes.size());
    for (const GridDigit &digit : region.grid) {
      Value value = block;
      if (&digit != &region.grid.back()) {
        value = apply<arith::RemUIOp>(block, digit.count);
        block = apply<arith::DivUIOp>(block, digit.count);
      }
      numbers[digit.axis] = add(numbers[digit.axis], scale(value, digit.scale));
    }
    return numbers;
  }

  /// Turns each tile number into the position that GridAxis defines.
  SmallVector<Value> tilePositions(const CopyRegion &region,
                                   SmallVector<Value> numbers) {
    Shape farthest(region.axes.size());
    for (const GridDigit &digit : region.grid)
      farthest[digit.axis] += (digit.count - 1) * digit.scale;
    for (auto [value, reached, axis] : zip(numbers, farthest, region.axes)) {
      if (reached)
        value = scale(value, axis.pace);
      if (reached * axis.pace > axis.last)
        value = apply<arith::MinUIOp>(value, axis.last);
    }
    return numbers;
  }

  /// How many of the region's steps the tile lies past its tensor's base.
  Value tileIndex(const CopyRegion &region, Role role,
                  ArrayRef<Value> positions) {
    Value index;
    for (auto [position, axis] : zip(positions, region.axes))
      if (int64_t weight = axis.weight[role]) {
        Value steps = position;
        if (weight < 0)
          steps = arith::SubIOp::create(*this, constant(axis.last), position);
        index = add(index, scale(steps, std::abs(weight)));
      }
    return index;
  }

  /// A tensor's stage, which is allocated as `operand` at its first use.
  Value stageOf(Role role, ArrayRef<int64_t> shape,
                const tf::Operand &operand) {
    if (!stages[role]) {
      InsertionGuard guard(*this);
      setInsertionPoint(blockId);
      stages[role] =
          named(nameOf(role) + "_memory",
                AllocSharedOp::create(*this, typeOf(shape, operand, role),
                                      getStringAttr(nameOf(role) + "_stage")));
    }
    return stages[role];
  }

  /// The views of the tensor that is the `role` of `copy`.
  BlockViews createViews(const Transfer &copy, Role role, Value index,
                         int64_t step) {
    auto view = [&](StringRef suffix, Value whole, Role side, Value at) {
      Type type = typeOf(copy.shape, copy.operand(side), role);
      return named(nameOf(role) + suffix,
                   StridedOp::create(*this, type, whole, at, at ? step : 1));
    };
    Value tile = view("_tile", tensors[role], role, index);
    const tf::Operand &other = copy.operand(otherRole(role));
    if (other.space != Space::Shared)
      return {tile};
    // tf.strided takes no swizzle, but a swizzled tile never moves in its
    // stage.
    if (!other.layout.swizzle.isIdentity())
      return {tile, stageOf(role, copy.shape, other)};
    int64_t elements = plan.stageElements[role];
    Value flat = stageOf(role, elements,
                         {.space = Space::Shared,
                          .layout = {Layout(elements, 1)},
                          .alignBytes = plan.stageAlignBytes});
    // A poorly aligned tile lies as far into its stage as into its first span.
    Value shift;
    if (int64_t span = copy.widthBytes * 8 / other.elementBits;
        other.alignBytes < copy.widthBytes)
      shift = apply<arith::RemUIOp>(index, span / step);
    return {tile, view("_stage", flat, otherRole(role), shift)};
  }

  /// The data starts as the source's, and becomes the destination's with the
  /// one copy that neither loads registers nor fills or drains a stage.
  void buildCopies(ArrayRef<Transfer> copies, ByRole<BlockViews> views,
                   Role tensor) {
    Value registers;
    for (const Transfer &copy : copies) {
      if (copy.source.space == Space::Shared)
        gpu::BarrierOp::create(*this);
      Value source = copy.source.inMemory()
                         ? views[tensor].in(copy.source.space)
                         : registers;
      if (!copy.source.inMemory() ||
          copy.source.space == copy.destination.space)
        tensor = Role::Destination;
      Operation *op =
          createTransfer(copy, source, views[tensor].in(copy.destination.space),
                         typeOf(copy.shape, copy.destination, tensor));
      if (copy.source.space == Space::Global && plan.prefetchBytes)
        op->setAttr(TileFerryDialect::kPrefetchAttrName,
                    getI64IntegerAttr(plan.prefetchBytes));
      if (op->getNumResults())
        registers = named("values", op->getResult(0));
    }
  }

  void buildRegion(const CopyRegion &region, Value block) {
    SmallVector<Value> numbers = tileNumbers(region, block),
                       positions = tilePositions(region, numbers);
    ByRole<Value> indices;
    ByRole<BlockViews> views;
    ByRole<const Transfer *> outermost{&region.copies.front(),
                                       &region.copies.back()};
    for (Role role : kRoles) {
      indices[role] = tileIndex(region, role, positions);
      views[role] =
          createViews(*outermost[role], role, indices[role], region.step[role]);
    }
    buildCopies(region.copies, views, Role::Source);
    if (!region.ends)
      return;
    // The barrier before each end also orders it after any other thread that
    // wrote the same bytes by sectors.
    const auto &[axis, head, tail] = *region.ends;
    for (auto [end, number] :
         {std::pair(&head, int64_t{0}), {&tail, region.axes[axis].tiles - 1}}) {
      InsertionGuard guard(*this);
      setInsertionPoint(createIf(arith::CmpIPredicate::eq, numbers[axis],
                                 number, /*withElse=*/false)
                            .thenYield());
      views.destination =
          createViews(*end, Role::Destination, indices.destination,
                      region.step.destination);
      buildCopies(*end, views, Role::Destination);
    }
  }

  const PlannedCopy &plan;
  ByRole<Value> tensors, stages;
  gpu::BlockIdOp blockId;
};

} // namespace

void tf::replaceWithPlan(CopyOp copy, const PlannedCopy &plan) {
  PlanBuilder(copy, plan).build();
  copy.erase();
}
