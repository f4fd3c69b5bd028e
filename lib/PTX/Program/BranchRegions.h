//===- BranchRegions.h - What a branch decides ----------------------------===//

#ifndef TF_LIB_PTX_PROGRAM_BRANCHREGIONS_H
#define TF_LIB_PTX_PROGRAM_BRANCHREGIONS_H

#include "Program.h"

namespace tf::ptx {

/// The blocks between a branch and the first one that all its paths reach.
/// Paths that trap do not count.
std::vector<uint32_t> blocksDecidedBy(const Program &program, uint32_t block);

/// What becomes unsure when a branch's condition is unknown.
struct BranchRegion {
  /// The block that ends in the branch, and those that it decides, sorted.
  uint32_t branch = 0;
  std::vector<uint32_t> blocks;
  std::vector<uint32_t> accesses;
  /// Written inside, and read outside.
  std::vector<Reg> escaping;
  bool writesShared = false, writesLocal = false, synchronizes = false;

  bool contains(uint32_t block) const {
    return llvm::binary_search(blocks, block);
  }
};

/// Finds regions as they are asked for.
class BranchRegions {
public:
  explicit BranchRegions(const Program &program) : program(program) {}
  const BranchRegion &regionOf(uint32_t block);

private:
  const Program &program;
  /// How often the whole program reads each register.
  std::vector<uint32_t> reads;
  std::map<uint32_t, BranchRegion> regions;
};

/// How a program's loops nest. A loop is named by its header, and -1 is none.
class LoopNest {
public:
  struct Loop {
    int parent = -1;
    /// 1 for an outermost loop.
    int depth = 1;
    /// The branches that leave it, other than to trap.
    int exits = 0;
  };

  explicit LoopNest(const Program &program);
  Loop operator[](int header) const { return loops.lookup(header); }
  /// The loops around block `from` that do not hold block `to`, innermost
  /// first.
  llvm::SmallVector<int> loopsLeft(uint32_t from, uint32_t to) const;

  const Program &program;

private:
  llvm::DenseMap<int, Loop> loops;
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_PROGRAM_BRANCHREGIONS_H
