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

#include "tf/Transfer/Masks.h"

namespace tf {

enum class Opcode : uint8_t {
  /// ld or st.
  Plain,
  Matrix,
  MatrixTransposed,
  AsyncCached,
  AsyncBypassing
};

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
  Opcode opcode = Opcode::Plain;
  std::vector<int> order;
  /// By rising `values.begin`. For cp.async both sides have the same ones.
  std::vector<Access> accesses;
  /// Some accesses are adjacent but were not joined, so a later compiler stage
  /// must be kept from joining them.
  bool keepApart = false;

  llvm::ArrayRef<int> valuesOf(ValueSlice range) const {
    return llvm::ArrayRef(order).slice(range.begin, range.size);
  }
  int widthBytes() const;
  bool isAsync() const {
    return opcode == Opcode::AsyncCached || opcode == Opcode::AsyncBypassing;
  }
  bool isShifted() const;
  bool isMatrix() const {
    return opcode == Opcode::Matrix || opcode == Opcode::MatrixTransposed;
  }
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
  Geometry geometry;
  Masks masks;
  /// Empty for an operand in registers.
  ByRole<SidePlan> sides;
  /// For each value, the first that is read from the same place; a value that
  /// no access loads is a copy of that one.
  std::vector<int> loadedAs;

  /// "cp.async.cg", or "ld.global + st.shared".
  std::string instruction() const;
  Via via() const;
};

/// The first path whose conditions hold is the one that runs.
struct Plan {
  llvm::SmallVector<Path, 1> paths;
};

/// Requires a verified transfer with a split and an operand in memory.
llvm::Expected<Plan> planTransfer(const Transfer &transfer,
                                  const Target &target);

/// A matrix gives each lane one register of this many bits.
inline constexpr int kMatrixRegisterBits = 32;

/// Who holds the first element of a row of a matrix.
template <typename Int>
struct MatrixRow {
  /// Within the warp.
  Int lane;
  /// An index into the access's values.
  Int position;
};

/// The row whose address the lane `suppliedBy` gives to ldmatrix or stmatrix.
template <typename Int>
MatrixRow<Int> matrixRowOf(const Target &target, Opcode opcode, int elementBits,
                           Int suppliedBy) {
  Int rows(target.matrixRows.value),
      perRegister(kMatrixRegisterBits / elementBits);
  Int row = suppliedBy % rows, first = suppliedBy / rows * perRegister;
  if (opcode == Opcode::Matrix)
    return {row * Int(kWarpLanes / target.matrixRows), first};
  return {row / perRegister, first + row % perRegister};
}

} // namespace tf

#endif // TF_TRANSFER_PLAN_H
