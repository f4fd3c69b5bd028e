//===- RandomTiles.cpp - Random shapes, layouts and splits ----------------===//

#include "RandomTiles.h"

#include "tf/Target/Target.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

#include <bit>

using namespace tf;
using namespace tf::test;

namespace {

int64_t product(llvm::ArrayRef<int64_t> values) {
  return llvm::product_of(values, int64_t{1});
}

Shape primeFactors(int64_t number) {
  Shape factors;
  for (int64_t factor = 2; number > 1; ++factor)
    for (; number % factor == 0; number /= factor)
      factors.push_back(factor);
  return factors;
}

/// One-to-one on the low `bits` bits, and leaving the lowest `kept` alone.
Swizzle randomXor(Dice &dice, int bits, int kept) {
  llvm::SmallVector<int64_t> bases;
  for (int bit : llvm::seq(bits))
    bases.push_back(int64_t{1} << bit);
  for (int round = 0; round < 4 && kept + 1 < bits; ++round) {
    int64_t to = dice.between(kept, bits - 1);
    int64_t from = dice.between(kept, bits - 1);
    if (to != from)
      bases[to] ^= bases[from];
  }
  return llvm::cantFail(Swizzle::fromBases(bases));
}

Swizzle randomSwizzle(Dice &dice, int elementBits) {
  int vectorBits = llvm::Log2_32(128 / elementBits);
  int kept = dice.percent(70) ? vectorBits : dice.between(0, vectorBits);
  if (dice.percent(30))
    return randomXor(dice, kept + dice.between(2, 6), kept);
  int bits = dice.between(1, 3);
  int shift = dice.between(bits, 4) * (dice.percent(10) ? -1 : 1);
  return llvm::cantFail(Swizzle::fromParameters({bits, kept, shift}));
}

/// Some factor of an extent, and the dimension that it belongs to.
struct Piece {
  size_t dimension;
  int64_t extent;
  int64_t stride = 0;
};

Layout layoutOf(llvm::ArrayRef<Piece> pieces) {
  Leaves leaves;
  for (const Piece &piece : pieces)
    leaves.push_back({piece.extent, piece.stride});
  return Layout::flat(leaves);
}

/// Pieces are in the order of their strides in the tiler, within a dimension.
ShardLayout shardOf(size_t rank, llvm::ArrayRef<Piece *> byStride,
                    llvm::ArrayRef<Piece> threads,
                    llvm::ArrayRef<Piece> values) {
  ShardLayout shard{.tiler = Shape(rank, 1)};
  int64_t stride = 1;
  for (size_t dimension : llvm::seq(rank)) {
    for (Piece *piece : byStride) {
      if (piece->dimension != dimension)
        continue;
      piece->stride = std::exchange(stride, stride * piece->extent);
      shard.tiler[dimension] *= piece->extent;
    }
  }
  shard.threadValue.layout =
      Layout::tuple({layoutOf(threads), layoutOf(values)});
  return shard;
}

ShardLayout fragmentShard(const Theme &theme, int64_t threads,
                          int elementBits) {
  Piece lanes[] = {{1, 4}, {0, 8}, {0, threads / kWarpLanes}};
  Piece values[] = {{1, std::max(1, 32 / elementBits)}};
  return shardOf(theme.shape.size(), {values, lanes, lanes + 1, lanes + 2},
                 lanes, values);
}

} // namespace

Theme test::randomTheme(Dice &dice) {
  Theme theme{
      dice.oneOf({Style::PowerOfTwo, Style::PowerOfTwo, Style::Odd, Style::Odd,
                  Style::Runs, Style::Fragment, Style::Fragment})};
  theme.threads = theme.style == Style::Odd || theme.style == Style::Runs
                      ? dice.oneOf({7, 32, 32, 48, 64, 96, 128})
                      : dice.oneOf({32, 64, 128, 256});
  if (theme.style == Style::Runs) {
    theme.shape = {dice.between(1, 33), theme.threads};
    theme.fastest = 0;
    return theme;
  }
  if (theme.style == Style::Fragment) {
    theme.shape = {theme.threads / 4 * dice.between(1, 2),
                   16 * dice.between(1, 3)};
    theme.fastest = dice.percent(70);
    return theme;
  }
  do {
    theme.shape.resize(dice.oneOf({1, 2, 2, 2, 3}));
    int mostBits = theme.shape.size() == 1 ? 11 : 7;
    for (int64_t &extent : theme.shape)
      extent =
          theme.style == Style::PowerOfTwo
              ? dice.powerOfTwo(1, mostBits)
              : dice.between(1, 1 << (mostBits - 3)) * dice.powerOfTwo(0, 3);
  } while (product(theme.shape) > 24 * theme.threads ||
           product(theme.shape) < theme.threads);
  theme.fastest = dice.between(0, std::ssize(theme.shape) - 1);
  return theme;
}

