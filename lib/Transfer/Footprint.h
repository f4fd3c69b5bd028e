//===- Footprint.h - Where a whole tile lies in two memories --------------===//
//
// Bounds on an open split and the contiguous-and-conflict-free verdict depend
// on the two layouts alone. Most tiles repeat a small part at whole periods, so
// only that part is walked.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_TRANSFER_FOOTPRINT_H
#define TF_LIB_TRANSFER_FOOTPRINT_H

#include "Bindings.h"

namespace tf {

/// A part of one coordinate along which both layouts advance evenly, unless
/// their leaves do not nest, in which case it is the whole coordinate.
struct CommonMode {
  int mode;
  int64_t step, extent;
  bool even;
};

/// Both memory sides of a copy, with no split.
struct TileMaps {
  Shape shape;
  ByRole<std::optional<MemoryMap>> memory;
  llvm::SmallVector<CommonMode, 6> modes;

  /// cp.async.cg is to be costed, which sees lines where all else sees sectors.
  bool bypassesL1;

  explicit TileMaps(const Transfer &transfer, bool bypassesL1 = false);
  int64_t offsetAt(Role role, const Binding &binding, int mode,
                   int64_t coordinate) const;
};

/// Elements that are contiguous on both sides.
struct Span {
  ByRole<int64_t> start;
  int64_t length;
};

struct Footprint {
  /// As long as they can be, by rising destination.
  std::vector<Span> spans;
  /// The tile is this many copies of `spans`. They lie whole periods apart and
  /// share no sector, block or word.
  int64_t copies = 1;

  /// The elements below `extents`; nothing if more than a block's limit of them
  /// would have to be walked.
  static std::optional<Footprint> of(const Target &target, const TileMaps &maps,
                                     const ByRole<Binding> &bindings,
                                     llvm::ArrayRef<int64_t> extents);

  /// Cuts the spans into the fewest vectors of at most `widest` elements that
  /// are aligned on every side in `aligned`.
  void forEachVector(llvm::ArrayRef<Role> aligned, int64_t widest,
                     llvm::function_ref<void(const Span &)> visit) const;
};

/// Pairs of bindings, and whether they hold the best and the worst case.
struct TileBindings {
  std::vector<ByRole<Binding>> pairs;
  bool coversBest = true, coversWorst = true;

  static TileBindings of(const Target &target, const TileMaps &maps);
};

} // namespace tf

#endif // TF_LIB_TRANSFER_FOOTPRINT_H
