//===- AsyncCopy.h - What the shared side of cp.async costs ---------------===//
//
// cp.async passes its bytes from L1 or L2 straight to shared memory, so its
// wavefronts depend on the global addresses as well as on the shared ones. Take
// eight lanes that read one 128 B row, and write 16 B each to eight shared
// lines in eight different sets of banks. A store would take one wavefront, and
// so does cp.async.ca, but cp.async.cg takes eight. docs/reference/model.md has
// the rules.
//
//===----------------------------------------------------------------------===//

#ifndef TF_MODEL_ASYNCCOPY_H
#define TF_MODEL_ASYNCCOPY_H

#include "tf/Model/Request.h"

#include "llvm/ADT/SmallVector.h"

namespace tf {

/// How the machine instruction lets a lane read less than the whole width.
/// cp.async.cg makes a second pass, by the rule of cp.async.ca, if a lane is
/// zeroed or the form is Size.
enum class AsyncFill : uint8_t {
  /// Every active lane reads the whole width.
  None,
  /// A lane reads all or nothing. ptxas makes this of an ignore-src predicate,
  /// and of a size that it can see to be either the width or 0.
  Predicate,
  /// A lane reads any number of bytes.
  Size
};

/// One cp.async of one warp. Both sides have the same width and active lanes.
struct AsyncRequest {
  LaneAccess source, destination;
  /// Whether it is cp.async.cg.
  bool bypassesL1 = false;
  AsyncFill fill = AsyncFill::None;
  /// The active lanes that read nothing, and write zeros.
  LaneMask zeroed = 0;
};

/// Counts the request and its wavefronts.
Counts countAsyncDestination(const Target &target, const AsyncRequest &request);

/// The most wavefronts that one lane can add to a request of this form.
int mostWavefrontsPerLane(bool bypassesL1, AsyncFill fill);

/// The fewest wavefronts for cp.async.cg to write `vectors` 16 B vectors that
/// it reads from `globalLines` lines.
int64_t idealBypassingWavefronts(const Target &target, int64_t vectors,
                                 int64_t globalLines);

/// Two vectors can share a wavefront of cp.async.cg only if this is equal for
/// both. It has their two lines, and how the vector moves within them.
std::array<int64_t, 3> bypassingRoute(const Target &target, int64_t source,
                                      int64_t destination);

/// The lanes of each counted wavefront, for pictures and causes.
llvm::SmallVector<LaneMask> asyncWavefronts(const Target &target,
                                            const AsyncRequest &request);

} // namespace tf

#endif // TF_MODEL_ASYNCCOPY_H
