//===- Speculation.h - Where a warp goes on unknown data ------------------===//
//
// Lanes whose condition is unknown take both sides, so that every access is
// seen, and their two copies become one where the sides meet. Such a walk may
// take a path that no data could, so it needs rules of its own to end: in time
// proportional to the kernel, not to its paths.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PTX_EXECUTOR_SPECULATION_H
#define TF_LIB_PTX_EXECUTOR_SPECULATION_H

#include "Program/BranchRegions.h"

#include "llvm/ADT/DenseSet.h"

namespace tf::ptx {

/// The guesses of one warp in one run of a block of threads.
class Speculation {
public:
  /// Notes that `lanes` guess the branch that ends `block`. Gives the region
  /// that this makes unsure, or null if it is so already for those lanes.
  const BranchRegion *enter(BranchRegions &regions, uint32_t block,
                            LaneMask lanes);

  /// Which targets they take: both, but a loop's exit alone the second time
  /// and not the first.
  std::array<bool, 2> chooseSides(const LoopNest &loops, uint32_t block);

  /// Notes that `lanes` go from one block to another, and so may enter loops.
  void follow(const LoopNest &loops, uint32_t from, uint32_t to,
              LaneMask lanes);

  /// Whether a guess may be what led to `block`.
  bool decide(uint32_t block) const {
    return !open.empty() && open.front().region->contains(block);
  }

  /// Changes the lanes that go to each target of such a block, so that its
  /// loop ends. Lanes start no further trip once a copy of theirs has left, and
  /// they leave a loop whose counter would take over `instructionLimit`.
  void limitLoops(const LoopNest &loops, uint32_t block,
                  const Registers &registers, int64_t instructionLimit,
                  std::array<LaneMask, 2> &lanes);

private:
  struct OpenRegion {
    const BranchRegion *region;
    LaneMask lanes;
  };
  /// The difference between the two sides of a loop's exit test.
  struct Gap {
    uint64_t value = 0, step = 0;
    int64_t equalSteps = 0;
  };

  bool runsAway(const LoopNest &loops, uint32_t block,
                const Registers &registers, int lane, int64_t instructionLimit);

  /// Each lies inside the one before it.
  llvm::SmallVector<OpenRegion> open;
  /// The unknown exits that were passed by last time, and will be taken next.
  llvm::SmallDenseSet<uint32_t> passedExits;
  /// By header, the lanes that have left the loop since they entered it.
  llvm::SmallDenseMap<int, LaneMask> departed;
  /// By the block of the exit.
  llvm::SmallDenseMap<uint32_t, Gap> gaps;
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_EXECUTOR_SPECULATION_H
