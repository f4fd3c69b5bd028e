//===- Tally.h - The counts of each memory instruction --------------------===//

#ifndef TF_LIB_PTX_REPORT_TALLY_H
#define TF_LIB_PTX_REPORT_TALLY_H

#include "Launch/LaunchState.h"

#include "llvm/ADT/DenseSet.h"

#include <memory>
#include <unordered_map>

namespace tf::ptx {

/// One memory side of some requests.
struct SideTally {
  SideFigures figures;
  /// The request that wastes most. Among equals, one that is no broadcast comes
  /// first, and then the one of the lowest block.
  SampleRequest costliest;
  std::pair<int64_t, bool> costliestRank = {-1, false};
  int64_t costliestBlock = 0;

  void merge(const SideTally &other);
};

/// What keeps the requests of one instruction apart in a report. A request
/// belongs to the buffers of its first lane.
struct RequestClass {
  /// For cp.async, the shared space.
  Space space = Space::Generic;
  /// The address at which each buffer starts, or 0 for none.
  uint64_t globalBuffer = 0, sharedBuffer = 0;
  int widthBytes = 0;

  auto operator<=>(const RequestClass &) const = default;
};

/// The requests of one class.
struct ClassTally {
  /// The global side and the shared side.
  std::array<std::unique_ptr<SideTally>, 2> sides;
  /// Requests that are listed but not costed, and their lowest address.
  int64_t uncostedRequests = 0, bulkBytes = 0;
  uint64_t lowestUncostedAddress = UINT64_MAX;

  void merge(const ClassTally &other);
};

struct AccessTally {
  std::map<RequestClass, ClassTally> classes;

  bool ran = false, unknownAddress = false, unknownPredicate = false;
  /// For cp.async: a figure depends on the form that ptxas gives it, and some
  /// lane reads part of its width, which leaves ptxas no choice.
  bool dependsOnFill = false, readsPart = false;
  /// The origin of the first branch on unknown data that decides if it runs.
  std::optional<uint32_t> unknownBranch;

  /// The sum over all classes.
  ClassTally total() const;
};

struct SharedPatternTally {
  uint32_t access;
  RequestClass requestClass;
  SharedOperation operation;
  LaneAccess lanes;
  int64_t requests;
  std::optional<AsyncRequest> asyncCopy;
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

/// One load or store, as the executor sees it.
struct Request {
  Traffic traffic;
  SharedOperation operation;
  int widthBytes;
  LaneMask lanes;
  const Lanes &address;
};

/// One cp.async, whose sides each depend on the other.
struct AsyncCopyRequest {
  int widthBytes;
  bool bypassesL1;
  /// All that write, and those of them that read any byte.
  LaneMask lanes, readingLanes;
  const Lanes &source, &destination, &sourceBytes;
};

/// Costs requests. A request that repeats the last one of its instruction and
/// class, moved by whole lines, is not costed again.
class RequestCounter {
public:
  explicit RequestCounter(const LaunchState &launch);
  ~RequestCounter();

  /// Each request from now on stands for `weight` of the launch's.
  void startBlock(int64_t index, int64_t weight);
  /// Each request from now on is this warp's.
  void startWarp(int index) { warp = index; }
  void count(uint32_t access, const Request &request);
  void count(uint32_t access, const AsyncCopyRequest &copy);
  /// `address` is in `space`, which may be the generic one.
  void countUncosted(uint32_t access, Space space, uint64_t address,
                     int64_t bulkBytes = 0);
  Tally finish();

  Tally tally;

private:
  struct Stream;
  /// Requests of one warp that each lie one step, of less than a sector, from
  /// the one before.
  struct Walk {
    uint64_t address = 0;
    int64_t stepBytes = 0, steps = 0;
  };

  bool continuesWalk(const Request &request, uint64_t buffer);
  Stream &streamOf(uint32_t access, const RequestClass &requestClass);
  uint64_t globalBufferAt(uint64_t address) const;
  uint64_t sharedBufferAt(uint64_t address) const;
  void record(Stream &stream, const SampleRequest &request);
  void keepPattern(const SharedPatternTally &pattern);

  const LaunchState &launch;
  /// By Op::access.
  std::vector<std::map<RequestClass, std::unique_ptr<Stream>>> streams;
  /// By warp, buffer and direction, the most recent first.
  std::map<std::tuple<int, uint64_t, Traffic>, llvm::SmallVector<Walk, 1>>
      walks;
  int64_t block = 0, weight = 1;
  int warp = 0;
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_REPORT_TALLY_H
