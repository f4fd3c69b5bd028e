//===- Tiling.cpp - Dividing into tiles and multiplying blocks ------------===//

#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tf {

using Operation = Expected<Layout> (*)(const Layout &, const Layout &);

static Expected<Layout> verifiedTuple(std::vector<Layout> modes) {
  Layout result = Layout::tuple(std::move(modes));
  if (Error error = result.verify())
    return error;
  return result;
}

static Expected<Layout> byMode(Operation operation, const Layout &layout,
                               ArrayRef<Layout> operands) {
  if (operands.empty() || operands.size() > layout.rank())
    return makeError("the tiler has {0} modes, but {1} has {2}",
                     operands.size(), toString(layout), layout.rank());
  std::vector<Layout> modes = layout.modes().vec();
  for (auto [mode, operand] : zip(modes, operands))
    if (Error error = operation(mode, operand).moveInto(mode))
      return error;
  return verifiedTuple(std::move(modes));
}

/// ((a,b),(c,d),e) becomes ((a,c),(b,d,e)).
static Expected<Layout> zippedByMode(Operation operation, const Layout &layout,
                                     ArrayRef<Layout> operands) {
  Expected<Layout> pairs = byMode(operation, layout, operands);
  if (!pairs)
    return pairs;
  std::vector<Layout> firsts, seconds;
  for (const Layout &pair : pairs->modes().take_front(operands.size())) {
    firsts.push_back(pair.modes()[0]);
    seconds.push_back(pair.modes()[1]);
  }
  append_range(seconds, pairs->modes().drop_front(operands.size()));
  return verifiedTuple(
      {Layout::tuple(std::move(firsts)), Layout::tuple(std::move(seconds))});
}

Expected<Layout> composeModes(const Layout &outer, ArrayRef<Layout> inners) {
  return byMode(compose, outer, inners);
}

Expected<Layout> logicalDivide(const Layout &layout, const Layout &tile) {
  Expected<Layout> gaps = complement(tile);
  if (!gaps)
    return gaps;
  Layout span = Layout::tuple({tile, *gaps});
  if (rightInverse(span).size() != Entry(span.offsetRange().second + 1))
    return makeError("copies of the tile {0} leave holes between them",
                     toString(tile));
  Expected<Layout> copies = complement(tile, layout.size());
  if (!copies)
    return copies;
  return compose(layout, Layout::tuple({tile, *copies}));
}

Expected<Layout> divideModes(const Layout &layout, ArrayRef<Layout> tiles) {
  return byMode(logicalDivide, layout, tiles);
}

Expected<Layout> zippedDivide(const Layout &layout, ArrayRef<Layout> tiles) {
  return zippedByMode(logicalDivide, layout, tiles);
}

Expected<Layout> logicalProduct(const Layout &block, const Layout &order) {
  // A run-time size keeps the complement's last leaf, so it never runs out.
  Expected<Layout> places = complement(block, Entry::runTime());
  if (!places)
    return places;
  Expected<Layout> copies = compose(*places, order);
  if (!copies)
    return copies;
  return verifiedTuple({block, *copies});
}

Expected<Layout> zippedProduct(const Layout &block, ArrayRef<Layout> orders) {
  return zippedByMode(logicalProduct, block, orders);
}

static Layout padToRank(const Layout &layout, size_t rank) {
  std::vector<Layout> modes = layout.modes().vec();
  modes.resize(rank);
  return Layout::tuple(std::move(modes));
}

static Expected<Layout> pairedProduct(const Layout &block, const Layout &order,
                                      bool blockFirst) {
  size_t rank = std::max(block.rank(), order.rank());
  Expected<Layout> product =
      logicalProduct(padToRank(block, rank), padToRank(order, rank));
  if (!product)
    return product;
  std::vector<Layout> pairs;
  for (auto [own, copies] :
       zip(product->modes()[0].modes(), product->modes()[1].modes()))
    pairs.push_back(blockFirst ? Layout::tuple({own, copies})
                               : Layout::tuple({copies, own}));
  return verifiedTuple(std::move(pairs));
}

Expected<Layout> blockedProduct(const Layout &block, const Layout &order) {
  return pairedProduct(block, order, /*blockFirst=*/true);
}

Expected<Layout> rakedProduct(const Layout &block, const Layout &order) {
  return pairedProduct(block, order, /*blockFirst=*/false);
}

Expected<Layout> tileToShape(const Layout &atom, ArrayRef<int64_t> shape) {
  if (Error error = Layout::compact(shape).verify())
    return error;
  auto divides = [](const Layout &mode, int64_t extent) {
    return mode.size().isStatic() && extent % mode.size().factor() == 0;
  };
  if (atom.rank() > shape.size() ||
      !equal(atom.modes(), shape.take_front(atom.rank()), divides))
    return makeError("the atom {0} does not divide the shape {1}",
                     toString(atom), tupleToString(shape));
  Shape counts(shape);
  for (auto [count, extent] : zip(counts, atom.shape()))
    count /= extent;
  return blockedProduct(atom, Layout::compact(counts));
}

} // namespace tf
