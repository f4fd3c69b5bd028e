//===- Refine.cpp - Assuming more than the types promise ------------------===//

#include "Refine.h"

#include <numeric>

using namespace tf;
using Check = Condition::Kind;

namespace {

llvm::SmallVector<std::optional<int>> unitChoices(const Operand &operand) {
  llvm::SmallVector<std::optional<int>> choices{std::nullopt};
  if (!operand.inMemory() || operand.hasPickedRows ||
      operand.layout.layout.isStatic())
    return choices;
  for (auto [index, leaf] : llvm::enumerate(operand.layout.layout.leaves())) {
    if (leaf.extent == 1)
      continue;
    if (leaf.stride == 1)
      return {std::nullopt};
    if (leaf.stride == Entry::runTime())
      choices.push_back(index);
  }
  return choices;
}

Layout mapStrides(const Layout &layout,
                  llvm::function_ref<Entry(const Leaf &)> strideOf) {
  if (layout.isLeaf())
    return {layout.leaf().extent, strideOf(layout.leaf())};
  std::vector<Layout> modes;
  for (const Layout &mode : layout.modes())
    modes.push_back(mapStrides(mode, strideOf));
  return Layout::tuple(std::move(modes));
}

void refineOperand(Refinement &refinement, Role role, std::optional<int> unit,
                   int alignBytes) {
  Operand &operand = refinement.transfer.operand(role);
  auto require = [&](Check check, int index, int64_t number) {
    refinement.conditions.push_back({check, role, index, number});
  };
  if (operand.alignBytes < alignBytes) {
    operand.alignBytes = alignBytes;
    require(Check::BaseBytesMultipleOf, 0, alignBytes);
  }
  // One check cannot vouch for every index.
  if (operand.hasPickedRows)
    return;
  int64_t elements = std::max(1, alignBytes * 8 / operand.elementBits);
  if (int64_t &divisor = operand.layout.offsetDivisor; divisor % elements) {
    divisor = std::lcm(divisor, elements);
    require(Check::OffsetMultipleOf, 0, elements);
  }
  if (operand.layout.layout.isStatic())
    return;
  int index = -1;
  operand.layout.layout =
      mapStrides(operand.layout.layout, [&](const Leaf &leaf) -> Entry {
        if (++index == unit) {
          require(Check::StrideEquals, index, 1);
          return 1;
        }
        if (leaf.stride.isStatic() || leaf.extent == 1 ||
            leaf.stride.factor() % elements == 0)
          return leaf.stride;
        require(Check::StrideMultipleOf, index, elements);
        return Entry::runTime(std::lcm(leaf.stride.factor(), elements));
      });
}

} // namespace

llvm::SmallVector<UnitLeaves, 1> tf::unitLeafChoices(const Transfer &transfer) {
  llvm::SmallVector<UnitLeaves, 1> choices;
  for (std::optional<int> source : unitChoices(transfer.source))
    for (std::optional<int> destination : unitChoices(transfer.destination))
      choices.push_back({source, destination});
  return choices;
}

Refinement tf::refine(const Transfer &transfer, const UnitLeaves &units,
                      const ByRole<int> &alignBytes) {
  Refinement refinement{transfer};
  for (Role role : kRoles)
    if (transfer.operand(role).inMemory())
      refineOperand(refinement, role, units[role], alignBytes[role]);
  return refinement;
}
