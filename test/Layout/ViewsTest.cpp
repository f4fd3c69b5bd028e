//===- ViewsTest.cpp - Views against the addresses they stand for ---------===//

#include "tf/Layout/Views.h"

#include "tf/Layout/Notation.h"

#include "gtest/gtest.h"

#include <numeric>
#include <random>

using namespace llvm;
using namespace tf;

namespace {

/// A tile at run time, with its base in elements.
struct Instance {
  MemoryTile tile;
  int64_t base = 0;
  int64_t offsetTerm = 0;
  SmallVector<int64_t> entries;

  int64_t valueOf(const ScaledEntry &scaled) const {
    return scaled.scale * (scaled.entry ? entries[*scaled.entry] : 1);
  }

  /// The layout with its entries filled in.
  Layout boundLayout() const {
    const int64_t *next = entries.begin();
    std::vector<Leaves> modes;
    for (const Layout &mode : tile.layout.layout.modes())
      modes.push_back(mode.leaves());
    for (Entry Leaf::*part : {&Leaf::extent, &Leaf::stride})
      for (Leaves &mode : modes)
        for (Leaf &leaf : mode)
          if (!(leaf.*part).isStatic())
            leaf.*part = *next++;
    std::vector<Layout> layouts;
    layouts.reserve(modes.size());
    for (const Leaves &mode : modes)
      layouts.push_back(Layout::flat(mode));
    return Layout::tuple(layouts);
  }

  int64_t addressOf(ArrayRef<int64_t> coordinates) const {
    int64_t offset = tile.layout.offset + offsetTerm;
    Layout layout = boundLayout();
    for (auto [mode, coordinate] : zip_equal(layout.modes(), coordinates))
      offset += mode(coordinate);
    return base + tile.layout.swizzle(offset);
  }

  /// Follows the recipe as a lowering would.
  Instance follow(const View &view, ArrayRef<int64_t> indices = {}) const {
    Instance result{view.tile, base + view.baseElements, offsetTerm};
    for (const OffsetTerm &term : view.terms) {
      int64_t index = term.index ? indices[*term.index] : 0;
      int64_t digit = (index * term.step + term.bias) / term.divisor;
      if (term.modulus)
        digit %= term.modulus;
      (view.termsMoveBase ? result.base : result.offsetTerm) +=
          digit * valueOf(term.stride);
    }
    for (const ScaledEntry &entry : view.entries)
      result.entries.push_back(valueOf(entry));
    return result;
  }

  void expectPromisesKept() const {
    EXPECT_EQ(base * tile.elementBits % (tile.alignBytes * 8), 0);
    int64_t divisor = tile.layout.offsetDivisor;
    EXPECT_EQ(divisor ? offsetTerm % divisor : offsetTerm, 0);
    SmallVector<Entry> promised = runTimeEntries(tile.layout.layout);
    ASSERT_EQ(promised.size(), entries.size());
    for (auto [promise, value] : zip_equal(promised, entries))
      EXPECT_EQ(value % promise.factor(), 0);
  }
};

class ViewsTest : public testing::Test {
protected:
  static constexpr int kTrials = 1500;

  int64_t below(int64_t limit) { return int64_t(random() % limit); }
  int64_t oneOf(ArrayRef<int64_t> values) {
    return values[below(values.size())];
  }

  Instance randomInstance() {
    Instance instance;
    MemoryTile &tile = instance.tile;
    bool swizzled = below(3) == 0;
    if (swizzled)
      tile.layout.swizzle = cantFail(Swizzle::fromParameters({2, 1, 3}));
    std::vector<Layout> modes(1 + below(3));
    for (Layout &mode : modes) {
      Leaves leaves(1 + below(modes.size() == 1 ? 3 : 2));
      for (Leaf &leaf : leaves) {
        leaf = {oneOf({1, 2, 3, 4, 4, 6}), oneOf({0, 1, 2, 4, 8, 17, 24, 64})};
        if (!swizzled && below(5) == 0) {
          leaf.stride = Entry::runTime(oneOf({1, 4, 6}));
          instance.entries.push_back(leaf.stride.factor() * (1 + below(9)));
        } else if (!swizzled && below(8) == 0) {
          leaf.stride = -leaf.stride.factor();
        }
      }
      mode = Layout::flat(leaves);
    }
    tile.layout.layout = Layout::tuple(modes);
    tile.layout.offset = below(5);
    tile.layout.offsetDivisor = oneOf({0, 0, 6});
    instance.offsetTerm = tile.layout.offsetDivisor * below(4);
    tile.elementBits = int(oneOf({4, 16, 32}));
    tile.alignBytes = oneOf({4, 16, 256});
    instance.base = tile.alignBytes * 8 / tile.elementBits * (1 + 2 * below(9));
    return instance;
  }

