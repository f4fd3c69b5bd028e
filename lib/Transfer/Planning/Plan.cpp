//===- Plan.cpp - The paths of a copy, and the check that picks one -------===//

#include "tf/Transfer/Plan.h"

#include "Atoms/VectorAtom.h"
#include "Refine.h"
#include "tf/Support/Error.h"

using namespace tf;

namespace {

size_t accessCount(const Path &path) {
  auto isWhole = [](const Access &access) { return !access.wider.size; };
  return llvm::count_if(path.sides.source.accesses, isWhole) +
         llvm::count_if(path.sides.destination.accesses, isWhole);
}

std::optional<Path> planRefined(const Refinement &refinement,
                                const Target &target) {
  std::optional<Path> path =
      llvm::expectedToOptional(planPath(refinement.transfer, target));
  if (path)
    path->conditions = refinement.conditions;
  return path;
}

/// A path with fewer accesses than `narrow`, if run-time values can allow one.
std::optional<Path> planWidePath(const Path &narrow, const Target &target) {
  const Transfer &transfer = narrow.transfer;
  ByRole<int> widest;
  for (Role role : kRoles)
    widest[role] = widestAccess(transfer, target, transfer.operand(role).space);

  std::optional<Path> best;
  UnitLeaves bestUnits;
  for (const UnitLeaves &units : unitLeafChoices(transfer)) {
    Refinement refinement = refine(transfer, units, widest);
    if (refinement.conditions.empty())
      continue;
    std::optional<Path> path = planRefined(refinement, target);
    if (path && accessCount(*path) < accessCount(best ? *best : narrow)) {
      best = std::move(path);
      bestUnits = units;
    }
  }
  if (!best)
    return best;
  // Ask for no more alignment than the accesses use.
  ByRole<int> used = widest;
  for (Role role : kRoles)
    if (best->geometry.memory[role])
      used[role] = std::min(
          widest[role],
          vectorAtomOf(best->via).contiguousBytes(target, best->sides[role]));
  if (used == widest)
    return best;
  return planRefined(refine(transfer, bestUnits, used), target);
}

/// A path for tiles that no run-time extent cuts, if masks cost more than a
/// predicate.
std::optional<Path> planInteriorPath(const Path &masked, const Target &target) {
  auto standsIn = [](const Access &access) { return access.wider.size; };
  if (llvm::none_of(kRoles, [&](Role role) {
        const SidePlan &side = masked.sides[role];
        return !masked.masks.runTimeModes(role).empty() &&
               (masked.traits().isAsynchronous ||
                llvm::any_of(side.accesses, standsIn));
      }))
    return std::nullopt;
  Refinement interior{masked.transfer, masked.conditions};
  for (auto [mode, valid] : llvm::enumerate(interior.transfer.valid)) {
    if (valid.isStatic())
      continue;
    valid = masked.transfer.shape[mode];
    interior.conditions.push_back({Condition::Kind::ValidAtLeast, Role::Source,
                                   int(mode), valid.factor()});
  }
  return planRefined(interior, target);
}

llvm::Error checkPinnedWidth(const Path &path, const Target &target) {
  int pinned = path.transfer.widthBytes, width = pinned;
  for (Role role : kRoles)
    if (path.geometry.memory[role])
      width = std::min(width, path.sides[role].widthBytes());
  if (width == pinned)
    return llvm::Error::success();
  if (path.transfer.valid.empty())
    return makeError("the width is pinned to {0} B, but at most {1} B is legal",
                     pinned, width);
  // A pin speaks of whole tiles, and an edge may leave no whole vector.
  Transfer whole = path.transfer;
  whole.valid.clear();
  return planTransfer(whole, target).takeError();
}

} // namespace

int SidePlan::widthBytes() const {
  int widest = 0;
  for (const Access &access : accesses)
    widest = std::max(widest, access.widthBytes);
  return widest;
}

std::string Path::instruction() const {
  return vectorAtomOf(via).instruction(*this);
}

llvm::Expected<Path> tf::planPath(const Transfer &transfer,
                                  const Target &target) {
  if (!atomOf(transfer.via).traits.takesSplit)
    return makeError(
        "a copy via {0} deals its tile out itself, and takes no split",
        viaName(transfer.via));
  Path path{.transfer = transfer, .via = transfer.via};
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
  if (llvm::Error error =
          vectorAtomOf(transfer.via).cut(runs).moveInto(path.sides))
    return error;
  return path;
}

llvm::Expected<Plan> tf::planTransfer(const Transfer &transfer,
                                      const Target &target) {
  llvm::Expected<Path> narrow = planPath(transfer, target);
  if (!narrow)
    return narrow.takeError();
  if (llvm::Error error = checkPinnedWidth(*narrow, target))
    return error;

  Plan plan;
  std::optional<Path> wide = planWidePath(*narrow, target);
  if (std::optional<Path> interior =
          planInteriorPath(wide ? *wide : *narrow, target))
    plan.paths.push_back(std::move(*interior));
  if (wide)
    plan.paths.push_back(std::move(*wide));
  plan.paths.push_back(std::move(*narrow));
  return plan;
}
