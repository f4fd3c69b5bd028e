//===- CopyProgram.h - Copies, and the layouts that are free to change ----===//
//
// IR, a manifest and a single copy all come to this, so they share their
// repairs. A layout that is not listed here is fixed.
//
//===----------------------------------------------------------------------===//

#ifndef TF_REPAIR_COPYPROGRAM_H
#define TF_REPAIR_COPYPROGRAM_H

#include "tf/Transfer/SharedLayoutSearch.h"

namespace tf {

struct CopyProgram {
  struct WeightedCopy {
    Transfer transfer;
    /// How often it runs, beside the others.
    int64_t times = 1;
    /// From registers: the threads that hold one element may have different
    /// values for it, so it matters which of them the copy reads.
    bool holdersMayDiffer = false;
  };

  /// One operand of one copy.
  struct Use {
    size_t copy;
    Role role;
    /// For a buffer, as in SharedUse.
    decltype(SharedUse::view) view;
  };

  /// A tile of shared memory, with every copy that touches it.
  struct Buffer {
    /// May be empty.
    std::string name;
    MemoryTile tile;
    std::vector<Use> uses;
    /// Set if wgmma or TMA reads it besides: whether they can read a layout.
    std::function<bool(const MemoryTile &)> isReadable;
  };

  /// The register operands that have one layout, seen by elementwise work only.
  using Registers = std::vector<Use>;

  const Target *target = nullptr;
  std::vector<WeightedCopy> copies;
  std::vector<Buffer> buffers;
  std::vector<Registers> registers;
};

} // namespace tf

#endif // TF_REPAIR_COPYPROGRAM_H
