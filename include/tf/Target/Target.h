//===- Target.h - Sourced facts about each GPU ----------------------------===//
//
// Every hardware number in the project stands here or in Target.cpp.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TARGET_TARGET_H
#define TF_TARGET_TARGET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>

namespace tf {

/// Lanes in a warp. PTX fixes it, so it sizes arrays for every target.
inline constexpr int kWarpLanes = 32;

/// Whether a fact or a rule was checked on this target's own hardware.
enum class Basis : uint8_t { Assumed, Measured };

template <typename T>
struct Fact {
  T value;
  llvm::StringRef source;
  Basis basis = Basis::Assumed;

  constexpr operator T() const { return value; }
};

struct Target {
  /// With its suffix, if any: "sm_90a".
  std::string name;
  /// 90 for sm_90 and sm_90a.
  int architecture = 0;

  Fact<int> sectorBytes;
  Fact<int> lineBytes;
  Fact<int> banks;
  Fact<int> bankBytes;
  Fact<int> widestGlobalBytes;
  Fact<int> widestSharedBytes;
  Fact<int> maxThreadsPerBlock;
  Fact<int> registersPerThread;
  Fact<int> registersPerMultiprocessor;
  Fact<int> sharedBytesWithoutOptIn;
  Fact<int> sharedBytesPerBlock;
  Fact<int> sharedBytesPerMultiprocessor;
  /// The oldest PTX ISA version that we emit, times ten.
  Fact<int> ptxVersion;
  /// The version that a global access of `widestGlobalBytes` needs.
  Fact<int> widestGlobalPtxVersion;

  Fact<bool> hasAsyncCopy;
  Fact<int> narrowestAsyncBytes;
  /// Also the only width of cp.async.cg.
  Fact<int> widestAsyncBytes;
  Fact<bool> hasLoadMatrix;
  Fact<bool> hasStoreMatrix;
  Fact<int> matrixRows;
  Fact<int> matrixRowBytes;
  Fact<bool> hasBulkCopy;
  /// cvt from f32 to e4m3 and e5m2.
  Fact<bool> hasFloat8Conversion;

  /// The counting rules of Model/Request.h, by the traffic that they count.
  Fact<bool> globalRules;
  Fact<bool> sharedRules;
  Fact<bool> asyncDestinationRules;

  /// The bytes that shared memory serves in one wavefront.
  int wavefrontBytes() const { return banks * bankBytes; }
};

/// Finds a target by any usual spelling: sm_90, SM90a, compute_90, 9.0, h100.
/// The result lives as long as the program.
llvm::Expected<const Target &> lookupTarget(llvm::StringRef spelling);

/// Every target, suffixed forms included, oldest first.
llvm::ArrayRef<Target> allTargets();

/// The target that tools use when none is named.
const Target &defaultTarget();

} // namespace tf

#endif // TF_TARGET_TARGET_H
