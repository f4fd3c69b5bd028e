//===- PlanCopy.cpp - A whole kernel for a copy between two tensors -------===//

#include "tf/Planner/PlanCopy.h"

#include "Edges.h"
#include "Regions.h"
#include "tf/Support/Error.h"

using namespace tf;
using namespace tf::planner;

int64_t CopyRegion::blocks() const {
  int64_t count = 1;
  for (const GridDigit &digit : grid)
    count *= digit.count;
  return count;
}

llvm::SmallVector<std::pair<const Transfer *, int64_t>>
CopyRegion::listCopies() const {
  llvm::SmallVector<std::pair<const Transfer *, int64_t>> list;
  for (const Transfer &copy : copies)
    list.emplace_back(&copy, blocks());
  if (ends)
    for (const Transfer *end : {&ends->head, &ends->tail})
      list.emplace_back(end, blocks() / axes[ends->axis].tiles);
  return list;
}

int64_t PlannedCopy::blocks() const {
  int64_t count = 0;
  for (const CopyRegion &region : regions)
    count += region.blocks();
  return count;
}

bool tf::leavesAllOpen(const Transfer &copy) {
  return llvm::all_of(kRoles,
                      [&](Role role) {
                        return copy.operand(role).space == Space::Global &&
                               !copy.operand(role).hasPickedRows;
                      }) &&
         !copy.split && copy.via == Via::Auto && !copy.widthBytes &&
         copy.valid.empty();
}

llvm::Expected<PlannedCopy>
tf::planCopy(const Transfer &copy, const Target &target, const Tuning &tuning) {
  if (llvm::Error error = verifyOperands(copy))
    return error;
  llvm::Expected<CopyAxes> loops = axesOf(copy, Role::Destination);
  if (!loops)
    return loops.takeError();
  Boxes boxes = cutIntoBoxes(copy, std::move(*loops), target);
  CopyKind kind = boxes.front().kind(target);
  const CostVector &weights = tuning.weightsFor(kind);
  // Further edges are cut only if shifted loads prove to be worth them.
  std::optional<Boxes> cleared = clearSourceEnds(copy, boxes, target);
  boxes.front().mayShiftLoads = cleared.has_value();
  llvm::Expected<Tiling> tiling = findTiling(boxes.front(), weights, target);
  if (tiling && tiling->layout.shifted.source && cleared &&
      cleared->size() > boxes.size()) {
    boxes = std::move(*cleared);
    tiling = findTiling(boxes.front(), weights, target);
  }
  if (!tiling)
    return tiling.takeError();
  const BlockOrder &order = tuning.orderFor(kind);
  PlannedCopy plan = planBulk(boxes.front(), *tiling, order, target);
  plan.kind = kind;
  for (const Box &edge : llvm::drop_begin(boxes))
    if (llvm::Error error = planEdge(edge, plan.threads, order, target)
                                .moveInto(plan.regions.emplace_back()))
      return error;
  if (plan.blocks() > INT32_MAX)
    return makeError("the copy needs {0} blocks, but a grid has at most {1}",
                     plan.blocks(), INT32_MAX);
  return plan;
}
