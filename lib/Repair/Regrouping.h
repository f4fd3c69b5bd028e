//===- Regrouping.h - Shard layouts that suit a layout in memory ----------===//
//
// A shard deals the digits of the tile's index to threads and to values. These
// deal the same digits in another way, so each block keeps its elements.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_REPAIR_REGROUPING_H
#define TF_LIB_REPAIR_REGROUPING_H

#include "tf/Transfer/Transfer.h"

namespace tf {

/// Shards for `transfer` in which values and then lanes take the digits that
/// lie side by side in `memory`. Those that keep each warp's elements come
/// first, and then those that move the fewest digits.
std::vector<ShardLayout> regroupFor(const Transfer &transfer, Role memory,
                                    const Target &target);

/// The best split between two memories, as a layout for all the threads that
/// hold `like`'s registers.
std::optional<ShardLayout> splitBetween(const Operand &source,
                                        const Operand &destination,
                                        const Transfer &like,
                                        const Target &target);

/// The shard in which each thread keeps its elements, but lanes that would meet
/// in a bank at this width visit theirs in different orders.
std::optional<ShardLayout> staggerFor(const Transfer &transfer, Role memory,
                                      int widthBytes, const Target &target);

/// How many neighbouring lanes have between them the same elements under both.
/// Requires that a warp has.
int lanesExchanging(const Shape &shape, const ShardLayout &from,
                    const ShardLayout &to);

} // namespace tf

#endif // TF_LIB_REPAIR_REGROUPING_H
