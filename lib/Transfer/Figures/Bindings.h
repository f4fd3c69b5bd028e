//===- Bindings.h - Numbers for what is known only at run time ------------===//
//
// A binding is one of the cases that tf/Model/RunTimeCases.h describes, for one
// side of a transfer. A few of them stand for every value that the types allow.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_TRANSFER_FIGURES_BINDINGS_H
#define TF_LIB_TRANSFER_FIGURES_BINDINGS_H

#include "tf/Model/RunTimeCases.h"
#include "tf/Transfer/Geometry.h"

namespace tf {

/// Values for the run-time parts of one layout, all in elements.
struct Binding {
  int64_t base = 0;
  /// It is added before the swizzle, and includes the static part.
  int64_t offset = 0;
  /// There is one for each leaf, or none if all strides are static.
  llvm::SmallVector<int64_t, 4> strides;

  int64_t layoutOffset(const MemoryMap &map,
                       llvm::ArrayRef<int64_t> coordinates) const {
    return map.offsetOf<int64_t>(coordinates, strides);
  }
  int64_t place(const MemoryMap &map, int64_t layoutOffset) const {
    return base + map.swizzle(offset + layoutOffset);
  }
};

/// The binding that is aligned best, with run-time strides far apart.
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

  /// The offset before the binding's own is added, and before the swizzle.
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
