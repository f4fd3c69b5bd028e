//===- LaunchRules.cpp - The blocks and grids that a GPU launches ---------===//

#include "tf/Target/LaunchRules.h"

#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"

using namespace tf;
using Extents = std::array<int64_t, 3>;

/// The ranges of %ntid and %nctaid, which the PTX ISA fixes for every target.
constexpr Extents kLargestBlock{1024, 1024, 64};
constexpr Extents kLargestGrid{INT32_MAX, UINT16_MAX, UINT16_MAX};

static std::string toString(Extents extents) {
  return llvm::formatv("({0},{1},{2})", extents[0], extents[1], extents[2]);
}

static llvm::Error verifyRange(llvm::StringRef noun, Extents extents,
                               Extents largest) {
  for (auto [extent, most] : llvm::zip_equal(extents, largest))
    if (extent < 1 || extent > most)
      return makeError("{0} {1} is not between (1,1,1) and {2}", noun,
                       toString(extents), toString(largest));
  return llvm::Error::success();
}

llvm::Error tf::verifyBlockShape(Extents block, const Target &target) {
  if (llvm::Error error = verifyRange("block", block, kLargestBlock))
    return error;
  if (int64_t threads = llvm::product_of(block);
      threads > target.maxThreadsPerBlock)
    return makeError("block {0} has {1} threads, but {2} allows {3}",
                     toString(block), threads, target.name,
                     target.maxThreadsPerBlock.value);
  return llvm::Error::success();
}

llvm::Error tf::verifyGridShape(Extents grid) {
  return verifyRange("grid", grid, kLargestGrid);
}
