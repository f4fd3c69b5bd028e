//===- TileWalk.h - The elements of a tile, as segments in two memories
//------===//
//
// A transposed tile has a segment for each element. So segments are handed on
// as they are found, and are kept and sorted only if neither side's offsets
// rise in the order of some walk.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_TRANSFER_FIGURES_TILEWALK_H
#define TF_LIB_TRANSFER_FIGURES_TILEWALK_H

#include "Bindings.h"

#include <bit>

namespace tf {

/// Elements that are contiguous on both sides.
struct Segment {
  ByRole<int64_t> start;
  int64_t length;
};

/// From the first offset to one past the last.
using OffsetRange = std::pair<int64_t, int64_t>;

class TileWalk {
public:
  /// One digit of the elements' index, and what it adds to the layout offsets.
  struct Mode {
    int64_t extent;
    /// Of digit 1.
    ByRole<int64_t> stride;
    /// By digit; empty if both layouts advance evenly.
    std::vector<ByRole<int64_t>> uneven;
  };
  /// As in Binding::place.
  struct Addressing {
    Swizzle swizzle;
    int64_t base, offset;
  };

  /// Rises in `preferred` if it can.
  TileWalk(llvm::SmallVector<Mode, 4> modes, ByRole<Addressing> sides,
           Role preferred);

  /// Whether each element is sure to have a place of its own on this side.
  bool isOneToOne(Role role) const;
  /// Whether each segment lies past all earlier ones on this side.
  bool risesIn(Role role) const { return rising == role; }
  /// Whether the strides alone show that every segment is one element.
  bool isScattered() const;
  int64_t elements() const;
  /// What the elements cover on one side, rising and as long as can be.
  std::vector<OffsetRange> rangesOf(Role role) const;

  /// Cuts the segments into the fewest vectors of at most `widest` elements
  /// that are aligned on every side in `aligned`. Stops when `visit` returns
  /// false, and returns whether it never did.
  template <typename Visit>
  bool allVectors(llvm::ArrayRef<Role> aligned, int64_t widest,
                  Visit visit) const {
    return allSegments([&](llvm::ArrayRef<Segment> segments) {
      for (Segment rest : segments) {
        for (int64_t size = 1; rest.length; rest.length -= size) {
          size = rest.length == 1 ? 1 : vectorAt(rest, aligned, widest);
          if (!visit(Segment{rest.start, size}))
            return false;
          rest.start = {rest.start.source + size,
                        rest.start.destination + size};
        }
      }
      return true;
    });
  }

private:
  using VisitSegments = llvm::function_ref<bool(llvm::ArrayRef<Segment>)>;
  class Walker;

  static int64_t vectorAt(const Segment &segment, llvm::ArrayRef<Role> aligned,
                          int64_t widest) {
    int64_t size = std::bit_floor(uint64_t(std::min(widest, segment.length)));
    for (Role role : aligned)
      size = std::min(size, powerOfTwoIn(segment.start[role]));
    return size;
  }
  bool nestsIn(Role role) const;
  /// The segments are as long as they can be, and come some at a time.
  bool allSegments(VisitSegments visit) const;

  /// Fastest first.
  llvm::SmallVector<Mode, 4> modes;
  ByRole<Addressing> sides;
  std::optional<Role> rising;
};

} // namespace tf

#endif // TF_LIB_TRANSFER_FIGURES_TILEWALK_H
