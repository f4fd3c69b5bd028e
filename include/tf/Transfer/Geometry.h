//===- Geometry.h - From threads and values to offsets --------------------===//
//
// An element's offset is found in two moves: the shard gives its coordinates in
// the tile, and the memory layout gives their offset. Both are templates over
// the integer type, so the analysis runs them on numbers and the lowering on IR
// values.
//
// In most copies no digit of either move carries into the next, and the offset
// is a sum of one term for the thread, one for the value and one for the block.
// `Geometry::steps` holds those terms, and spares a walk over every element.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TRANSFER_GEOMETRY_H
#define TF_TRANSFER_GEOMETRY_H

#include "tf/Transfer/Transfer.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace tf {

template <typename Int>
using Coordinates = llvm::SmallVector<Int, 4>;

/// The greatest power of two that divides `value`; kMaxOffset for 0.
inline int64_t powerOfTwoIn(int64_t value) {
  return value ? std::min(value & -value, kMaxOffset) : kMaxOffset;
}

template <typename Int>
Int applySwizzle(const Swizzle &swizzle, Int offset) {
  Int result = offset;
  for (auto [mask, shift] : swizzle.terms())
    result = result ^ (shift < 0 ? (offset & Int(mask)) >> Int(-shift)
                                 : (offset & Int(mask)) << Int(shift));
  return result;
}

/// One leaf of a memory layout, as a part of one coordinate.
struct Digit {
  int mode;
  /// The digit is coordinate / step, modulo `extent` unless it is outermost.
  int64_t step, extent;
  bool outermost;
  Entry stride;
  /// The index in Layout::leaves(), which names a run-time stride.
  int leaf;

  template <typename Int>
  Int of(Int coordinate) const {
    if (step != 1)
      coordinate = coordinate / Int(step);
    return outermost ? coordinate : coordinate % Int(extent);
  }
};

/// An operand in memory, with neighbouring static leaves merged.
struct MemoryMap {
  Space space;
  int elementBits;
  /// Of the base, in elements.
  int64_t baseAlignment;
  Swizzle swizzle;
  int64_t offset, offsetDivisor;
  llvm::SmallVector<Digit, 6> digits;
  int leafCount;
  /// Leaf 0 stands for rows that may each lie at any multiple of its divisor.
  bool hasPickedRows;

  MemoryMap(const Operand &operand, const Layout &layout);

  /// The layout's part of the offset, before `offset` and the swizzle.
  /// `strides`, indexed by leaf, is read for run-time strides only.
  template <typename Int>
  Int offsetOf(llvm::ArrayRef<Int> coordinates,
               llvm::ArrayRef<Int> strides) const {
    Int sum(0);
    for (const Digit &digit : digits)
      sum = sum + digit.of(coordinates[digit.mode]) *
                      (digit.stride.isStatic() ? Int(digit.stride.factor())
                                               : strides[digit.leaf]);
    return sum;
  }
  /// A power of two that divides `shift + offsetOf(coordinates)`, whatever the
  /// run-time strides.
  int64_t alignmentOf(llvm::ArrayRef<int64_t> coordinates,
                      int64_t shift = 0) const;

  bool hasRunTimeStride() const;
  /// The elements that static strides lay side by side, from stride 1 upwards.
  int64_t denseRun() const;
  int64_t elementsIn(int64_t bytes) const {
    return std::max<int64_t>(1, bytes * 8 / elementBits);
  }
  /// Rounded down, to the byte that holds a 4-bit element.
  int64_t bytesIn(int64_t elements) const {
    return elements * elementBits >> 3;
  }
};

/// One digit of a thread, value or block number, and what it adds to the
/// coordinates each time it rises.
struct Step {
  int64_t extent;
  Coordinates<int64_t> delta;

  bool isBroadcast() const {
    return llvm::all_of(delta, [](int64_t part) { return !part; });
  }
};
using StepList = llvm::SmallVector<Step, 6>;

/// Each list is fastest first.
struct Steps {
  StepList thread, value, block;
};

/// A transfer with a known split, ready to be evaluated.
struct Geometry {
  /// The tile, or the modes of the shard's view of it.
  Shape shape;
  /// Set for the operands in memory.
  ByRole<std::optional<MemoryMap>> memory;

  Shape tiler, repeats;
  Leaves threadLeaves, valueLeaves;
  Swizzle indexSwizzle;
  int64_t indexOffset = 0;
  int64_t threads = 0, valuesPerTiler = 0, values = 0;
  /// Set if offsets are sums of steps; always so with more than one block.
  std::optional<Steps> steps;

  static llvm::Expected<Geometry> of(const Transfer &transfer);

  int64_t warps() const { return llvm::divideCeil(threads, kWarpLanes); }
  bool overhangs(size_t mode) const {
    return tiler[mode] * repeats[mode] > shape[mode];
  }

  /// In block 0. Past `shape` where the tiler overhangs.
  template <typename Int>
  Coordinates<Int> coordinatesOf(Int thread, int64_t value) const {
    Int index = applySwizzle(
        indexSwizzle,
        evaluate(threadLeaves, thread) +
            Int(indexOffset + evaluate(valueLeaves, value % valuesPerTiler)));
    int64_t repeat = value / valuesPerTiler;
    Coordinates<Int> coordinates;
    for (auto [extent, count] : llvm::zip(tiler, repeats)) {
      coordinates.push_back(index % Int(extent) + Int(repeat % count * extent));
      index = index / Int(extent);
      repeat /= count;
    }
    return coordinates;
  }

  /// The sum over the digits of `number` of the digit times `termOf(step)`.
  template <typename Int, typename TermOf>
  static Int sumSteps(llvm::ArrayRef<Step> list, Int number, TermOf termOf) {
    Int sum(0);
    for (const Step &step : list) {
      Int digit = &step == &list.back() ? number : number % Int(step.extent);
      sum = sum + digit * termOf(step);
      number = number / Int(step.extent);
    }
    return sum;
  }

  /// sumSteps for every number in turn, without dividing.
  static std::vector<int64_t>
  tabulate(llvm::ArrayRef<Step> list,
           llvm::function_ref<int64_t(const Step &)> termOf);

  /// For each value, and within it each thread: the sum over the modes of
  /// `termOf` its coordinate.
  std::vector<int64_t> tabulateElements(
      llvm::function_ref<int64_t(size_t mode, int64_t coordinate)> termOf)
      const;

private:
  template <typename Int>
  static Int evaluate(const Leaves &leaves, Int index) {
    Int sum(0);
    for (const Leaf &leaf : leaves) {
      sum = sum + index % Int(leaf.extent.factor()) * Int(leaf.stride.factor());
      index = index / Int(leaf.extent.factor());
    }
    return sum;
  }
};

} // namespace tf

#endif // TF_TRANSFER_GEOMETRY_H
