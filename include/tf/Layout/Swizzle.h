//===- Swizzle.h - Maps of offsets that are linear over GF(2) -------------===//
//
// A swizzle sends each low bit of an offset to a basis and XORs the bases of
// the set bits; higher bits pass through. CuTe's Swizzle<B,M,S> is one family
// of them. Over a compact layout, a swizzle is a layout given by XOR bases:
//
//   Xor<4,9,1,2> o (4,4):(1,4)  maps  7 = (3,1)  to  4 ^ 9 ^ 1 = 12.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LAYOUT_SWIZZLE_H
#define TF_LAYOUT_SWIZZLE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <optional>

namespace tf {

/// A swizzle reads and writes at most this many low bits.
inline constexpr int kMaxSwizzleBits = 32;

class Swizzle {
public:
  /// CuTe's B, M and S.
  struct Parameters {
    int bits, base, shift;
  };
  /// The term `(x & mask) << shift`; a negative shift goes right.
  struct Term {
    int64_t mask;
    int shift;
    bool operator==(const Term &) const = default;
  };

  /// The identity.
  Swizzle() = default;
  static llvm::Expected<Swizzle> fromParameters(Parameters parameters);
  /// Bit i goes to bases[i]. Bases may be zero or depend on each other.
  static llvm::Expected<Swizzle> fromBases(llvm::ArrayRef<int64_t> bases);

  bool isIdentity() const { return xorTerms.empty(); }
  /// Set if the map is a Swizzle<B,M,S> with B > 0, however it was made.
  std::optional<Parameters> parameters() const;
  /// The bases up to the last that is not its own bit.
  llvm::SmallVector<int64_t> bases() const;
  /// The map is x XORed with these terms, one for each shift in use.
  llvm::ArrayRef<Term> terms() const { return xorTerms; }

  /// The bits of x that the terms read, and those that they may flip.
  int64_t readBits() const;
  int64_t changedBits() const;
  /// The least power of two with f(x + period) = f(x) + period, and with no bit
  /// from it upwards read or changed.
  int64_t period() const;
  /// The greatest power of two whose aligned runs stay whole and in order;
  /// 2^kMaxSwizzleBits for the identity.
  int64_t atom() const;
  bool isBijective() const;

  int64_t operator()(int64_t offset) const {
    int64_t result = offset;
    for (auto [mask, shift] : xorTerms)
      result ^=
          shift < 0 ? (offset & mask) >> -shift : (offset & mask) << shift;
    return result;
  }
  bool operator==(const Swizzle &) const = default;

private:
  llvm::SmallVector<Term, 1> xorTerms;
};

} // namespace tf

#endif // TF_LAYOUT_SWIZZLE_H
