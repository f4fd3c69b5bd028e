//===- Swizzle.cpp - Maps of offsets that are linear over GF(2) -----------===//

#include "tf/Layout/Swizzle.h"

#include "tf/Layout/BitSpan.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace tf {

Expected<Swizzle> Swizzle::fromParameters(Parameters parameters) {
  auto [bits, base, shift] = parameters;
  int64_t distance = std::abs(int64_t{shift});
  if (bits < 0 || base < 0)
    return makeError("B and M of Sw<{0},{1},{2}> must not be negative", bits,
                     base, shift);
  if (distance < bits)
    return makeError("the shift of Sw<{0},{1},{2}> must be at least {0}, or "
                     "the bits it reads overlap those it changes",
                     bits, base, shift);
  if (distance + bits + base > kMaxSwizzleBits)
    return makeError("Sw<{0},{1},{2}> spans {3} bits, over the limit of {4}",
                     bits, base, shift, distance + bits + base,
                     kMaxSwizzleBits);
  Swizzle swizzle;
  if (bits > 0)
    swizzle.xorTerms.push_back(
        {((int64_t{1} << bits) - 1) << (base + std::max(shift, 0)), -shift});
  return swizzle;
}

Expected<Swizzle> Swizzle::fromBases(ArrayRef<int64_t> bases) {
  if (bases.size() > kMaxSwizzleBits)
    return makeError("{0} XOR bases are over the limit of {1}", bases.size(),
                     kMaxSwizzleBits);
  int64_t masks[2 * kMaxSwizzleBits] = {};
  for (auto [from, basis] : enumerate(bases)) {
    if (basis < 0 || basis >> kMaxSwizzleBits)
      return makeError("XOR basis {0} is not between 0 and 2^{1} - 1", basis,
                       kMaxSwizzleBits);
    int64_t bit = int64_t{1} << from;
    for (uint64_t flips = basis ^ bit; flips; flips &= flips - 1)
      masks[kMaxSwizzleBits + countr_zero(flips) - from] |= bit;
  }
  Swizzle swizzle;
  for (auto [place, mask] : enumerate(masks))
    if (mask)
      swizzle.xorTerms.push_back({mask, int(place) - kMaxSwizzleBits});
  return swizzle;
}

std::optional<Swizzle::Parameters> Swizzle::parameters() const {
  unsigned lowest = 0, bits = 0;
  if (xorTerms.size() != 1 || !isShiftedMask_64(xorTerms[0].mask, lowest, bits))
    return std::nullopt;
  int shift = -xorTerms[0].shift;
  if (std::abs(shift) < int(bits))
    return std::nullopt;
  return Parameters{int(bits), int(lowest) - std::max(shift, 0), shift};
}

int64_t Swizzle::readBits() const {
  int64_t bits = 0;
  for (const Term &term : xorTerms)
    bits |= term.mask;
  return bits;
}

int64_t Swizzle::changedBits() const {
  int64_t bits = 0;
  for (auto [mask, shift] : xorTerms)
    bits |= shift < 0 ? mask >> -shift : mask << shift;
  return bits;
}

SmallVector<int64_t> Swizzle::bases() const {
  SmallVector<int64_t> result;
  for (int64_t bit = 1, read = readBits(); bit <= read; bit *= 2)
    result.push_back((*this)(bit));
  return result;
}

int64_t Swizzle::period() const {
  return NextPowerOf2(readBits() | changedBits());
}

int64_t Swizzle::atom() const {
  return MinAlign(readBits() | changedBits(), int64_t{1} << kMaxSwizzleBits);
}

bool Swizzle::isBijective() const {
  // A swizzle that changes no bit that it reads is its own inverse.
  if (!(readBits() & changedBits()))
    return true;
  BitSpan span;
  for (int64_t bit = 1, end = period(); bit < end; bit *= 2)
    if (span.insert((*this)(bit)))
      return false;
  return true;
}

} // namespace tf
