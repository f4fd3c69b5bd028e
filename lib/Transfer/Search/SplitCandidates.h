//===- SplitCandidates.h - Splits worth costing ---------------------------===//

#ifndef TF_LIB_TRANSFER_SEARCH_SPLITCANDIDATES_H
#define TF_LIB_TRANSFER_SEARCH_SPLITCANDIDATES_H

#include "Figures/Footprint.h"

namespace tf {

/// Deals the bits of a tile's coordinates to a thread's vector, to lanes, to
/// warps and to values. Where the layouts are linear over GF(2), the first way
/// has the fewest sectors and wavefronts that its vector allows.
class SplitCandidates {
public:
  enum class Way : uint8_t {
    /// Distinct banks in each lane group, then whole sectors.
    BanksFirst,
    SectorsFirst,
    /// As BanksFirst, but lanes overhang an odd extent sooner than leave it.
    Overhanging,
    /// Lanes in address order, as many as each extent has, power of two or not.
    Linear
  };
  static constexpr std::array kWays = {Way::BanksFirst, Way::SectorsFirst,
                                       Way::Overhanging, Way::Linear};

  SplitCandidates(const Transfer &transfer, const Target &target);

  /// The longest vector that is contiguous on both sides, as a power of two.
  int vectorBits() const { return vector.size(); }
  ShardLayout make(Way way, int vectorBits) const;

private:
  /// One bit of one coordinate.
  struct Bit {
    int mode;
    int64_t weight;
    /// What it adds to each offset, swizzled.
    ByRole<int64_t> offset;
    /// Whether the extent is a multiple of twice the weight.
    bool exact;
  };
  /// A set of indices into `bits`: one thread bit flips them all.
  using BitSet = uint64_t;

  llvm::SmallVector<int> byPriority(Way way, int vectorBits) const;
  bool fillsSector(const Bit &bit) const;
  uint64_t banksOf(BitSet set, Role role, int vectorBits) const;
  llvm::SmallVector<BitSet> chooseGroup(llvm::SmallVector<int> &free,
                                        int vectorBits) const;
  ShardLayout assemble(llvm::ArrayRef<BitSet> threadBits) const;
  ShardLayout makeLinear(int vectorBits) const;

  const Transfer &transfer;
  const Target &target;
  TileMaps maps;
  /// The side whose addresses neighbouring lanes follow.
  Role leading;
  /// By mode, then by rising weight.
  llvm::SmallVector<Bit, 24> bits;
  llvm::SmallVector<int> vector;
};

/// A view whose modes are the longest that both layouts advance evenly along;
/// nothing if the tile's own modes serve as well.
std::optional<Layout> mergingView(const Transfer &transfer);

} // namespace tf

#endif // TF_LIB_TRANSFER_SEARCH_SPLITCANDIDATES_H
