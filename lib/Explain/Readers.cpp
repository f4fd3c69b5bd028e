//===- Readers.cpp - Shared layouts that wgmma and TMA can read -----------===//

#include "Readers.h"

#include "TensorCore.h"
#include "tf/Layout/Algebra.h"
#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"
#include "tf/Target/TmaRules.h"
#include "tf/Transfer/Tma.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tf {

constexpr int64_t kBoxAlignBits = int64_t{tma::kBoxAlignBytes} * 8;
/// The rows of operand A in one wgmma, which has one stride between atoms.
constexpr int64_t kInstructionRows = 64;

/// The K-major atom with the buffer's swizzle.
static Expected<SharedAtom> matchSwizzle(const Operand &buffer,
                                         int64_t startBits) {
  if (buffer.space != Space::Shared)
    return makeError("it is not in shared memory");
  if (!buffer.layout.layout.isStatic())
    return makeError("its layout has a run-time entry");
  if (Error error = verifyInjective(buffer.layout))
    return error;
  SharedAtom atom;
  if (Error error =
          matchSwizzleMode(buffer, startBits / 8).moveInto(atom.swizzleMode))
    return error;
  return atom;
}

/// A stride that is negative, or no multiple of `multiple`.
static std::optional<int64_t> findMisfit(ArrayRef<Leaf> leaves,
                                         int64_t multiple) {
  for (auto [extent, stride] : leaves)
    if (extent != Entry(1) &&
        (stride.factor() < 0 || stride.factor() % multiple))
      return stride.factor();
  return std::nullopt;
}

/// The steps from one atom to the next, if `layout` is made of that atom. A
/// tile of few K may use just the start of each row.
static std::optional<Layout> stepsBetweenAtoms(const Layout &layout,
                                               const SharedAtom &atom,
                                               int elementBits) {
  Leaves expected = atom.layout(elementBits).leaves();
  int64_t depth = layout.shape()[1];
  if (atom.kMajor && depth * elementBits % (2 * kCoreRowBits) == 0)
    expected[1].extent = std::min(expected[1].extent.factor(), depth);
  std::optional<Layout> divided = expectedToOptional(zippedDivide(
      layout, {Layout(expected[0].extent, 1), Layout(expected[1].extent, 1)}));
  if (!divided || divided->size() != layout.size() ||
      coalesceModes(divided->modes()[0]) != Layout::flat(expected))
    return std::nullopt;
  return coalesceModes(divided->modes()[1]);
}

static Error verifyAtomSteps(const Layout &steps, const SharedAtom &atom,
                             int elementBits) {
  int64_t stepBits =
      atom.swizzleMode ? kCoreRows * atom.spanBits() : kCoreRowBits;
  if (auto stride = findMisfit(steps.leaves(), stepBits / elementBits))
    return makeError("its atoms lie {0} elements apart, not a multiple of {1}",
                     *stride, stepBits / elementBits);
  Leaves down = steps.modes()[0].leaves();
  int64_t evenRows =
      down[0].extent.factor() * atom.layout(elementBits).shape()[0];
  if (down.size() > 1 && evenRows < kInstructionRows)
    return makeError("its atoms are evenly spaced over only {0} rows, but one "
                     "descriptor spans {1}",
                     evenRows, kInstructionRows);
  if (!atom.kMajor && elementBits != 16)
    return makeError("it is MN-major, which only 16-bit elements may be");
  return Error::success();
}

Expected<std::string> matchWgmmaLayout(const Operand &buffer) {
  Expected<SharedAtom> atom = matchSwizzle(buffer, kCoreRowBits);
  if (!atom)
    return atom.takeError();
  const Layout &layout = buffer.layout.layout;
  if (layout.rank() < 2)
    return makeError("it needs the modes (M or N, K)");
  for (bool kMajor : {true, false}) {
    SharedAtom candidate{kMajor, atom->swizzleMode};
    auto steps = stepsBetweenAtoms(layout, candidate, buffer.elementBits);
    if (!steps)
      continue;
    if (Error error = verifyAtomSteps(*steps, candidate, buffer.elementBits))
      return error;
    return candidate.name();
  }
  return makeError("with its swizzle it must be made of the atom {0} ({1}) or "
                   "of its transpose, and {2} is not",
                   toString(atom->layout(buffer.elementBits)), atom->name(),
                   toString(layout));
}

Expected<std::string> matchTmaLayout(const Operand &buffer) {
  Expected<SharedAtom> atom = matchSwizzle(buffer, kBoxAlignBits);
  if (!atom)
    return atom.takeError();
  Leaves leaves = coalesceModes(buffer.layout.layout).leaves();
  erase_if(leaves, [](const Leaf &leaf) { return leaf.extent == Entry(1); });
  sort(leaves, [](const Leaf &left, const Leaf &right) {
    return left.stride.factor() < right.stride.factor();
  });
  if (leaves.empty() || leaves[0].stride != Entry(1))
    return makeError("it has no mode of stride 1, or a negative stride");

  int64_t row = leaves[0].extent.factor();
  int64_t span = atom->spanBits() / buffer.elementBits;
  if (row * buffer.elementBits % kCoreRowBits || (row > span && row % span))
    return makeError("its rows of {0} elements are no multiple of {1} B", row,
                     (row > span ? atom->spanBits() : kCoreRowBits) / 8);
  // A box is dense, but that each row takes a whole span of the swizzle.
  int64_t box = std::max(row, span);
  ArrayRef<Leaf> rest = ArrayRef(leaves).drop_front();
  while (!rest.empty() && rest.front().stride == Entry(box))
    box *= rest.consume_front().extent.factor();
  if (auto stride = findMisfit(rest, kBoxAlignBits / buffer.elementBits))
    return makeError("stride {0} neither goes on from a dense box of {1} "
                     "elements nor starts a new one at a multiple of {2} B",
                     *stride, box, kBoxAlignBits / 8);
  if (!atom->swizzleMode)
    return "dense boxes with no swizzle";
  return formatv("dense boxes in the {0} B swizzle", atom->spanBits() / 8)
      .str();
}

} // namespace tf
