//===- Count.h - From a path to requests, and their cost ------------------===//

#ifndef TF_LIB_TRANSFER_FIGURES_COUNT_H
#define TF_LIB_TRANSFER_FIGURES_COUNT_H

#include "Atoms/VectorAtom.h"

namespace tf {

/// Counts one memory side of a path, with run-time valid extents taken as
/// whole. Requests that differ only by a whole period are counted once and
/// multiplied.
class SideCounter {
public:
  explicit SideCounter(const CountedSide &side);
  SideCounter(const Target &target, const Path &path, Role role)
      : SideCounter({target, path, path, role}) {}

  Traffic traffic() const {
    return atom.trafficOf(side.map().space, side.role);
  }
  /// What the count is sensitive to in the addresses of `operand`.
  Sensitivity sensitivityOf(Role operand) const;
  /// Whether the count depends on the addresses of the other side too.
  bool needsOtherSide() const { return other.has_value(); }
  /// Roughly the steps that one count takes.
  int64_t work() const;

  void bind(const Binding &binding);
  void bindOtherSide(const Binding &binding);
  /// Replaces `costliest`, if given, with any request that wastes more.
  SideFigures count(std::optional<SampleRequest> *costliest = nullptr) const;
  /// The last of the requests that one warp makes for an access.
  SampleRequest request(const Access &access, int64_t warp) const;

private:
  /// Warps, or accesses, that all cost what `member` does.
  struct Class {
    int64_t member;
    int64_t size;
  };
  void classify();
  llvm::SmallVector<Class> warpClasses() const;
  llvm::SmallVector<Class> accessClasses() const;
  bool differByPeriods(int64_t warp, int64_t otherWarp) const;
  bool isAlikeThroughout() const;
  void forEachRequest(const Access &access, int64_t warp,
                      llvm::function_ref<void(SampleRequest)> visit) const;

  CountedSide side;
  const Target &target;
  const Path &path;
  const VectorAtom &atom;
  OffsetTable offsets;
  std::optional<OffsetTable> other;
  /// In elements, for `offsets` and for `other`.
  int64_t period, otherPeriod = 1;
  llvm::SmallVector<Class> warps, accesses;
};

/// Every side under its nominal binding.
Figures countNominal(const Target &target, const Path &path);

} // namespace tf

#endif // TF_LIB_TRANSFER_FIGURES_COUNT_H
