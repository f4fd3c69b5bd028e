//===- Runs.h - A thread's values, as contiguous runs ---------------------===//

#ifndef TF_LIB_TRANSFER_PLANNING_RUNS_H
#define TF_LIB_TRANSFER_PLANNING_RUNS_H

#include "Placement.h"
#include "tf/Transfer/Plan.h"

namespace tf {

/// The widest access to a space, in bytes, that the target has.
int widestBytesIn(const Target &target, Space space);
/// The same, or the transfer's pinned width if that is less.
int widestAccess(const Transfer &transfer, const Target &target, Space space);

/// A thread's values in address order, from which each atom cuts its accesses.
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

  /// Cuts the runs into the widest vectors that follow the masks of `role` and
  /// are aligned on every side in `aligned`. It stops after the first access of
  /// less than `narrowestBytes`.
  SidePlan cutVectors(Role role, llvm::ArrayRef<Role> aligned, int widestBytes,
                      int narrowestBytes = 0);
  /// Whether two accesses lie so near that one wider access could serve both.
  bool hasNeighbours(const SidePlan &side, Role role, int widestBytes) const;
};

/// The cheapest path that needs nothing beyond what the types promise. A pinned
/// width only caps it.
llvm::Expected<Path> planPath(const Transfer &transfer, const Target &target);

} // namespace tf

#endif // TF_LIB_TRANSFER_PLANNING_RUNS_H
