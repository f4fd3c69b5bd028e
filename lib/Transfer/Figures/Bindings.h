//===- Bindings.h - Numbers for what is known only at run time ------------===//
//
// A count depends on a base, an offset or a stride only modulo a small period,
// and on whether two rows are near enough to share a sector. So a few bindings
// stand for every value that the types allow.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_TRANSFER_FIGURES_BINDINGS_H
#define TF_LIB_TRANSFER_FIGURES_BINDINGS_H

#include "tf/Model/Request.h"
#include "tf/Transfer/Geometry.h"

namespace tf {

/// All in elements.
struct Binding {
  int64_t base = 0;
  /// Under the swizzle; it includes the static part.
  int64_t offset = 0;
  /// By leaf; empty if all are static.
  llvm::SmallVector<int64_t, 4> strides;

  int64_t layoutOffset(const MemoryMap &map,
                       llvm::ArrayRef<int64_t> coordinates) const {
    return map.offsetOf<int64_t>(coordinates, strides);
  }
  int64_t place(const MemoryMap &map, int64_t layoutOffset) const {
    return base + map.swizzle(offset + layoutOffset);
  }
};

/// Aligned as well as can be, with run-time strides far apart.
Binding nominalBinding(const MemoryMap &map);

/// Whether strides far enough apart stay within the limits on offsets.
bool hasNominalBinding(const MemoryMap &map);

/// A power of two that divides whatever is added under the swizzle at run time:
/// the offset's own term, and the block's.
int64_t runTimeShiftAlignment(const MemoryMap &map,
                              llvm::ArrayRef<Step> blockSteps);

using StridesAndExtents = llvm::SmallVector<std::pair<int64_t, int64_t>, 6>;
/// Whether each digit's stride reaches past all finer digits.
bool nest(StridesAndExtents digits);

/// What a count is sensitive to, in bytes.
struct Sensitivity {
  /// Moving everything by a multiple of this changes nothing.
  int shiftPeriod;
  /// Nor does changing a stride by a multiple of this...
  int stridePeriod;
  /// ...unless rows come to share a unit of this size.
  int unit;

  /// Of the sectors, or the wavefronts, of ld and st in a memory space.
  static Sensitivity of(const Target &target, Space space);
};

struct BindingSet {
  /// The nominal one comes first.
  std::vector<Binding> bindings;
  /// Whether the least and the greatest count are surely among them.
  bool coversBest = true, coversWorst = true;
};

/// Gives the nominal binding alone where more than `limit` would be needed.
BindingSet enumerateBindings(const MemoryMap &map, Role role,
                             llvm::ArrayRef<Step> blockSteps,
                             Sensitivity sensitivity, int64_t limit);

/// The offset of every value of every thread under one binding.
class OffsetTable {
public:
  OffsetTable(const Geometry &geometry, Role role, Binding binding);

  /// Before the binding's offset and the swizzle.
  int64_t layoutOffset(int64_t thread, int64_t value) const {
    return byThread.empty() ? byValue[value * threads + thread]
                            : byThread[thread] + byValue[value];
  }
  int64_t offset(int64_t thread, int64_t value) const {
    return bound.place(*map, layoutOffset(thread, value));
  }
  int64_t addressBytes(int64_t thread, int64_t value) const {
    return map->bytesIn(offset(thread, value));
  }
  /// addressBytes for the active lanes of the warp that starts at `thread`.
  void addressLanes(int64_t thread, int64_t value, LaneAccess &lanes) const;

  /// Whether each offset is the XOR of a term for the value, and of one for
  /// each bit of the thread. Threads and values then differ only by such terms.
  bool isLinear() const {
    return usedBits && !bound.base && !(*usedBits & bound.offset);
  }

  /// Returns whether the layout offsets, or their being linear, have changed.
  bool rebind(const Geometry &geometry, const Binding &binding);

private:
  void fill(const Geometry &geometry);

  const MemoryMap *map;
  Binding bound;
  int64_t threads;
  /// With no steps `byThread` is empty, and `byValue` has every element.
  std::vector<int64_t> byThread, byValue;
  /// The bits of all those terms, if no two of them share one.
  std::optional<int64_t> usedBits;
};

} // namespace tf

#endif // TF_LIB_TRANSFER_FIGURES_BINDINGS_H
