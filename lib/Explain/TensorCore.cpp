//===- TensorCore.cpp - The layouts that tensor cores and TMA fix ---------===//

#include "TensorCore.h"

#include "tf/Layout/Notation.h"
#include "tf/Support/Error.h"
#include "tf/Target/TmaRules.h"
#include "tf/Transfer/Tma.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace tf {

static_assert(kMeshLanes == kWarpLanes);

Swizzle SharedAtom::byteSwizzle() const {
  return swizzleOfMode(swizzleMode, /*elementBits=*/8);
}

Layout SharedAtom::layout(int elementBits) const {
  int64_t span = spanBits() / elementBits;
  Leaf along{span, 1}, across{kCoreRows, span};
  return kMajor ? Layout::flat({across, along}) : Layout::flat({along, across});
}

std::string SharedAtom::name() const {
  return std::string(kMajor ? "wgmma.k." : "wgmma.mn.") +
         (swizzleMode ? "sw" + itostr(spanBits() / 8) : "inter");
}

SmallVector<SharedAtom, 8> allSharedAtoms() {
  SmallVector<SharedAtom, 8> atoms;
  for (bool kMajor : {true, false})
    for (int mode = tma::kWidestSwizzleMode; mode >= 0; --mode)
      atoms.push_back({kMajor, mode});
  return atoms;
}

/// In lower case, with a dot for each underscore.
static std::string dotted(StringRef name) {
  std::string result = name.lower();
  replace(result, '_', '.');
  return result;
}

std::optional<SharedAtom> lookupSharedAtom(StringRef name) {
  std::string lower = dotted(name);
  StringRef bare = lower;
  if (!bare.consume_front("layout."))
    bare.consume_front("wgmma.");
  bare.consume_back(".atom");
  bare.consume_back("leave");
  for (const SharedAtom &atom : allSharedAtoms())
    if (atom.name() == "wgmma." + bare.str())
      return atom;
  return std::nullopt;
}

Expected<Swizzle> swizzleOnElements(const Swizzle &onBytes, int elementBits) {
  if (onBytes.isIdentity())
    return onBytes;
  std::optional<Swizzle::Parameters> parameters = onBytes.parameters();
  if (!parameters)
    return makeError("{0} cannot act on bytes: XOR bases are in elements",
                     toString(onBytes));
  parameters->base += Log2_32(8) - int(Log2_32(elementBits));
  if (parameters->base < 0)
    return makeError("{0} on bytes would split an element of {1} bits",
                     toString(onBytes), elementBits);
  return Swizzle::fromParameters(*parameters);
}

/// The layout of all fragments: four lanes share a row, `run` columns each, and
/// a warp's eight rows repeat for the rest of its rows and for all the columns.
static Layout fragment(int64_t rows, int64_t columns, int64_t run,
                       int64_t warps) {
  int64_t warpRows = rows / warps;
  return Layout::tuple(
      {Layout::flat({{4, run * rows}, {8, 1}, {warps, warpRows}}),
       Layout::flat({{run, rows},
                     {warpRows / 8, 8},
                     {columns / (4 * run), 4 * run * rows}})});
}

Expected<Split> lookupFragment(StringRef name, int elementBits,
                               ArrayRef<int64_t> atoms) {
  std::string lower = dotted(name);
  StringRef rest = lower;
  if (!rest.consume_front("wgmma."))
    rest.consume_front("mma.");
  int64_t m = 0, n = 0, k = 0;
  auto consumeExtent = [&](StringRef letter, int64_t &extent) {
    return rest.consume_front(letter) && !rest.consumeInteger(10, extent);
  };
  bool named = consumeExtent("m", m) && consumeExtent("n", n) &&
               consumeExtent("k", k) && isPowerOf2_64(k) && k >= 4 && k <= 64 &&
               is_contained({".a", ".b", ".c", ".d"}, rest);
  bool isWarpgroup = m == 64 && n % 8 == 0 && n > 0 && n <= 256;
  if (!named || (!isWarpgroup && (m != 16 || n != 8)))
    return makeError("unknown name '{0}'; fragments are mma.m16n8kK.a, .b or "
                     ".c and wgmma.m64nNkK.a or .d, and shared layouts are "
                     "wgmma.k or wgmma.mn with .sw128, .sw64, .sw32 or .inter",
                     name.take_front(40));
  auto operand = MmaOperand(std::min(rest[1] - 'a', 2));
  if (isWarpgroup && operand == MmaOperand::B)
    return makeError("wgmma reads operand B from shared memory, so {0} names "
                     "no fragment",
                     name);

  // A and B pack each 32-bit register; accumulators come in pairs.
  int64_t run = operand == MmaOperand::C ? 2 : std::max(32 / elementBits, 1);
  bool fitsType = k == 8 * run || (!isWarpgroup && k == 4 * run) ||
                  (!isWarpgroup && elementBits == 64 && k == 16);
  if (operand != MmaOperand::C && !fitsType)
    return makeError("{0} does not take elements of {1} bits; k{2} does", name,
                     elementBits, 8 * run);
  if (atoms.size() > 3)
    return makeError("atoms={0} has more than the extents M, N and K",
                     tupleToString(atoms));

  int64_t warps = m / 16;
  Shape threads{warps * kWarpLanes};
  append_range(threads, atoms);
  threads.resize(4, 1);
  TiledMma mma{Layout::compact(threads), {m, n, k}};
  mma.fragments[int(operand)] =
      fragment(operand == MmaOperand::B ? n : m,
               operand == MmaOperand::C ? n : k, run, warps);
  return splitOf(mma, operand);
}

} // namespace tf
