//===- ExchangeRoutes.h - The routes between two register layouts ---------===//

#ifndef TF_LIB_TRANSFER_ATOMS_EXCHANGEROUTES_H
#define TF_LIB_TRANSFER_ATOMS_EXCHANGEROUTES_H

#include "tf/Transfer/Exchange.h"

namespace tf {

/// The tile's column-major index of each value of each thread.
class Holdings {
public:
  static constexpr int64_t kNothing = -1;

  Holdings(const Shape &shape, const Operand &registers);

  /// kNothing where the value is masked, or the thread does not exist.
  int64_t at(int64_t thread, int64_t value) const;

  int64_t threads, values;

private:
  const Shape &shape;
  const ShardLayout &shard;
  /// Not empty if an index is the sum of one of each.
  std::vector<int64_t> ofThread, ofValue;
};

/// The ways found to stay within warps; none if a warp lacks an element.
llvm::SmallVector<WarpExchange, 2>
planWithinWarps(const ByRole<Holdings> &holdings, int elementBits);

llvm::Expected<SharedExchange> planThroughShared(const Transfer &transfer,
                                                 const Target &target,
                                                 int elementBits);

} // namespace tf

#endif // TF_LIB_TRANSFER_ATOMS_EXCHANGEROUTES_H
