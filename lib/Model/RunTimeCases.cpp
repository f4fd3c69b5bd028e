//===- RunTimeCases.cpp - The few run-time values that stand for all ------===//

#include "tf/Model/RunTimeCases.h"

#include "llvm/Support/CheckedArithmetic.h"

#include <numeric>

using namespace tf;

Sensitivity Sensitivity::of(const Target &target, Traffic traffic,
                            bool bypassesL1) {
  // cp.async.cg counts by global line on both of its sides.
  if (bypassesL1 && (isGlobal(traffic) || traffic == Traffic::AsyncSharedStore))
    return {target.lineBytes, target.lineBytes, target.lineBytes};
  if (isGlobal(traffic))
    return {target.sectorBytes, target.sectorBytes, target.sectorBytes};
  // Moving all lanes by whole words only rotates the banks. The sectors of
  // cp.async.cg also depend on which lanes write the same 32 B.
  int bytes = bypassesL1 ? target.sectorBytes : target.bankBytes;
  return {bytes, target.wavefrontBytes(), bytes};
}

Cases Cases::residues(int64_t step, int64_t period) {
  return {0, step, period / std::gcd(step, period)};
}

int64_t CaseProduct::size() const {
  int64_t product = 1;
  for (const Cases &cases : unknowns)
    product = llvm::checkedMul(product, cases.count).value_or(INT64_MAX);
  return product;
}

void CaseProduct::forEach(
    llvm::function_ref<void(llvm::ArrayRef<int64_t>)> visit) const {
  llvm::SmallVector<int64_t, 8> values(unknowns.size());
  for (int64_t index = 0, end = size(); index < end; ++index) {
    int64_t rest = index;
    for (auto [value, cases] : llvm::zip(values, unknowns)) {
      value = cases.first + cases.step * (rest % cases.count);
      rest /= cases.count;
    }
    visit(values);
  }
}

void tf::keepCostlier(const Target &target, std::optional<SampleRequest> &kept,
                      const SampleRequest &other) {
  if (!kept ||
      wastedBytes(target, other.counts) > wastedBytes(target, kept->counts))
    kept = other;
}
