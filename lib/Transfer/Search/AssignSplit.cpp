//===- AssignSplit.cpp - Choosing which thread moves what -----------------===//

#include "tf/Transfer/AssignSplit.h"

#include "Figures/Count.h"
#include "Figures/OpenBound.h"
#include "FirstError.h"
#include "Planning/Refine.h"
#include "SplitCandidates.h"
#include "SplitSearch.h"
#include "tf/Layout/Algebra.h"
#include "tf/Model/Cost.h"
#include "tf/Support/Error.h"

using namespace tf;

namespace {

/// The true bound of a large tile takes a walk over all of it, unless its
/// layouts repeat. That costs more than trying every split.
bool chasesDenseBound(const Transfer &transfer) {
  constexpr int64_t kLargeTile = 1 << 13;
  auto repeats = [&](Role role) {
    const Operand &operand = transfer.operand(role);
    return llvm::all_of(operand.layout.layout.leaves(), [&](const Leaf &leaf) {
      int64_t stride = leaf.stride.factor();
      return llvm::isPowerOf2_64(leaf.extent.factor()) &&
             llvm::isPowerOf2_64(stride);
    });
  };
  return transfer.valid.empty() &&
         llvm::product_of(transfer.shape) > kLargeTile &&
         !llvm::all_of(kRoles, repeats);
}

/// Whether the threads' places leave no vector aligned on either side. Its
/// pieces then lie farther apart than shorter vectors would.
bool cutsEveryVector(const Transfer &candidate, int64_t vectorElements) {
  std::optional<Geometry> geometry =
      llvm::expectedToOptional(Geometry::of(candidate));
  if (!geometry || !geometry->steps)
    return false;
  return llvm::all_of(kRoles, [&](Role role) {
    const MemoryMap &map = *geometry->memory[role];
    return !map.hasRunTimeStride() &&
           llvm::any_of(geometry->steps->thread, [&](const Step &step) {
             return map.alignmentOf(step.delta) < vectorElements;
           });
  });
}

class Search {
public:
  Search(const Transfer &transfer, const Target &target)
      : transfer(transfer), target(target) {}

  /// Tries the splits that suit `layouts`: the copy as seen through `view`, or
  /// with run-time strides taken to be 1.
  void explore(const Transfer &layouts, const std::optional<Layout> &view) {
    SplitCandidates candidates(layouts, target);
    std::optional<Rank> previous;
    for (int bits = candidates.vectorBits(); bits >= 0 && !isSettled();
         --bits) {
      std::optional<Rank> own;
      for (SplitCandidates::Way way : SplitCandidates::kWays) {
        if (isSettled())
          return;
        ShardLayout split = candidates.make(way, bits);
        split.view = view;
        if (std::optional<Rank> rank = consider(std::move(split), bits))
          own = std::min(*rank, own.value_or(*rank));
      }
      // Shorter vectors help only while long ones are cut up or leave gaps.
      if (previous && own > previous)
        return;
      previous = own ? own : previous;
    }
  }

  llvm::Expected<FoundSplit> finish() {
    if (!found)
      return firstError.get();
    return std::move(*found);
  }

private:
  /// Lower is better.
  using Rank = std::pair<bool, int64_t>;

  bool isSettled() const {
    return found && found->attainsBound && hasFewestRequests;
  }

  const Figures &boundFor(Via via) {
    auto [entry, isNew] = bounds.try_emplace(via);
    if (isNew)
      entry->second =
          (chasesDenseBound(transfer) ? denseBound
                                      : boundOverSplits)(transfer, target, via);
    return entry->second;
  }

  std::optional<Rank> consider(ShardLayout split, int vectorBits) {
    for (const auto &[known, rank] : tried)
      if (known == split)
        return rank;
    Transfer candidate = transfer;
    candidate.split = split;
    // In a small tile, such a split may still leave fewer lanes idle.
    if (chasesDenseBound(transfer) &&
        cutsEveryVector(candidate, int64_t{1} << vectorBits))
      return std::nullopt;
    std::optional<Rank> &rank = tried.emplace_back(split, std::nullopt).second;
    std::optional<Plan> plan =
        firstError.check(planTransfer(candidate, target));
    if (!plan)
      return std::nullopt;
    const Path &widest = plan->paths.front();
    const Figures &bound = boundFor(widest.via);
    Figures figures = countNominal(target, widest);
    bool attained = attains(figures, bound);
    rank = Rank(!attained, costOf(figures));
    if (!found || rank < foundRank) {
      foundRank = *rank;
      hasFewestRequests = rank->second <= costOf(bound);
      found = FoundSplit{std::move(split), std::move(*plan), bound, attained};
    }
    return rank;
  }

  const Transfer &transfer;
  const Target &target;
  std::map<Via, Figures> bounds;
  llvm::SmallVector<std::pair<ShardLayout, std::optional<Rank>>, 1> tried;
  std::optional<FoundSplit> found;
  Rank foundRank;
  bool hasFewestRequests = false;
  FirstError firstError;
};

std::optional<Transfer> seenThrough(Transfer transfer, const Layout &view) {
  transfer.shape = view.shape();
  for (Role role : kRoles) {
    Layout &layout = transfer.operand(role).layout.layout;
    std::optional<Layout> viewed =
        llvm::expectedToOptional(compose(layout, view));
    if (!viewed)
      return std::nullopt;
    layout = std::move(*viewed);
  }
  return transfer;
}

} // namespace

llvm::Expected<FoundSplit> tf::searchSplits(const Transfer &transfer,
                                            const Target &target) {
  Search search(transfer, target);
  // Later choices take more strides to be 1, which is the likely case.
  auto choices = unitLeafChoices(transfer);
  for (const UnitLeaves &units : llvm::reverse(choices))
    search.explore(refine(transfer, units, {}).transfer, std::nullopt);
  if (std::optional<Layout> view = mergingView(transfer))
    if (std::optional<Transfer> viewed = seenThrough(transfer, *view))
      search.explore(*viewed, view);
  return search.finish();
}

void tf::tightenBound(FoundSplit &found, const Transfer &transfer,
                      const Target &target) {
  if (!chasesDenseBound(transfer))
    return;
  const Path &widest = found.plan.paths.front();
  found.bound = boundOverSplits(transfer, target, widest.via);
  found.attainsBound = attains(countNominal(target, widest), found.bound);
}

llvm::Expected<ShardLayout> tf::assignSplit(const Transfer &transfer,
                                            const Target &target) {
  if (!transfer.source.inMemory() || !transfer.destination.inMemory())
    return makeError("only a copy between two memories has a split to assign");
  Transfer open = transfer;
  open.split.reset();
  if (llvm::Error error = verifyTransfer(open, target))
    return error;
  llvm::Expected<FoundSplit> found = searchSplits(open, target);
  if (!found)
    return found.takeError();
  return std::move(found->split);
}
