//===- Plan.h - Which lane moves which bytes in which instruction ---------===//
//
// The report costs a plan and the lowering emits it, so neither decides a width
// or an instruction. Loads and stores are planned by the same code.
//
// For a thread that holds 7 consecutive floats, 16 B aligned, the plan is three
// accesses: values 0-3 at 16 B, 4-5 at 8 B and 6 at 4 B.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TRANSFER_PLAN_H
#define TF_TRANSFER_PLAN_H

#include "tf/Transfer/Atom.h"
#include "tf/Transfer/Masks.h"

namespace tf {

/// A shuffle moves one register of this many bits, and a matrix gives each lane
/// one.
inline constexpr int kRegisterBits = 32;

/// A stretch of SidePlan::order.
struct ValueSlice {
  int begin = 0, size = 0;
  bool operator==(const ValueSlice &) const = default;
};

/// One instruction of every warp.
struct Access {
  /// In address order or, for a matrix, register by register.
  ValueSlice values;
  int widthBytes;
  /// The threads that run it. Under run-time valid extents all of `values` must
  /// be valid too, except in cp.async, which reads the valid ones.
  SetId threads;
  /// Under run-time valid extents, the wider access that this one stands in
  /// for: it runs where that one does not.
  ValueSlice wider = {};
  SetId widerThreads = kNoThreads;
  /// If not 0, the vector is aligned only to this, and is two loads: see
  /// Shifted.h.
  int shiftStepBytes = 0;

  bool operator==(const Access &) const = default;
};

struct SidePlan {
  std::vector<int> order;
  /// By rising `values.begin`. For cp.async both sides have the same ones.
  std::vector<Access> accesses;
  /// Some accesses are adjacent but were not joined, so a later compiler stage
  /// must be kept from joining them.
  bool keepApart = false;
  /// For ldmatrix and stmatrix: whether they have `.trans`.
  bool transposed = false;

  llvm::ArrayRef<int> valuesOf(ValueSlice range) const {
    return llvm::ArrayRef(order).slice(range.begin, range.size);
  }
  int widthBytes() const;
  bool operator==(const SidePlan &) const = default;
};

/// Something that the types do not promise, checked when the kernel runs.
struct Condition {
  enum class Kind : uint8_t {
    BaseBytesMultipleOf,
    OffsetMultipleOf,
    StrideMultipleOf,
    StrideEquals,
    ValidAtLeast
  };
  Kind kind;
  Role role;
  /// The stride's leaf, or the valid extent's mode.
  int index;
  int64_t number;
};

/// One instruction sequence for the whole copy.
struct Path {
  /// Empty in a plan's last path.
  llvm::SmallVector<Condition, 2> conditions;
  /// The transfer with the conditions written into its types.
  Transfer transfer;
  /// The atom that was chosen, which is never `Auto`.
  Via via = Via::Auto;
  Geometry geometry;
  Masks masks;
  /// Empty for an operand in registers.
  ByRole<SidePlan> sides;
  /// For each value, the first that is read from the same place; a value that
  /// no access loads is a copy of that one.
  std::vector<int> loadedAs;

  /// "cp.async.cg", or "ld.global + st.shared".
  std::string instruction() const;
  const AtomTraits &traits() const { return atomOf(via).traits; }
};

/// The first path whose conditions hold is the one that runs.
struct Plan {
  llvm::SmallVector<Path, 1> paths;
};

/// Requires a verified transfer with a split and an operand in memory. Fails if
/// its atom takes no split.
llvm::Expected<Plan> planTransfer(const Transfer &transfer,
                                  const Target &target);

} // namespace tf

#endif // TF_TRANSFER_PLAN_H
