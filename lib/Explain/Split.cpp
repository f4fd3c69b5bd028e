//===- Split.cpp - Turning CuTe's tilers and MMAs into shard layouts ------===//

#include "Split.h"

#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tf {

static bool isIdentity(const Layout &layout) {
  return coalesce(layout) == coalesce(Layout(layout.size(), 1));
}

void Split::setTiler(std::vector<Layout> modes) {
  shard.tiler = Layout::tuple(modes).shape();
  permutation = std::move(modes);
}

/// Each mode of the tile in the order in which `permutation` steps through it.
static Expected<Layout> permutedView(ArrayRef<int64_t> tile,
                                     ArrayRef<Layout> permutation) {
  Expected<Layout> view = divideModes(Layout::compact(tile), permutation);
  if (!view)
    return view;
  if (!equal(view->shape(), tile))
    return makeError("the permuted tiler {0} does not divide the {1} tile",
                     toString(Layout::tuple(permutation.vec())),
                     shapeToString(tile));
  return coalesceModes(*view);
}

Expected<ShardLayout> Split::fitTo(ArrayRef<int64_t> tile) const {
  ShardLayout fitted = shard;
  if (!all_of(permutation, isIdentity)) {
    if (fitted.view)
      return makeError("a split takes a view or a permuted tiler, not both");
    if (Error error = permutedView(tile, permutation).moveInto(fitted.view))
      return error;
  }
  // Extents of 1 say nothing, so they come and go to match the ranks.
  size_t rank = fitted.view ? fitted.view->rank() : tile.size();
  while (fitted.tiler.size() > rank && fitted.tiler.back() == 1)
    fitted.tiler.pop_back();
  if (!fitted.tiler.empty() && fitted.tiler.size() < rank)
    fitted.tiler.resize(rank, 1);
  return fitted;
}

/// The most values of one operand that a thread holds for one instruction.
constexpr int64_t kMaxFragmentValues = 256;

static Error verifyFragment(const Layout &fragment, char operand) {
  if (fragment.rank() != 2 || !fragment.isStatic())
    return makeError("the layout {0} of operand {1} is no static thread-value "
                     "layout",
                     toString(fragment), operand);
  Leaf lanes = coalesce(fragment.modes()[0]).leaves().front();
  if ((lanes.extent != Entry(1) && lanes.stride == Entry(0)) ||
      fragment.shape()[1] > kMaxFragmentValues)
    return makeError("operand {0} of this MMA is not in registers: the "
                     "instruction reads or writes it in memory",
                     operand);
  return Error::success();
}

Expected<Split> splitOf(const TiledMma &mma, MmaOperand operand) {
  // The operand's rows and columns, among M, N and K.
  constexpr int kAxes[3][2] = {{0, 2}, {1, 2}, {0, 1}};
  auto [row, column] = kAxes[int(operand)];
  const Layout &fragment = mma.fragments[int(operand)];
  if (Error error = verifyFragment(fragment, "ABC"[int(operand)]))
    return error;
  if (Error error = mma.threads.verify())
    return error;
  Layout threadToAtom = rightInverse(mma.threads);
  if (mma.threads.rank() != 4 || !mma.threads.isStatic() ||
      threadToAtom.size() != mma.threads.size() ||
      mma.threads.shape()[0] != fragment.shape()[0])
    return makeError("the MMA's thread layout {0} must number each (thread of "
                     "the atom, M, N, K) once, from 0",
                     toString(mma.threads));

  Shape atoms(ArrayRef(mma.threads.shape()).drop_front());
  Split split;
  split.shard.tiler = {sizeOf({mma.shape[row], atoms[row]}),
                       sizeOf({mma.shape[column], atoms[column]})};
  Entry pitch = split.shard.tiler[0];
  Expected<Layout> placed =
      compose(Layout::flat({{mma.shape[row], 1}, {mma.shape[column], pitch}}),
              fragment);
  if (!placed)
    return placed.takeError();
  // Atoms along the third axis hold the same elements.
  Entry strides[3] = {};
  strides[row] = mma.shape[row];
  strides[column] = pitch * mma.shape[column];
  Layout byAtom = Layout::tuple({placed->modes()[0],
                                 {atoms[0], strides[0]},
                                 {atoms[1], strides[1]},
                                 {atoms[2], strides[2]}});
  Expected<Layout> threads = compose(byAtom, threadToAtom);
  if (!threads)
    return threads.takeError();
  split.shard.threadValue.layout =
      coalesceModes(Layout::tuple({*threads, placed->modes()[1]}));
  for (int axis : {row, column})
    split.permutation.push_back(mma.permutation[axis].value_or(Layout()));
  return split;
}

} // namespace tf
