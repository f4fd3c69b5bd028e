//===- Placement.h - What the types promise about addresses ---------------===//

#ifndef TF_LIB_TRANSFER_PLANNING_PLACEMENT_H
#define TF_LIB_TRANSFER_PLANNING_PLACEMENT_H

#include "Figures/Bindings.h"
#include "tf/Transfer/Masks.h"

namespace tf {

/// Answers for one memory side that hold in every thread and block, and for
/// every run-time value that the types allow. All in elements.
class Placement {
public:
  Placement(const Target &target, const Geometry &geometry, const Masks &masks,
            Role role);

  const MemoryMap &map() const { return *geometry.memory[role]; }
  /// Sorting by this brings neighbours in memory together.
  int64_t sortKey(int value) const { return probe(0, value, 0); }
  /// Whether `second` lies `distance` past `first`, in every thread that moves
  /// both. The answer holds within aligned vectors, which is all that matters.
  bool isAt(int first, int second, int64_t distance) const {
    return sortKey(second) - sortKey(first) == distance &&
           (uniform || isAtInAllThreads(first, second, distance));
  }
  /// A power of two that divides the address in each of `lanes` that moves it.
  /// Those are the lanes in which some bits are 0.
  int64_t alignment(int value, LaneMask lanes = ~LaneMask{0}) const;
  /// Whether each lane has `value` at `distanceOf(lane)` past where the lane
  /// `leaderOf(lane)` of its warp has it.
  bool lanesFollow(int value, llvm::function_ref<int(int)> leaderOf,
                   llvm::function_ref<int64_t(int)> distanceOf) const;
  /// Whether an answer about the lanes of one value holds for all values.
  bool isUniform() const { return uniform; }
  const OffsetTable &nominalOffsets() const { return table; }

private:
  int64_t probe(int64_t thread, int value, int64_t shift) const {
    int64_t offset = map().offset + table.layoutOffset(thread, value);
    return probesSwizzle ? map().swizzle(offset + shift) : offset;
  }
  bool isLinearFor(int value) const {
    return !threadTerms.empty() && masks.movers(role, value) != kNoThreads;
  }
  bool isAtInAllThreads(int first, int second, int64_t distance) const;
  int64_t threadAlignment(LaneMask lanes) const;

  const Geometry &geometry;
  const Masks &masks;
  Role role;
  OffsetTable table;
  /// Offsets are sums of steps, and no swizzle can break a vector.
  bool uniform;
  /// What the base, the block and run-time offsets leave of any alignment.
  int64_t ceiling;
  /// The run-time offsets to try, under a swizzle that can break a vector.
  llvm::SmallVector<int64_t, 1> shifts{0};
  bool probesSwizzle = false;
  /// Unless uniform: if offsets are linear and no thread is masked, what each
  /// bit of the thread XORs into them, and those terms ORed.
  llvm::SmallVector<int64_t, 10> threadTerms;
  int64_t threadBits = 0;
  /// If uniform: the ORed terms of run-time strides, and the static offset.
  struct Terms {
    std::vector<int64_t> fixed, runTime;
  } ofThread, ofValue;
  int64_t allThreadsAlignment = 0;
};

} // namespace tf

#endif // TF_LIB_TRANSFER_PLANNING_PLACEMENT_H
