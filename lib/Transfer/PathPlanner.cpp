//===- PathPlanner.cpp - Choosing the instruction for a copy --------------===//

#include "PathPlanner.h"

#include "Count.h"
#include "tf/Model/Cost.h"
#include "tf/Support/Error.h"

using namespace tf;

namespace {

llvm::Expected<ByRole<SidePlan>> cut(Runs &runs, Via via) {
  switch (via) {
  case Via::AsyncCached:
    return runs.cutAsync(Opcode::AsyncCached);
  case Via::AsyncBypassing:
    return runs.cutAsync(Opcode::AsyncBypassing);
  case Via::Matrix:
    return runs.cutMatrices();
  case Via::Shifted:
    return runs.cutShifted();
  case Via::Tma:
    return makeError("TMA copies a whole tile at once, and takes no split");
  case Via::Spans:
  case Via::Sectors:
    return makeError("a copy by spans has its own order, and takes no split");
  case Via::Auto:
  case Via::LoadStore:
    break;
  }
  return runs.cutPlain();
}

/// Leaves the cheapest legal choice in the path, the earliest among equals.
bool chooseCheapest(Runs &runs, llvm::ArrayRef<Via> choices) {
  llvm::SmallVector<ByRole<SidePlan>, 2> legal;
  for (Via via : choices)
    if (auto sides = llvm::expectedToOptional(cut(runs, via)))
      legal.push_back(std::move(*sides));
  std::optional<int64_t> least;
  ByRole<SidePlan> *cheapest = legal.begin();
  for (ByRole<SidePlan> &sides : legal) {
    if (legal.size() == 1)
      break;
    std::swap(runs.path.sides, sides);
    int64_t cost = costOf(countNominal(runs.target, runs.path));
    std::swap(runs.path.sides, sides);
    if (!least || cost < *least) {
      least = cost;
      cheapest = &sides;
    }
  }
  if (!legal.empty())
    runs.path.sides = std::move(*cheapest);
  return !legal.empty();
}

llvm::Error chooseInstruction(Runs &runs) {
  const Transfer &transfer = runs.path.transfer;
  if (transfer.via == Via::Auto) {
    auto joins = [&](Space from, Space to) {
      return transfer.source.space == from && transfer.destination.space == to;
    };
    if (transfer.asynchronous && joins(Space::Global, Space::Shared) &&
        chooseCheapest(runs, {Via::AsyncBypassing, Via::AsyncCached}))
      return llvm::Error::success();
    if ((joins(Space::Shared, Space::Register) ||
         joins(Space::Register, Space::Shared)) &&
        chooseCheapest(runs, {Via::LoadStore, Via::Matrix}))
      return llvm::Error::success();
  }
  return cut(runs, transfer.via).moveInto(runs.path.sides);
}

} // namespace

llvm::Expected<Path> tf::planPath(const Transfer &transfer,
                                  const Target &target) {
  Path path{.transfer = transfer};
  if (llvm::Error error = Geometry::of(transfer).moveInto(path.geometry))
    return error;
  for (Role role : kRoles)
    if (const auto &map = path.geometry.memory[role];
        map && !hasNominalBinding(*map))
      return makeError("offsets in the {0} overflow: its run-time strides "
                       "would take them past 2^48",
                       roleName(role));
  if (llvm::Error error =
          Masks::of(transfer, path.geometry).moveInto(path.masks))
    return error;
  Runs runs(target, path);
  if (llvm::Error error = chooseInstruction(runs))
    return error;
  return path;
}
