//===- Tally.h - The counts of each memory instruction --------------------===//

#ifndef TF_LIB_PTX_TALLY_H
#define TF_LIB_PTX_TALLY_H

#include "LaunchState.h"

#include "llvm/ADT/DenseSet.h"

#include <memory>
#include <unordered_map>

namespace tf::ptx {

/// One memory side of one instruction.
struct SideTally {
  SideFigures figures;
  /// The request that wastes most; among equals, the one of the lowest block.
  SampleRequest costliest;
  int64_t costliestWasteBytes = -1, costliestBlock = 0;

  void merge(const SideTally &other);
};

struct AccessTally {
  /// The global side and the shared side.
  std::array<std::unique_ptr<SideTally>, 2> sides;
  /// Requests that are listed but not costed.
  int64_t uncostedRequests = 0, bulkBytes = 0;

  bool ran = false, unknownAddress = false, unknownPredicate = false;
  /// The origin of the first branch on unknown data that decides if it runs.
  std::optional<uint32_t> unknownBranch;
};

struct SharedPatternTally {
  uint32_t access;
  SharedOperation operation;
  LaneAccess lanes;
  int64_t requests;
};

struct Tally {
  /// By Op::access.
  std::vector<AccessTally> accesses;
  /// By a hash of the pattern.
  std::unordered_map<uint64_t, SharedPatternTally> sharedPatterns;
  bool droppedSharedPatterns = false;
  /// Unweighted.
  int64_t warpInstructions = 0, requests = 0;
  /// The regions with given contents that the kernel read, and that it wrote.
  llvm::DenseSet<uint64_t> readRegions, writtenRegions;

  void merge(Tally &&other);
};

/// One request, as the executor sees it.
struct Request {
  Traffic traffic;
  SharedOperation operation;
  int widthBytes;
  LaneMask lanes;
  const Lanes &address;
  /// For the source of cp.async: each lane's size, and if it bypasses L1, its
  /// destination.
  const Lanes *sourceBytes = nullptr, *destination = nullptr;
};

/// Costs requests. A request that repeats its instruction's last one, moved by
/// whole lines, is not costed again.
class Counter {
public:
  explicit Counter(const LaunchState &launch);
  ~Counter();

  /// Each request from now on stands for `weight` of the launch's.
  void startBlock(int64_t index, int64_t weight);
  void count(uint32_t access, const Request &request);
  void countUncosted(uint32_t access, int64_t bulkBytes = 0);
  Tally finish();

  Tally tally;

private:
  struct Repeat;
  void flush(uint32_t access, bool isShared);
  void cost(uint32_t access, const Request &request, Repeat &repeat);
  void keepPattern(uint32_t access, const Request &request);

  const LaunchState &launch;
  std::vector<std::array<std::unique_ptr<Repeat>, 2>> repeats;
  int64_t block = 0, weight = 1;
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_TALLY_H
