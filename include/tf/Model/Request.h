//===- Request.h - What one instruction of one warp costs -----------------===//
//
// A request is one instruction of one warp. Layouts, IR and PTX all end here,
// as the byte address of each lane. docs/reference/model.md states the rules.
//
//===----------------------------------------------------------------------===//

#ifndef TF_MODEL_REQUEST_H
#define TF_MODEL_REQUEST_H

#include "tf/Target/Target.h"

#include <array>
#include <cstdint>

namespace tf {

/// One bit a lane; lane 0 is the lowest.
using LaneMask = uint32_t;

/// One memory side of a request. Addresses are multiples of the width; those of
/// inactive lanes are not read.
struct LaneAccess {
  int widthBytes = 0;
  LaneMask active = 0;
  std::array<int64_t, kWarpLanes> address{};
};

/// Sums over requests. Global traffic leaves the wavefronts 0, and shared
/// traffic the sectors and the bytes.
struct Counts {
  int64_t requests = 0;
  /// The count that the profiler shows.
  int64_t sectors = 0;
  /// The sectors really moved. They differ from `sectors` for cp.async.cg only.
  int64_t fetchedSectors = 0;
  /// The distinct bytes of each request.
  int64_t usefulBytes = 0;
  int64_t wavefronts = 0;
  /// The wavefronts that the same lanes would take with no bank conflict.
  int64_t idealWavefronts = 0;
  /// The fewest sectors that could hold each request's distinct bytes.
  int64_t idealSectors = 0;

  /// Both saturate at the largest int64_t.
  Counts &operator+=(const Counts &other);
  Counts operator*(int64_t times) const;
  bool operator==(const Counts &) const = default;
};

/// ld.global, st.global, or the source of cp.async.ca. `sourceBytes`, if given,
/// has each lane's cp.async source size; a lane that reads none counts as idle.
Counts countGlobal(const Target &target, const LaneAccess &access,
                   llvm::ArrayRef<uint8_t> sourceBytes = {});

/// The source of cp.async.cg, whose cost depends on its destination too.
Counts countBypassingCopy(const Target &target, const LaneAccess &source,
                          const LaneAccess &destination,
                          llvm::ArrayRef<uint8_t> sourceBytes = {});

enum class SharedOperation : uint8_t {
  Load,
  Store,
  /// ldmatrix or stmatrix. The active lanes are those that supply a row.
  Matrix
};

Counts countShared(const Target &target, const LaneAccess &access,
                   SharedOperation operation);

/// How many consecutive lanes one wavefront can serve at this width.
int lanesPerWavefront(const Target &target, int widthBytes);

/// The same for this very request: twice as many where loads pair up.
int lanesPerWavefront(const Target &target, const LaneAccess &access,
                      SharedOperation operation);

} // namespace tf

#endif // TF_MODEL_REQUEST_H
