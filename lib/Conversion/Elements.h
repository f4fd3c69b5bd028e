//===- Elements.h - A thread's elements, as bits of its registers ---------===//

#ifndef TF_LIB_CONVERSION_ELEMENTS_H
#define TF_LIB_CONVERSION_ELEMENTS_H

#include "Integer.h"
#include "tf/Target/Target.h"

namespace tf {

inline constexpr int kWordBits = 32;

/// Where an element is, so that one that stays in place costs no instruction.
struct Element {
  Integer word;
  int shift = 0;
  /// The upper word of a 64-bit element.
  Integer high = 0;
};
using Elements = llvm::SmallVector<Element, 0>;
using Words = llvm::SmallVector<Integer, 4>;

Elements unpack(llvm::ArrayRef<Integer> words, int elementBits, size_t count);
/// Bits past the last element are unspecified.
Words pack(Emitter &emitter, llvm::ArrayRef<Element> elements, int elementBits);

/// From and to the vector of i32 that a register tile is lowered to.
Words splitVector(Emitter &emitter, mlir::Value vector);
mlir::Value joinVector(Emitter &emitter, llvm::ArrayRef<Integer> words);

/// Floats round to nearest even, and saturate if they have 8 bits or fewer. A
/// float becomes an integer by truncation with saturation, NaN giving 0.
/// Integers wrap.
Elements convert(Emitter &emitter, const Target &target,
                 llvm::ArrayRef<Element> elements, mlir::Type from,
                 mlir::Type to);

} // namespace tf

#endif // TF_LIB_CONVERSION_ELEMENTS_H
