//===- Spans.h - Rows of any alignment, moved at full width ---------------===//
//
// A row is a run that is contiguous in both global and shared memory. If its
// two addresses agree modulo the width, it is a head, whole aligned spans and a
// tail, in the same places on both sides. For 40 B from address 13:
//
//   13..15 | 16..31 | 32..47 | 48..52
//   head     span     span     tail
//
// Each row has a slot for each span, and one for each element of its head and
// tail. Threads take slots in turn, row after row. No byte outside a row is
// touched. The analysis and the lowering both get their addresses from slotOf.
//
// A store needs no agreement if its rows in shared memory are whole aligned
// spans. Each span of global memory is then shifted out of two: see Shifted.h.
//
// A store by sectors has only the spans of a row's whole sectors. A part of a
// sector costs several whole ones to write, so tiles that overlap by a sector
// can be faster than tiles that meet within one.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TRANSFER_SPANS_H
#define TF_TRANSFER_SPANS_H

#include "tf/Transfer/Axes.h"

namespace tf {

/// All the slots of one kind.
struct SpanSweep {
  /// Heads and tails, rather than spans.
  bool ofEdges;
  int widthBytes;
  int64_t slotsPerRow;
  /// Each thread takes one slot a pass.
  int64_t passes;
};

template <typename Int>
struct SpanSlot {
  /// In bytes from each base.
  ByRole<Int> offset;
  /// The slot is used if none of these is negative.
  llvm::SmallVector<Int, 2> margins;
};

struct SpanPlan {
  Role global;
  int threads, widthBytes;
  /// What heads and tails fall short of: the width, or a sector.
  int grainBytes;
  int64_t rowBytes, rows;
  /// Where rows start, in bytes.
  CopyAxes starts;
  /// A power of two, at most the grain, that divides the distance between any
  /// two starts that rows can have.
  int64_t startStepBytes;
  llvm::SmallVector<SpanSweep, 2> sweeps;
  /// If not 0, spans lie in shared memory at any multiple of this.
  int shiftStepBytes = 0;

  /// `base` has the low bits of the global base address. Strides multiply
  /// `widen(digit)`, which has enough bits for a global offset.
  template <typename Int, typename Widen>
  SpanSlot<Int> slotOf(const SpanSweep &sweep, int64_t pass, Int thread,
                       Int base, Widen widen) const {
    // Where whole rows fill a pass, a thread keeps its place in the row.
    int64_t first = pass * threads, perRow = sweep.slotsPerRow;
    Int number = thread + Int(first % perRow);
    Int row = number / Int(perRow) + Int(first / perRow);
    Int place = number % Int(perRow) * Int(sweep.widthBytes);
    SpanSlot<Int> slot{{starts.offset.source, starts.offset.destination}};
    if (first + threads > rows * perRow)
      slot.margins.push_back(Int(rows * perRow - first - 1) - thread);
    Role shared = otherRole(global);
    Int start = base + Int(starts.offset[global] & (grainBytes - 1));
    for (const CopyAxis &axis : starts.axes) {
      Int digit = &axis == &starts.axes.back() ? row : row % Int(axis.extent);
      row = row / Int(axis.extent);
      slot.offset[global] =
          slot.offset[global] + widen(digit) * Int(axis.stride[global]);
      slot.offset[shared] =
          slot.offset[shared] + digit * Int(axis.stride[shared]);
      start = start + digit * Int(axis.stride[global] & (grainBytes - 1));
    }
    place = placeInRow(sweep, place, start, slot.margins);
    for (Role role : kRoles)
      slot.offset[role] = slot.offset[role] + place;
    return slot;
  }

private:
  template <typename Int>
  Int placeInRow(const SpanSweep &sweep, Int place, Int start,
                 llvm::SmallVectorImpl<Int> &margins) const {
    Int low(grainBytes - 1), head = (Int(0) - start) & low;
    if (!sweep.ofEdges) {
      if (startStepBytes < grainBytes)
        margins.push_back(Int(rowBytes - grainBytes) - head -
                          (place & Int(-grainBytes)));
      return head + place;
    }
    Int edges = head + ((start + Int(rowBytes)) & low);
    margins.push_back(edges - Int(1) - place);
    Int inTail = ((head - Int(1) - place) >> Int(31)) & Int(1);
    return place + inTail * (Int(rowBytes) - edges);
  }
};

/// Requires a verified transfer. Fails unless it is one between global and
/// shared memory whose strides and offsets agree modulo the width, or need not.
llvm::Expected<SpanPlan> planSpans(const Transfer &transfer,
                                   const Target &target);

} // namespace tf

#endif // TF_TRANSFER_SPANS_H
