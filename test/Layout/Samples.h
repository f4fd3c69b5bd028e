//===- Samples.h - Layouts for tests, written out or random ---------------===//

#ifndef TF_TEST_LAYOUT_SAMPLES_H
#define TF_TEST_LAYOUT_SAMPLES_H

#include "tf/Layout/Notation.h"

#include <random>

namespace tf::samples {

inline Layout layout(llvm::StringRef text) {
  return llvm::cantFail(parseLayout(text));
}
inline ComposedLayout composed(llvm::StringRef text) {
  return llvm::cantFail(parseComposedLayout(text));
}
inline ShardLayout shard(llvm::StringRef text) {
  return llvm::cantFail(parseShardLayout(text));
}

/// The printed value, or the error's message.
template <typename T>
std::string shown(llvm::Expected<T> value) {
  return value ? toString(*value) : toString(value.takeError());
}

/// The offset of each index, one by one.
template <typename T>
std::vector<int64_t> tabulate(const T &function, int64_t size) {
  std::vector<int64_t> offsets(size);
  for (int64_t index = 0; index < size; ++index)
    offsets[index] = function(index);
  return offsets;
}
inline std::vector<int64_t> offsetsOf(const Layout &layout) {
  return tabulate(layout, layout.size().factor());
}
inline std::vector<int64_t> offsetsOf(const ComposedLayout &layout) {
  return tabulate(layout, layout.layout.size().factor());
}

class Random {
public:
  int64_t between(int64_t least, int64_t greatest) {
    return least + int64_t(engine() % (greatest - least + 1));
  }
  int64_t oneOf(llvm::ArrayRef<int64_t> values) {
    return values[between(0, values.size() - 1)];
  }

  /// Up to four leaves, with any strides between the two given.
  Layout arbitrary(int64_t leastStride, int64_t greatestStride) {
    Leaves leaves(between(1, 4));
    for (Leaf &leaf : leaves)
      leaf = {between(1, 5), between(leastStride, greatestStride)};
    return nest(leaves);
  }

  /// A one-to-one layout, dense unless `gaps`, with its leaves in any order.
  Layout strided(bool gaps) {
    Leaves leaves(between(1, 4));
    int64_t span = 1;
    for (Leaf &leaf : leaves) {
      leaf = {oneOf({1, 2, 2, 3, 4}), span * (gaps ? oneOf({1, 1, 2, 3}) : 1)};
      span = leaf.extent.factor() * leaf.stride.factor();
    }
    std::shuffle(leaves.begin(), leaves.end(), engine);
    return nest(leaves);
  }

  /// The identity, one of CuTe's, or bases that may depend on each other.
  Swizzle swizzle() {
    if (between(0, 1)) {
      int bits = between(0, 2);
      int shift = between(bits, 3) * oneOf({1, 1, -1});
      return llvm::cantFail(
          Swizzle::fromParameters({bits, int(between(0, 2)), shift}));
    }
    Shape bases(between(1, 4));
    for (int64_t &basis : bases)
      basis = between(0, 15);
    return llvm::cantFail(Swizzle::fromBases(bases));
  }

private:
  Layout nest(llvm::ArrayRef<Leaf> leaves) {
    std::vector<Layout> modes;
    while (!leaves.empty()) {
      size_t count = between(1, std::min<size_t>(leaves.size(), 2));
      modes.push_back(Layout::flat(leaves.take_front(count)));
      leaves = leaves.drop_front(count);
    }
    return Layout::tuple(std::move(modes));
  }

  std::mt19937_64 engine{1};
};

} // namespace tf::samples

#endif // TF_TEST_LAYOUT_SAMPLES_H
