//===- Registers.h - The registers of one warp ----------------------------===//

#ifndef TF_LIB_PTX_PROGRAM_REGISTERS_H
#define TF_LIB_PTX_PROGRAM_REGISTERS_H

#include "tf/Model/Request.h"

#include <bit>
#include <vector>

namespace tf::ptx {

using Reg = uint32_t;
/// Every program has these constants.
inline constexpr Reg kZero = 0, kTrue = 1;

struct alignas(64) Lanes : std::array<uint64_t, kWarpLanes> {};
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

constexpr LaneMask laneBit(int lane) { return LaneMask{1} << lane; }
constexpr int firstLane(LaneMask lanes) { return std::countr_zero(lanes); }

/// The lanes of a mask, for a range-based loop.
struct EachLane {
  LaneMask lanes;

  EachLane begin() const { return *this; }
  EachLane end() const { return {0}; }
  int operator*() const { return firstLane(lanes); }
  void operator++() { lanes &= lanes - 1; }
  bool operator==(const EachLane &) const = default;
};

/// The lanes in which a predicate holds.
inline LaneMask trueLanes(const Lanes &predicate) {
  uint64_t lanes = 0;
#pragma GCC unroll 32
  for (int lane = 0; lane < kWarpLanes; ++lane)
    lanes |= (predicate[lane] & 1) << lane;
  return lanes;
}

struct Registers {
  std::vector<Lanes> values;
  /// Lanes whose value is only a stand-in for data that we do not have.
  std::vector<LaneMask> unknown;
  /// Lanes that stay unknown whatever is written, because whether the write
  /// happens depends on unknown data.
  std::vector<LaneMask> poisoned;
  /// The threads that exist and have not exited.
  LaneMask alive = 0;

  void setUnknown(Reg reg, LaneMask lanes, LaneMask unknownLanes) {
    unknown[reg] =
        (unknown[reg] & ~lanes) | (unknownLanes & lanes) | poisoned[reg];
  }
  void write(Reg reg, const Lanes &from, LaneMask lanes,
             LaneMask unknownLanes) {
    if (lanes == alive)
      values[reg] = from;
    else
      for (int lane : EachLane{lanes})
        values[reg][lane] = from[lane];
    setUnknown(reg, lanes, unknownLanes);
  }
  void fill(Reg reg, uint64_t value, LaneMask lanes, LaneMask unknownLanes) {
    Lanes same;
    same.fill(value);
    write(reg, same, lanes, unknownLanes);
  }
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_PROGRAM_REGISTERS_H
