//===- SwizzleSearch.h - The best swizzle for some lane addresses ---------===//
//
// A swizzle is linear over GF(2), so two words meet in a bank exactly if it
// sends the XOR of their addresses to bank 0. The search collects those XORs
// over all lane groups, and chooses the banks of each address bit in turn so
// that the fewest go there. Where the addresses are linear too, that count is
// the number of extra wavefronts; elsewhere it is their average over lanes.
//
//===----------------------------------------------------------------------===//

#ifndef TF_MODEL_SWIZZLESEARCH_H
#define TF_MODEL_SWIZZLESEARCH_H

#include "tf/Model/Request.h"

#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace tf {

/// A request to one buffer. Its addresses count from the buffer's start.
struct SharedRequest {
  LaneAccess access;
  SharedOperation operation = SharedOperation::Store;
  int64_t times = 1;
};

/// A one-to-one map of byte offsets.
struct ByteSwizzle {
  /// Bit i goes to bases[i], and higher bits stay. Empty for the identity.
  llvm::SmallVector<int64_t, 16> bases;
  /// CuTe's B, M and S, if they describe it.
  std::optional<std::array<int, 3>> parameters;

  int64_t operator()(int64_t offset) const;
};

/// The swizzle with the fewest wavefronts that keeps aligned runs of
/// `atomBytes`, a power of two, whole. Among equals the identity comes first,
/// and then CuTe's Swizzle<B,M,S>.
ByteSwizzle searchSwizzle(const Target &target,
                          llvm::ArrayRef<SharedRequest> requests,
                          int atomBytes);

} // namespace tf

#endif // TF_MODEL_SWIZZLESEARCH_H
