//===- Masks.h - Which threads move each value ----------------------------===//
//
// A thread leaves a value alone if the tiler overhangs the tile there, if it
// lies past a valid extent, or if a lower thread stores the same element.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TRANSFER_MASKS_H
#define TF_TRANSFER_MASKS_H

#include "tf/Model/Request.h"
#include "tf/Transfer/Geometry.h"
#include "llvm/ADT/DenseMap.h"

#include <map>

namespace tf {

/// One lane mask a warp.
using ThreadSet = llvm::SmallVector<LaneMask, 8>;

inline bool contains(const ThreadSet &set, int64_t thread) {
  return set[thread / kWarpLanes] >> thread % kWarpLanes & 1;
}

/// Names a ThreadSet within one Masks. Equal sets have one name.
using SetId = int;
inline constexpr SetId kNoThreads = 0;

class Masks {
public:
  static llvm::Expected<Masks> of(const Transfer &transfer,
                                  const Geometry &geometry);

  /// The threads that move this value on this side, run-time extents aside.
  SetId movers(Role role, int64_t value) const {
    return byValue[role].empty() ? uniform : byValue[role][value];
  }
  const ThreadSet &operator[](SetId id) const { return sets[id]; }
  llvm::ArrayRef<ThreadSet> allSets() const { return sets; }
  SetId intersect(SetId left, SetId right);
  SetId subtract(SetId left, SetId right);

  /// The modes whose valid extent on this side is known only at run time.
  llvm::ArrayRef<int> runTimeModes(Role role) const { return modes[role]; }
  /// Whether a run-time extent can fall between two values of some thread.
  bool canPartAtRunTime(const Geometry &geometry, Role role, int64_t first,
                        int64_t second) const;

private:
  SetId intern(const ThreadSet &set);
  template <typename Predicate>
  SetId select(const Geometry &geometry, Predicate keep);
  llvm::Error findOwners(const Geometry &geometry);
  void restrict(const Geometry &geometry, Role role, size_t mode,
                int64_t limit);

  std::vector<ThreadSet> sets;
  std::map<ThreadSet, SetId> ids;
  llvm::DenseMap<std::pair<SetId, SetId>, SetId> differences;
  SetId uniform = kNoThreads;
  /// Empty where every value has `uniform`.
  ByRole<std::vector<SetId>> byValue;
  ByRole<llvm::SmallVector<int, 2>> modes;
  llvm::SmallVector<Entry, 4> valid;
};

} // namespace tf

#endif // TF_TRANSFER_MASKS_H
