//===- BranchRegions.h - What a branch decides ----------------------------===//

#ifndef TF_LIB_PTX_BRANCHREGIONS_H
#define TF_LIB_PTX_BRANCHREGIONS_H

#include "Program.h"

namespace tf::ptx {

/// The blocks between a branch and the first one that all its paths reach.
/// Paths that trap do not count.
std::vector<uint32_t> blocksDecidedBy(const Program &program, uint32_t block);

/// What becomes unsure when a branch's condition is unknown.
struct BranchRegion {
  std::vector<uint32_t> accesses;
  /// Written inside, and read outside.
  std::vector<Reg> escaping;
  /// Synchronizing counts as writing.
  bool writesShared = false, writesLocal = false;
};

/// Finds regions as they are asked for, in a program with allocated registers.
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

} // namespace tf::ptx

#endif // TF_LIB_PTX_BRANCHREGIONS_H
