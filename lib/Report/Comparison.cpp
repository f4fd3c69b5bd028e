//===- Comparison.cpp - What each transfer is held to in a baseline -------===//

#include "Comparison.h"

#include "Annotations.h"

#include "tf/Model/Notes.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <map>
#include <set>

using namespace tf;
using namespace tf::report;
using llvm::ArrayRef;
using llvm::MutableArrayRef;
using llvm::StringRef;

namespace {

// How the first model differs from today's.
constexpr StringRef kAsyncRule =
    "the baseline counts the shared side of cp.async as a store";
constexpr StringRef kAsyncChoice =
    "TileFerry's choice of instruction and split has changed since the "
    "baseline, with the rule for cp.async";
constexpr StringRef kEdge = "the baseline leaves out the edge of the tensors";
constexpr StringRef kGrouping =
    "the baseline does not part rows by buffer, width and call stack";
constexpr StringRef kListing =
    "the baseline does not list every access that is not costed";
constexpr StringRef kNewlyCosted = "the baseline's model did not cost this";
constexpr StringRef kOutsideGpuOps =
    "the baseline lists no access outside a gpu.module or a gpu.launch";

/// How the first model counted, where a note says what is assumed today.
constexpr std::pair<StringRef, StringRef> kChangesByNote[] = {
    {kClusterGridNote, "the baseline takes the grid to count blocks"},
    {kMbarrierTestNote, "the baseline lets every test of an mbarrier succeed"},
    {kStructFieldNote, "the baseline gives null, true and false 4 B each"},
    {kTensorMemoryNote,
     "the baseline does not map the atom's layout to its registers"},
    {kTritonWidthNote, "the baseline is not held to Triton's width"},
    {kTransposedBoxesNote, "the baseline ignores transposed = true"}};

/// Empty if no note tells of a change.
StringRef findNotedChange(ArrayRef<std::string> notes) {
  for (StringRef note : notes)
    for (auto [start, change] : kChangesByNote)
      if (note.starts_with(start))
        return change;
  return "";
}

bool has(const BaselineEntry &entry, Traffic traffic) {
  return entry.score && (*entry.score)[traffic];
}

bool copiesToShared(const BaselineEntry &entry) {
  return has(entry, Traffic::GlobalLoad) &&
         (has(entry, Traffic::AsyncSharedStore) ||
          has(entry, Traffic::SharedStore));
}

bool leftOutEdge(const BaselineEntry &entry) {
  return llvm::any_of(entry.notes, [](StringRef note) {
    return note.starts_with("the figures leave out the edge");
  });
}

void addTraffic(Score &sum, const BaselineEntry &entry) {
  if (entry.score)
    sum.addTraffic(*entry.score);
}

/// The changes that follow from the rule for the shared side of cp.async.
RuleChanges findAsyncChanges(const BaselineEntry &current,
                             const BaselineEntry &stored) {
  RuleChanges changes;
  if (!copiesToShared(current) || !copiesToShared(stored))
    return changes;
  bool isAsync = has(stored, Traffic::AsyncSharedStore) ||
                 has(current, Traffic::AsyncSharedStore);
  bool isOpen = stored.hasOpenSplit && current.hasOpenSplit;
  // The bound of an unpinned copy is the best over every instruction.
  if (isAsync || (isOpen && current.choiceLeftToUs))
    changes.sharedSide = kAsyncRule;
  // The worst case of an open split is that of the split that TileFerry picks.
  bool ownSplit = isOpen && stored.hasWorstCase;
  bool ownInstruction =
      current.choiceLeftToUs && stored.instruction != current.instruction;
  if (isAsync && (ownSplit || ownInstruction))
    changes.globalSide = kAsyncChoice;
  return changes;
}

void markNewEdges(const Baseline &baseline,
                  MutableArrayRef<Comparison> comparisons) {
  std::set<TransferKey> ragged;
  for (const BaselineEntry &entry : baseline.entries)
    if (leftOutEdge(entry))
      ragged.insert(entry.key);
  for (Comparison &comparison : comparisons)
    if (!comparison.stored && ragged.contains(comparison.current.key))
      comparison.changes.listing = kEdge;
}

/// A row of the first model may have become several of the same instruction.
void markRegroupedRows(const Baseline &baseline, ArrayRef<std::string> excuses,
                       MutableArrayRef<Comparison> comparisons) {
  struct Pool {
    PooledTraffic traffic;
    llvm::SmallVector<Comparison *> changed;
    /// Stored rows that no row of today equals, and that may thus have parted.
    int64_t changedStoredRows = 0;
    bool hasNewRow = false, canBeSummed = true;
  };
  std::map<std::pair<StringRef, StringRef>, Pool> pools;
  auto poolOf = [&](const BaselineEntry &entry) -> Pool & {
    return pools[{entry.key[0], entry.instruction}];
  };
  for (const BaselineEntry &entry : baseline.entries) {
    Pool &pool = poolOf(entry);
    addTraffic(pool.traffic.stored, entry);
    ++pool.changedStoredRows;
    pool.canBeSummed &= entry.score.has_value();
  }
  for (auto [comparison, excuse] : llvm::zip_equal(comparisons, excuses)) {
    const BaselineEntry *stored = comparison.stored;
    Pool &pool = poolOf(comparison.current);
    addTraffic(pool.traffic.current, comparison.current);
    pool.hasNewRow |= !stored;
    if (stored && stored->score == comparison.current.score) {
      --poolOf(*stored).changedStoredRows;
      continue;
    }
    pool.changed.push_back(&comparison);
    pool.canBeSummed &= excuse.empty();
  }
  for (Pool &pool : llvm::make_second_range(pools)) {
    if (!pool.hasNewRow || !pool.changedStoredRows)
      continue;
    for (Comparison *comparison : pool.changed)
      comparison->changes = RuleChanges::everything(kGrouping);
    if (pool.canBeSummed)
      pool.changed.front()->regrouped = pool.traffic;
  }
}

void markChangesSinceFirstModel(const Result &result, const Baseline &baseline,
                                ArrayRef<std::string> excuses,
                                const GateOptions &options,
                                MutableArrayRef<Comparison> comparisons) {
  for (auto [comparison, transfer] :
       llvm::zip_equal(comparisons, result.transfers)) {
    if (!comparison.stored)
      continue;
    comparison.changes =
        findAsyncChanges(comparison.current, *comparison.stored);
    if (const auto *estimate = std::get_if<Estimate>(&transfer.efficiency);
        estimate && estimate->reason == kAsyncFillDoubt)
      comparison.changes.exactness = kAsyncRule;
  }
  if (result.scope == Result::Scope::WholeLaunch)
    markRegroupedRows(baseline, excuses, comparisons);
  else
    markNewEdges(baseline, comparisons);

  bool analyzedAny = analyzedAnyAccess(result);
  for (Comparison &comparison : comparisons) {
    bool hadFigures = comparison.stored && comparison.stored->score;
    if (!comparison.current.score)
      comparison.changes.listing = !hadFigures && analyzedAny ? kListing : "";
    else if (comparison.stored && !hadFigures)
      comparison.changes = RuleChanges::everything(kNewlyCosted);
  }

  // With no figures on either side, a pass would rest on nothing at all.
  if (!analyzedAny)
    return;
  auto changeEverything = [](Comparison &comparison, StringRef how) {
    comparison.changes = RuleChanges::everything(how);
    if (!comparison.stored || !comparison.stored->isEstimate)
      comparison.changes.exactness = how;
    comparison.regrouped.reset();
  };
  // A kernel or a copy under a new name stays unproven.
  std::set<std::pair<StringRef, StringRef>> storedNames;
  for (const BaselineEntry &entry : baseline.entries)
    storedNames.emplace(entry.key[0], entry.key[1]);
  StringRef ofLaunch = findNotedChange(result.notes);
  for (Comparison &comparison : comparisons)
    if (StringRef how = ofLaunch.empty()
                            ? findNotedChange(comparison.current.notes)
                            : ofLaunch;
        !how.empty() && storedNames.contains({comparison.current.key[0],
                                              comparison.current.key[1]}))
      changeEverything(comparison, how);
  for (size_t index : options.accessesOutsideGpuOps)
    if (!comparisons[index].stored)
      changeEverything(comparisons[index], kOutsideGpuOps);
}

void poolByKey(const Baseline &baseline, ArrayRef<std::string> excuses,
               MutableArrayRef<Comparison> comparisons) {
  std::map<TransferKey, PooledTraffic> pools;
  llvm::SmallPtrSet<const BaselineEntry *, 4> excused;
  for (auto [comparison, excuse] : llvm::zip_equal(comparisons, excuses)) {
    if (excuse.empty())
      addTraffic(pools[comparison.current.key].current, comparison.current);
    else
      excused.insert(comparison.stored);
  }
  for (const BaselineEntry &entry : baseline.entries)
    if (!excused.contains(&entry))
      addTraffic(pools[entry.key].stored, entry);
  for (Comparison &comparison : comparisons)
    comparison.sameKey = pools[comparison.current.key];
}

} // namespace

std::vector<Comparison>
report::compareWithBaseline(const Result &result, ArrayRef<std::string> excuses,
                            const GateOptions &options,
                            const Baseline &baseline) {
  std::vector<BaselineEntry> current;
  current.reserve(result.transfers.size());
  for (const TransferResult &transfer : result.transfers)
    current.push_back(entryOf(transfer, *result.target));
  for (size_t index : options.unpinnedCopies)
    current[index].choiceLeftToUs = true;
  std::vector<const BaselineEntry *> matches = matchBaseline(current, baseline);
  std::vector<Comparison> comparisons;
  comparisons.reserve(current.size());
  for (auto [entry, stored] : llvm::zip_equal(current, matches))
    comparisons.push_back({std::move(entry), stored});

  if (result.scope == Result::Scope::WholeLaunch)
    poolByKey(baseline, excuses, comparisons);
  if (baseline.modelVersion == kFirstModelVersion)
    markChangesSinceFirstModel(result, baseline, excuses, options, comparisons);
  return comparisons;
}
