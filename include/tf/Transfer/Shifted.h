//===- Shifted.h - A misaligned vector, from two aligned ones -------------===//
//
// A vector at any address lies within the two aligned blocks of its width that
// hold its first and its last byte. A lane loads both and shifts them:
//
//   blocks   16 ........ 31 | 32 ........ 47
//   vector          21 ........... 36
//
// An aligned vector loads its one block twice, so that no lane reads a block
// that it needs no byte of.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TRANSFER_SHIFTED_H
#define TF_TRANSFER_SHIFTED_H

#include "tf/Model/Request.h"

namespace tf {

/// Registers shift by words, so a narrower vector is never shifted.
inline constexpr int kNarrowestShiftedBytes = 4;

template <typename Int>
std::array<Int, 2> blocksAround(Int address, int widthBytes) {
  return {address & Int(-widthBytes),
          (address + Int(widthBytes - 1)) & Int(-widthBytes)};
}

/// The two requests that serve the vectors of one.
inline std::array<LaneAccess, 2> requestsAround(const LaneAccess &vectors) {
  std::array requests = {vectors, vectors};
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    auto [first, last] =
        blocksAround(vectors.address[lane], vectors.widthBytes);
    requests[0].address[lane] = first;
    requests[1].address[lane] = last;
  }
  return requests;
}

} // namespace tf

#endif // TF_TRANSFER_SHIFTED_H
