//===- Footprint.h - Where a whole tile lies in two memories --------------===//
//
// Bounds on an open split and the contiguous-and-conflict-free verdict depend
// on the two layouts alone. Most tiles repeat a small part at whole periods, so
// only that part is walked.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_TRANSFER_FIGURES_FOOTPRINT_H
#define TF_LIB_TRANSFER_FIGURES_FOOTPRINT_H

#include "TileWalk.h"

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

  /// The instruction to be costed, and whether every split has to use it.
  Via via;
  bool isPinned;

  explicit TileMaps(const Transfer &transfer, Via via = Via::Auto);
  /// What a bound on all the figures of `via` is sensitive to, on one side.
  Sensitivity sensitivity(const Target &target, Role role) const;
  int64_t offsetAt(Role role, const Binding &binding, int mode,
                   int64_t coordinate) const;
};

struct Footprint {
  /// It rises in global memory if it can.
  TileWalk walk;
  /// The tile is this many copies of `walk`. They lie whole periods apart and
  /// share no sector, block or word.
  int64_t copies = 1;

  /// The elements below `extents`; nothing if more than a block's limit of them
  /// would have to be walked.
  static std::optional<Footprint> of(const Target &target, const TileMaps &maps,
                                     const ByRole<Binding> &bindings,
                                     llvm::ArrayRef<int64_t> extents);
};

/// Pairs of bindings, and whether they hold the best and the worst case.
struct TileBindings {
  std::vector<ByRole<Binding>> pairs;
  bool coversBest = true, coversWorst = true;

  static TileBindings of(const Target &target, const TileMaps &maps);
};

} // namespace tf

#endif // TF_LIB_TRANSFER_FIGURES_FOOTPRINT_H
