//===- ComposedLayout.cpp - A layout under a swizzle ----------------------===//

#include "tf/Layout/ComposedLayout.h"

#include "Steps.h"
#include "tf/Layout/Algebra.h"
#include "tf/Layout/BitSpan.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace tf {

Error ComposedLayout::verify() const {
  if (Error error = layout.verify())
    return error;
  if (offsetDivisor < 0 || offsetDivisor >= kMaxOffset)
    return makeError("the offset's divisor {0} is not between 1 and 2^{1} - 1",
                     offsetDivisor, Log2_64(kMaxOffset));
  auto [least, greatest] = layout.offsetRange();
  if (offset <= -kMaxOffset - least || offset >= kMaxOffset - greatest)
    return makeError("the offsets of {0} overflow the limit of 2^{1}",
                     toString(*this), Log2_64(kMaxOffset));
  if (swizzle.isIdentity())
    return Error::success();
  for (auto [extent, stride] : layout.leaves()) {
    if (!stride.isStatic())
      return makeError("a swizzle needs static strides under it, but {0} has "
                       "stride {1}",
                       toString(*this), toString(stride));
    if (!extent.isStatic() && stride.factor() < 0)
      return makeError("{0} may give its swizzle a negative offset: stride {1} "
                       "has a run-time extent",
                       toString(*this), toString(stride));
  }
  if (offset + least < 0)
    return makeError("{0} gives its swizzle the negative offset {1}",
                     toString(*this), offset + least);
  return Error::success();
}

std::optional<SmallVector<int64_t>> xorBases(const ComposedLayout &layout) {
  if (!layout.isStatic() || layout.offset < 0)
    return std::nullopt;
  SmallVector<int64_t> bases;
  // Adding is XORing for as long as no two terms share a bit.
  int64_t usedBits = layout.offset;
  for (auto [extent, stride] : layout.layout.leaves()) {
    if (!isPowerOf2_64(extent.factor()))
      return std::nullopt;
    for (int64_t digit = 1; digit < extent.factor(); digit *= 2) {
      int64_t term = digit * stride.factor();
      if (term < 0 || (term & usedBits))
        return std::nullopt;
      usedBits |= term;
      bases.push_back(layout.swizzle(term));
    }
  }
  return bases;
}

static void walkOffsets(ArrayRef<Leaf> leaves, int64_t offset,
                        const Swizzle &swizzle,
                        function_ref<void(int64_t)> visit) {
  if (leaves.empty())
    return visit(swizzle(offset));
  auto [extent, stride] = leaves.back();
  for (int64_t digit = 0; digit < extent.factor(); ++digit)
    walkOffsets(leaves.drop_back(), offset + digit * stride.factor(), swizzle,
                visit);
}

void forEachOffset(const ComposedLayout &layout,
                   function_ref<void(int64_t)> visit) {
  walkOffsets(coalesce(layout.layout).leaves(), layout.offset, layout.swizzle,
              visit);
}

namespace {

/// Finds the greatest or the least swizzled offset by branch and bound. A
/// swizzle moves an offset only within its aligned block, so only the block at
/// that end is searched.
class ExtremeSearch {
public:
  ExtremeSearch(const Swizzle &swizzle, bool greatest)
      : swizzle(swizzle), sign(greatest ? 1 : -1),
        blockMask(NextPowerOf2(swizzle.changedBits()) - 1) {}

  /// `end` is the extreme offset under the swizzle.
  int64_t run(ArrayRef<StrideStep> steps, int64_t end) {
    best = swizzle(end);
    limit = sign > 0 ? end | blockMask : end & ~blockMask;
    visit(steps, end);
    return budget > 0 ? best : limit;
  }

private:
  void visit(ArrayRef<StrideStep> steps, int64_t offset) {
    if (steps.empty() || steps.back().stride == 0) {
      if (sign * swizzle(offset) > sign * best)
        best = swizzle(offset);
      return;
    }
    for (int64_t digit = 0; digit < steps.back().extent; ++digit) {
      int64_t next = offset - sign * digit * steps.back().stride;
      if (best == limit || (next ^ limit) > blockMask || --budget <= 0)
        return;
      visit(steps.drop_back(), next);
    }
  }

  const Swizzle &swizzle;
  int64_t sign, blockMask;
  int64_t best = 0, limit = 0, budget = 2 * kMaxEnumerated;
};

} // namespace

std::pair<int64_t, int64_t> ComposedLayout::offsetRange() const {
  auto [least, greatest] = layout.offsetRange();
  if (swizzle.isIdentity())
    return {offset + least, offset + greatest};
  if (auto bases = xorBases(*this)) {
    BitSpan span;
    for (int64_t basis : *bases)
      span.insert(basis);
    return {span.least(swizzle(offset)), span.greatest(swizzle(offset))};
  }
  auto steps = sortedSteps(layout);
  return {ExtremeSearch(swizzle, false).run(steps, offset + least),
          ExtremeSearch(swizzle, true).run(steps, offset + greatest)};
}

hash_code hash_value(const ComposedLayout &layout) {
  hash_code hash =
      hash_combine(layout.layout, layout.offset, layout.offsetDivisor);
  for (auto [mask, shift] : layout.swizzle.terms())
    hash = hash_combine(hash, mask, shift);
  return hash;
}

} // namespace tf
