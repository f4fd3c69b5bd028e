//===- Proposals.h - Changes to a kernel's copies, and what they entail ---===//

#ifndef TF_LIB_TRANSFORMS_PROPOSALS_H
#define TF_LIB_TRANSFORMS_PROPOSALS_H

#include "Barriers.h"
#include "tf/Analysis/KernelProgram.h"
#include "tf/Repair/Changes.h"

namespace tf {

/// A change, with all that follows from its copies alone and not from where
/// they stand. Positions count within `change.copies`.
struct Proposal {
  Change change;
  /// The shared memory that its exchanges need.
  int64_t scratchBytes = 0;
  /// The positions of the copies in which other threads access some elements.
  llvm::SmallVector<size_t, 2> remapped;
  /// Whether one thread then has an element in all of those copies.
  bool inStep = false;
  /// The positions of the exchanges that lose their barriers.
  llvm::SmallVector<size_t, 1> withoutBarriers;

  /// Nothing if the change would alter what a copy does.
  static std::optional<Proposal> of(Change change, const KernelProgram &kernel);

  /// The copies that need a barrier before them, so that accesses that were
  /// ordered stay ordered. Nothing if barriers cannot do that.
  std::optional<BarrierPlacer::Copies>
  barriers(const KernelProgram &kernel, const BarrierPlacer &placer) const;
};

/// Runs one kind of search once for all copies that are alike.
class ProposalCache {
public:
  /// `groups` has a number for each copy, the same for equal transfers.
  ProposalCache(const KernelProgram &kernel, llvm::ArrayRef<size_t> groups)
      : kernel(kernel), groups(groups) {}

  /// The proposals among what `search` finds for `uses`, which are in the order
  /// of their copies. It must change exactly those copies.
  std::vector<Proposal> find(llvm::ArrayRef<CopyProgram::Use> uses,
                             llvm::function_ref<std::vector<Change>()> search);

private:
  const KernelProgram &kernel;
  llvm::ArrayRef<size_t> groups;
  std::map<std::vector<int64_t>, std::vector<Proposal>> known;
};

} // namespace tf

#endif // TF_LIB_TRANSFORMS_PROPOSALS_H
