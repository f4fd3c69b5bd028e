//===- PathPlanner.h - One instruction sequence for a copy ----------------===//

#ifndef TF_LIB_TRANSFER_PATHPLANNER_H
#define TF_LIB_TRANSFER_PATHPLANNER_H

#include "Placement.h"
#include "tf/Transfer/Plan.h"

namespace tf {

/// The cheapest path that needs nothing beyond what the types promise. A pinned
/// width only caps it.
llvm::Expected<Path> planPath(const Transfer &transfer, const Target &target);

/// The widest access to a space, in bytes, that the target and the pin allow.
int widestAccess(const Transfer &transfer, const Target &target, Space space);

/// A thread's values in address order, from which each kind of instruction cuts
/// its accesses.
struct Runs {
  const Target &target;
  Path &path;
  ByRole<std::optional<Placement>> placement;
  std::vector<int> order;
  /// For each position, how many values from it on are contiguous on every
  /// memory side.
  std::vector<int> length;

  /// Also fills `path.loadedAs`.
  Runs(const Target &target, Path &path);

  /// Each fails, naming the rule, where its instruction is not legal.
  llvm::Expected<ByRole<SidePlan>> cutPlain();
  llvm::Expected<ByRole<SidePlan>> cutAsync(Opcode opcode);
  llvm::Expected<ByRole<SidePlan>> cutMatrices();
  llvm::Expected<ByRole<SidePlan>> cutShifted();
};

} // namespace tf

#endif // TF_LIB_TRANSFER_PATHPLANNER_H