  std::mt19937_64 random{1};
};

Shape coordinatesOf(int64_t index, ArrayRef<int64_t> shape) {
  Shape coordinates;
  for (int64_t extent : shape) {
    coordinates.push_back(index % extent);
    index /= extent;
  }
  return coordinates;
}

/// Expects each element of `view` at the source's coordinates `toSource` gives.
void expectView(const Instance &source, const Instance &view,
                function_ref<Shape(Shape, int64_t index)> toSource) {
  SCOPED_TRACE(toString(source.tile.layout) + " as " +
               toString(view.tile.layout));
  view.expectPromisesKept();
  Layout layout = view.boundLayout();
  int64_t size = layout.size().factor();
  for (int64_t index = 0; index < size; index += 1 + size / 61) {
    Shape coordinates = coordinatesOf(index, layout.shape());
    ASSERT_EQ(view.addressOf(coordinates),
              source.addressOf(toSource(coordinates, index)));
  }
}

TEST_F(ViewsTest, WindowsKeepAddressesAndPromises) {
  int accepted = 0;
  for (int trial = 0; trial < 3 * kTrials; ++trial) {
    Instance source = randomInstance();
    SmallVector<WindowRange> ranges;
    Shape indices, starts;
    for (int64_t size : source.boundLayout().shape()) {
      int64_t extent = 1 + below(below(2) ? size : std::min<int64_t>(size, 2));
      int64_t room = size - extent;
      WindowRange range{below(2) * below(room + 1),
                        oneOf({0, extent, 1 + below(8)}), extent};
      starts.push_back(range.offset);
      if (range.step) {
        indices.push_back(below((room - range.offset) / range.step + 1));
        starts.back() += indices.back() * range.step;
      }
      ranges.push_back(range);
    }
    std::optional<View> view =
        expectedToOptional(windowView(source.tile, ranges));
    if (!view)
      continue;
    ++accepted;
    expectView(source, source.follow(*view, indices), [&](Shape at, int64_t) {
      for (auto [coordinate, start] : zip_equal(at, starts))
        coordinate += start;
      return at;
    });
  }
  EXPECT_GT(accepted, kTrials);
}

TEST_F(ViewsTest, PermutationsKeepAddresses) {
  for (int trial = 0; trial < kTrials; ++trial) {
    Instance source = randomInstance();
    Shape order(source.tile.layout.layout.rank());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    View view = cantFail(permuteView(source.tile, order));
    expectView(source, source.follow(view), [&](const Shape &at, int64_t) {
      Shape original(at.size());
      for (auto [coordinate, dimension] : zip_equal(at, order))
        original[dimension] = coordinate;
      return original;
    });
  }
}

TEST_F(ViewsTest, ReshapesKeepTheOrder) {
  int accepted = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    Instance source = randomInstance();
    Shape from = source.boundLayout().shape();
    int64_t size = source.boundLayout().size().factor();
    int64_t rows = std::gcd(size, oneOf({1, 2, 3, 4, 6, 8, 12}));
    bool rowMajor = below(2);
    std::optional<View> view = expectedToOptional(
        reshapeView(source.tile, {rows, size / rows}, rowMajor));
    if (!view)
      continue;
    ++accepted;
    expectView(source, source.follow(*view), [&](const Shape &at, int64_t i) {
      if (!rowMajor)
        return coordinatesOf(i, from);
      return Shape(reverse(
          coordinatesOf(at[0] * (size / rows) + at[1], Shape(reverse(from)))));
    });
  }
  EXPECT_GT(accepted, kTrials / 2);
}

TEST_F(ViewsTest, BroadcastsRepeat) {
  for (int trial = 0; trial < kTrials; ++trial) {
    Instance source = randomInstance();
    Shape from = source.boundLayout().shape(), to = {3};
    for (int64_t extent : from)
      to.push_back(extent == 1 ? 5 : extent);
    View view = cantFail(broadcastView(source.tile, to));
    expectView(source, source.follow(view), [&](Shape at, int64_t) {
      at.erase(at.begin());
      for (auto [coordinate, extent] : zip_equal(at, from))
        coordinate %= extent;
      return at;
    });
  }
}

TEST_F(ViewsTest, RunTimeExtentsAndWeakerEntriesAreTraced) {
  auto tileOf = [](StringRef layout, int64_t alignBytes) {
    return MemoryTile{cantFail(parseComposedLayout(layout)), 32, alignBytes};
  };
  Instance source{tileOf("(?,?,8):(?{div=4},16,1)", 64), 160, 0, {5, 3, 52}};
  View view = cantFail(windowView(
      source.tile, {{.offset = 2, .extent = 1, .drop = true}, {}, {2, 0, 4}}));
  EXPECT_EQ(toString(view.tile.layout), "2 o (?,4):(16,1)");
  EXPECT_EQ(view.tile.alignBytes, 32);

  Instance weaker = source.follow(
      cantFail(weakenView(view, tileOf("(?,4):(?{div=2},1)", 8))));
  EXPECT_EQ(weaker.entries, (SmallVector<int64_t>{3, 16}));
  expectView(source, weaker, [](const Shape &at, int64_t) {
    return Shape{2, at[0], 2 + at[1]};
  });
}

} // namespace
