//===- Count.h - From a path to requests, and their cost ------------------===//

#ifndef TF_LIB_TRANSFER_COUNT_H
#define TF_LIB_TRANSFER_COUNT_H

#include "Bindings.h"
#include "tf/Model/Result.h"
#include "tf/Transfer/Plan.h"

namespace tf {

Traffic trafficOf(Space space, Role role, bool asynchronous);

inline Role otherSide(Role role) {
  return role == Role::Source ? Role::Destination : Role::Source;
}

/// The form of machine instruction that one cp.async of the path becomes.
AsyncFill fillOf(const Path &path, const Access &access);

/// Counts one memory side of a path, with run-time valid extents taken as
/// whole. Requests that differ only by a whole period are counted once and
/// multiplied.
class SideCounter {
public:
  SideCounter(const Target &target, const Path &path, Role role);

  Traffic traffic() const;
  /// What the count is sensitive to in the addresses of `side`.
  Sensitivity sensitivityOf(Role side) const;
  /// Whether the count depends on the addresses of the other side too, as it
  /// does for the destination of cp.async and the source of cp.async.cg.
  bool needsOtherSide() const { return other.has_value(); }
  /// Counts every cp.async as this form, whatever the path's own masks need.
  void assumeFill(AsyncFill form) { assumedFill = form; }
  int mostWavefrontsPerLane() const;
  /// Roughly the steps that one count takes.
  int64_t work() const;

  void bind(const Binding &binding);
  void bindOtherSide(const Binding &binding);
  /// Replaces `costliest`, if given, with any request that wastes more.
  SideFigures count(std::optional<SampleRequest> *costliest = nullptr) const;
  /// Of an access that is not shifted.
  SampleRequest request(const Access &access, int64_t warp) const {
    return request(access, warp, lanesOf(offsets, access, warp));
  }

private:
  struct Class {
    int64_t member;
    int64_t size;
  };
  void classify();
  SampleRequest request(const Access &access, int64_t warp,
                        const LaneAccess &lanes) const;
  llvm::SmallVector<Class> warpClasses() const;
  llvm::SmallVector<Class> accessClasses() const;
  bool differByPeriods(int64_t warp, int64_t otherWarp) const;
  bool isAlikeThroughout() const;
  bool bypassesL1() const { return side.opcode == Opcode::AsyncBypassing; }
  llvm::SmallVector<uint8_t, kWarpLanes> sourceBytesOf(const Access &access,
                                                       int64_t warp) const;
  bool hasSourceSize(const Access &access) const;
  LaneAccess lanesOf(const OffsetTable &table, const Access &access,
                     int64_t warp) const;

  const Target &target;
  const Path &path;
  Role role;
  const SidePlan &side;
  OffsetTable offsets;
  std::optional<OffsetTable> other;
  /// In elements, for `offsets` and for `other`.
  int64_t period, otherPeriod = 1;
  std::optional<AsyncFill> assumedFill;
  int widthBytes;
  llvm::SmallVector<Class> warps, accesses;
};

/// Every side under its nominal binding.
Figures countNominal(const Target &target, const Path &path);

} // namespace tf

#endif // TF_LIB_TRANSFER_COUNT_H