ComposedLayout test::randomLayout(Dice &dice, Style style, const Shape &shape,
                                  size_t fastest, int elementBits,
                                  bool shared) {
  bool tidy = style == Style::Fragment ||
              dice.percent(style == Style::PowerOfTwo ? 70 : 30);
  int64_t vector = 128 / elementBits;
  llvm::SmallVector<Piece> pieces;
  for (auto [dimension, extent] : llvm::enumerate(shape)) {
    int64_t inner =
        dice.percent(20) ? std::gcd(extent, dice.oneOf({2, 3, 8})) : 1;
    if (inner > 1 && inner < extent && style != Style::Fragment)
      pieces.append({{dimension, inner}, {dimension, extent / inner}});
    else
      pieces.push_back({dimension, extent});
  }
  auto order = llvm::to_vector(llvm::make_pointer_range(pieces));
  dice.shuffle(order);
  if (dice.percent(80))
    std::swap(order[0], *llvm::find(order, llvm::find_if(pieces, [&](auto &p) {
                                      return p.dimension == fastest;
                                    })));

  ComposedLayout result;
  int64_t stride = !tidy && dice.percent(10) ? dice.between(2, 3) : 1;
  for (Piece *piece : order) {
    piece->stride = std::exchange(stride, stride * piece->extent);
    if (!tidy && dice.percent(6)) {
      result.offset += (piece->extent - 1) * piece->stride;
      piece->stride *= -1;
    }
    if (piece == order[0] && dice.percent(50))
      stride = llvm::alignTo(stride, vector) + vector * dice.between(0, 1);
    else if (!tidy && dice.percent(30))
      stride += dice.between(1, 4);
  }
  if (!tidy && dice.percent(40))
    result.offset += dice.between(1, 2 * vector);
  if (dice.percent(shared ? 50 : 8))
    result.swizzle = randomSwizzle(dice, elementBits);

  std::vector<Layout> modes;
  for (size_t dimension : llvm::seq(shape.size()))
    modes.push_back(layoutOf(llvm::filter_to_vector(
        pieces, [&](auto &piece) { return piece.dimension == dimension; })));
  result.layout = Layout::tuple(std::move(modes));
  return result;
}

ShardLayout test::randomShard(Dice &dice, const Theme &theme, int64_t threads,
                              int elementBits) {
  size_t rank = theme.shape.size();
  if (theme.style == Style::Fragment && threads % kWarpLanes == 0)
    return fragmentShard(theme, threads, elementBits);
  if (theme.style == Style::Runs) {
    Piece lanes[] = {{1, threads}}, values[] = {{0, theme.shape[0]}};
    return shardOf(rank, {values, lanes}, lanes, values);
  }

  size_t along = dice.percent(80) ? theme.fastest : dice.between(0, rank - 1);
  int64_t run = theme.style == Style::Odd && dice.percent(40)
                    ? dice.between(1, 9)
                    : dice.powerOfTwo(0, 4);
  Piece values[] = {{along, std::min(run, theme.shape[along])}};
  Shape left = theme.shape;
  left[along] = llvm::divideCeil(left[along], values[0].extent);

  // A factor that finds no room is broadcast, as a dimension that is none.
  llvm::SmallVector<Piece> lanes;
  for (int64_t factor : primeFactors(threads)) {
    size_t dimension = left[along] > 1 && dice.percent(75)
                           ? along
                           : llvm::max_element(left) - left.begin();
    if (dice.percent(left[dimension] > 1 ? 4 : 70)) {
      lanes.push_back({rank, factor});
      continue;
    }
    lanes.push_back({dimension, factor});
    left[dimension] = llvm::divideCeil(left[dimension], factor);
  }
  llvm::SmallVector<Piece *> byStride{values};
  llvm::append_range(byStride, llvm::make_pointer_range(lanes));
  if (dice.percent(20))
    dice.shuffle(byStride);
  ShardLayout shard = shardOf(rank, byStride, lanes, values);

  auto size = uint64_t(product(shard.tiler));
  if (std::has_single_bit(size) && dice.percent(12))
    shard.threadValue.swizzle =
        randomXor(dice, llvm::Log2_64(size), dice.between(0, 2));
  return shard;
}
