//===- RandomTiles.h - Random shapes, layouts and splits ------------------===//

#ifndef TF_TEST_RUN_GENERATOR_RANDOMTILES_H
#define TF_TEST_RUN_GENERATOR_RANDOMTILES_H

#include "tf/Layout/ShardLayout.h"

#include <random>

namespace tf::test {

/// Unlike the standard distributions, it is the same in every C++ library.
class Dice {
public:
  explicit Dice(uint64_t seed) : engine(seed) {}

  /// Both ends included.
  int64_t between(int64_t low, int64_t high) {
    return low + int64_t(engine() % (high - low + 1));
  }
  bool percent(int chance) { return between(1, 100) <= chance; }
  int64_t powerOfTwo(int lowBit, int highBit) {
    return int64_t{1} << between(lowBit, highBit);
  }
  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return std::data(choices)[between(0, std::ssize(choices) - 1)];
  }
  template <typename Range>
  void shuffle(Range &range) {
    for (int64_t i = std::ssize(range) - 1; i > 0; --i)
      std::swap(range[i], range[between(0, i)]);
  }

private:
  std::mt19937_64 engine;
};

enum class Style : uint8_t {
  PowerOfTwo,
  Odd,
  /// A row of 1 to 33 elements for each thread.
  Runs,
  /// A tensor-core fragment, as ldmatrix and stmatrix move it.
  Fragment
};

/// What a kernel's tiles have in common.
struct Theme {
  Style style;
  Shape shape;
  int64_t threads;
  /// The dimension that most layouts keep contiguous and most splits run along.
  size_t fastest;
};
Theme randomTheme(Dice &dice);

/// One-to-one, with no negative offset. `fastest` is a dimension of `shape`.
ComposedLayout randomLayout(Dice &dice, Style style, const Shape &shape,
                            size_t fastest, int elementBits, bool shared);

/// Covers the theme's tile with exactly `threads` threads.
ShardLayout randomShard(Dice &dice, const Theme &theme, int64_t threads,
                        int elementBits);

} // namespace tf::test

#endif // TF_TEST_RUN_GENERATOR_RANDOMTILES_H
