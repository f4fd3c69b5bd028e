//===- GridHazards.h - Finds races between blocks -------------------------===//
//
// Two blocks race if they touch one byte of global memory, one writes, and no
// fenced flag orders them. Strong accesses do not race with each other, nor do
// writes of one value.
//
// Blocks with only weak accesses run on all cores. Each logs what it touches,
// and the logs are checked in the order of the blocks, so the number of cores
// changes nothing. Blocks that can signal each other take turns on one core.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PTX_CHECKS_GRIDHAZARDS_H
#define TF_LIB_PTX_CHECKS_GRIDHAZARDS_H

#include "Executor/BlockScheduler.h"
#include "GridOrder.h"
#include "Launch/LaunchState.h"

#include <atomic>
#include <condition_variable>
#include <map>

namespace tf::ptx {

/// What a block has touched, in order.
struct AccessLog {
  struct Run {
    uint64_t address, sizeBytes;
    Stamp stamp;
  };
  std::vector<Run> runs;
  /// The bytes of the writes, one after the other.
  std::vector<uint8_t> data;

  void add(const GlobalShadow::Access &access);
  /// Whether it should be checked now, to keep memory small.
  bool isFull() const;
};

/// One of these serves all blocks of a checked launch.
class GridHazards {
public:
  explicit GridHazards(const LaunchState &launch);

  /// The kernel has strong accesses to global memory.
  bool takesTurns() const { return hasStrongAccess; }
  /// The kernel has fences and flags that can order its accesses.
  bool ordersByFlags() const { return releases && observes; }

  /// For blocks that take turns. Returns whether there is no race.
  bool record(const GlobalShadow::Access &access,
              GlobalShadow::IsOrdered isOrdered);
  /// For those that do not; it empties `log`. Every block that starts must
  /// submit its last log, and may wait here for lower blocks.
  void submit(int64_t block, AccessLog &log, bool isLast);

  bool hasRace() const { return racingBlock >= 0; }
  /// These require hasRace().
  int64_t blockOfRace() const { return racingBlock; }
  llvm::Error describeRace() const;

  ReleaseGraph graph;
  BlockScheduler scheduler;

private:
  void check(int64_t block, const AccessLog &log);

  const LaunchState &launch;
  bool hasStrongAccess = false, releases = false, observes = false;
  GlobalShadow shadow;

  /// The first race, and the later of its two accesses.
  GlobalShadow::Race race{};
  Stamp racingStamp;
  std::atomic<int64_t> racingBlock = -1;

  std::mutex mutex;
  std::condition_variable advanced;
  int64_t nextBlock = 0;
  /// The logs of blocks that ended before a lower one.
  std::map<int64_t, AccessLog> pending;
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_CHECKS_GRIDHAZARDS_H
