//===- Lanes.h - Loops and small sets over the lanes of a warp ------------===//

#ifndef TF_LIB_MODEL_LANES_H
#define TF_LIB_MODEL_LANES_H

#include "tf/Model/Request.h"
#include "tf/Target/LaneGroups.h"

#include <algorithm>
#include <bit>

namespace tf {

inline LaneMask laneBit(int lane) { return LaneMask{1} << lane; }

inline int log2Of(int powerOfTwo) {
  return std::countr_zero(static_cast<unsigned>(powerOfTwo));
}

template <typename Visit>
void forEachLane(LaneMask lanes, Visit visit) {
  for (; lanes; lanes &= lanes - 1)
    visit(std::countr_zero(lanes));
}

/// Up to one key a lane.
template <typename Key>
class LaneKeys {
public:
  void add(Key key) {
    // Most warps step upwards, which spares the sort.
    if (size && key == keys[size - 1])
      return;
    sorted &= !size || keys[size - 1] < key;
    keys[size++] = key;
  }

  llvm::ArrayRef<Key> distinct() {
    if (!sorted) {
      std::sort(keys.begin(), keys.begin() + size);
      size = std::unique(keys.begin(), keys.begin() + size) - keys.begin();
      sorted = true;
    }
    return {keys.data(), size};
  }

private:
  std::array<Key, kWarpLanes> keys;
  size_t size = 0;
  bool sorted = true;
};

} // namespace tf

#endif // TF_LIB_MODEL_LANES_H
