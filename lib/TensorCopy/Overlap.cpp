//===- Overlap.cpp - Whether two strided tensors share a byte -------------===//
//
// Count one tensor's bytes up from its lowest and the other's down from its
// highest. They meet if some sum of their strides, each taken from 0 to its
// extent - 1 times, is the distance between those two bytes.
//
//===----------------------------------------------------------------------===//

#include "Overlap.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace tf;

namespace {

/// The problem is NP-complete, though views of one array take a few steps.
constexpr int64_t kMaxSearchSteps = 1 << 20;

struct Term {
  int64_t strideBytes, most;
  /// Of this term and all after it.
  int64_t reachBytes = 0, commonDivisor = 0;
};

void addTerms(const DeviceTensor &tensor, llvm::SmallVectorImpl<Term> &terms) {
  auto add = [&](int64_t strideBytes, int64_t extent) {
    if (!strideBytes)
      return;
    auto *same = llvm::find_if(
        terms, [&](Term term) { return term.strideBytes == strideBytes; });
    if (same == terms.end())
      terms.push_back({strideBytes, extent - 1});
    else
      same->most += extent - 1;
  };
  for (auto [extent, stride] : tensor.axes)
    add(std::abs(stride) * tensor.type.bytes(), extent);
  add(1, tensor.type.bytes());
}

/// Also true once the steps have run out.
bool maySumTo(llvm::ArrayRef<Term> terms, int64_t distance, int64_t &steps) {
  if (--steps < 0)
    return true;
  const Term &term = terms.front();
  if (terms.size() == 1)
    return distance <= term.most;
  // The last term counts the bytes of an element, and fills a small gap.
  if (distance % term.commonDivisor > terms.back().most)
    return false;
  for (int64_t times = std::min(term.most, distance / term.strideBytes);
       times >= 0; --times) {
    int64_t rest = distance - times * term.strideBytes;
    if (rest > terms[1].reachBytes)
      break;
    if (maySumTo(terms.drop_front(), rest, steps))
      return true;
  }
  return false;
}

} // namespace

int64_t tf::lowestAddress(const DeviceTensor &tensor) {
  int64_t elements = 0;
  for (auto [extent, stride] : tensor.axes)
    elements += (extent - 1) * std::min<int64_t>(stride, 0);
  return tensor.address + elements * tensor.type.bytes();
}

int64_t tf::highestAddress(const DeviceTensor &tensor) {
  int64_t elements = 1;
  for (auto [extent, stride] : tensor.axes)
    elements += (extent - 1) * std::max<int64_t>(stride, 0);
  return tensor.address + elements * tensor.type.bytes() - 1;
}

Overlap tf::findOverlap(const DeviceTensor &first, const DeviceTensor &second) {
  int64_t distance = highestAddress(second) - lowestAddress(first);
  if (distance < 0 || highestAddress(first) < lowestAddress(second))
    return Overlap::None;
  llvm::SmallVector<Term, 16> terms;
  addTerms(first, terms);
  addTerms(second, terms);
  llvm::sort(terms,
             [](Term a, Term b) { return a.strideBytes > b.strideBytes; });
  int64_t reachBytes = 0, divisor = 0;
  for (Term &term : llvm::reverse(terms)) {
    term.reachBytes = reachBytes += term.strideBytes * term.most;
    if (term.strideBytes > 1)
      term.commonDivisor = divisor = std::gcd(divisor, term.strideBytes);
  }
  int64_t steps = kMaxSearchSteps;
  if (!maySumTo(terms, distance, steps))
    return Overlap::None;
  return steps < 0 ? Overlap::TooHardToTell : Overlap::Some;
}
