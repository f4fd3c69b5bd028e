//===- Count.h - From a path to requests, and their cost ------------------===//

#ifndef TF_LIB_TRANSFER_COUNT_H
#define TF_LIB_TRANSFER_COUNT_H

#include "Bindings.h"
#include "tf/Model/Result.h"
#include "tf/Transfer/Plan.h"

namespace tf {

Traffic trafficOf(Space space, Role role, bool asynchronous);

/// Counts one memory side of a path, with run-time valid extents taken as
/// whole. Requests that differ only by a whole period are counted once and
/// multiplied.
class SideCounter {
public:
  SideCounter(const Target &target, const Path &path, Role role);

  Traffic traffic() const;
  Sensitivity sensitivity() const { return sensitivityOf(role); }
  Sensitivity sensitivityOf(Role side) const;
  /// For the source of cp.async.cg, whose cost depends on the destination too.
  bool needsDestination() const { return destination.has_value(); }
  /// Roughly the steps that one count takes.
  int64_t work() const;

  void bind(const Binding &binding);
  void bindDestination(const Binding &binding);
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
  bool differByPeriods(int64_t warp, int64_t other) const;
  bool hasSourceSize(const Access &access) const;
  LaneAccess lanesOf(const OffsetTable &table, const Access &access,
                     int64_t warp) const;

  const Target &target;
  const Path &path;
  Role role;
  const SidePlan &side;
  OffsetTable offsets;
  std::optional<OffsetTable> destination;
  /// In elements, for `offsets` and for `destination`.
  int64_t period, destinationPeriod = 1;
  int widthBytes;
  llvm::SmallVector<Class> warps, accesses;
};

/// Every side under its nominal binding.
Figures countNominal(const Target &target, const Path &path);

} // namespace tf

#endif // TF_LIB_TRANSFER_COUNT_H
