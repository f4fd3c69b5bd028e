//===- Hazards.h - Finds races and reads of unwritten memory --------------===//
//
// Each byte remembers its last write and two reads. Vector clocks, with one
// entry a warp and one an mbarrier, say which of those a warp is ordered after,
// so a race is found whatever order the warps happen to run in.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PTX_HAZARDS_H
#define TF_LIB_PTX_HAZARDS_H

#include "Program.h"

#include <deque>

namespace tf::ptx {

/// Agents below this are threads; the rest are the copies of one mbarrier each.
inline constexpr uint32_t kFirstMbarrierAgent = 1024, kMaxAgents = 4096;

/// Who touched a byte, when, and by which instruction.
struct Stamp {
  /// The time of a copy that its thread has not waited for.
  static constexpr uint32_t kInFlight = (1 << 28) - 1;

  /// 0 if nobody did.
  uint64_t time : 28 = 0;
  uint64_t agent : 12 = 0;
  uint64_t origin : 24 = 0;

  bool isAsynchronous() const {
    return time == kInFlight || agent >= kFirstMbarrierAgent;
  }
};

/// The accesses that something is ordered after.
struct History {
  /// The latest time of each warp, then of each mbarrier.
  llvm::SmallVector<uint32_t, 0> seen;
  /// Of those, the writes that a proxy fence has shown to bulk copies.
  llvm::SmallVector<uint32_t, 0> fenced;

  void join(const History &other);
  void add(uint32_t agent, uint32_t time);
};

struct Hazard {
  Fault fault;
  uint64_t address;
  /// The access that it clashes with.
  Stamp earlier;
  bool earlierWrote;
};

class Hazards {
public:
  struct Touch {
    /// Shared or Global.
    Space space;
    uint64_t address;
    int64_t sizeBytes;
    int thread;
    /// What the bytes will remember.
    Stamp stamp;
    bool isBulk = false;
  };

  void reset(int warps, int64_t sharedBytes, bool watchesGlobal);
  Stamp now(int thread, uint32_t origin) const {
    return {times[thread / kWarpLanes], uint64_t(thread), origin};
  }
  std::optional<Hazard> read(const Touch &touch);
  std::optional<Hazard> write(const Touch &touch);
  /// Gives the shared bytes that `thread` has in flight a new time and agent.
  void complete(uint64_t address, int64_t sizeBytes, int thread, Stamp done);

  /// Adds all that the warp has done and seen to `history`.
  void release(int warp, History &history);
  void acquire(int warp, const History &history) {
    histories[warp].join(history);
  }
  void fenceProxy(int warp);

private:
  struct Cell {
    Stamp write, read, otherRead;
  };
  static constexpr int kPageBytes = 64;
  using Page = std::array<Cell, kPageBytes>;

  template <typename Check>
  std::optional<Hazard> visit(const Touch &touch, Check check);
  Cell *globalCell(uint64_t address);
  bool isOrdered(Stamp earlier, int thread) const;

  std::vector<uint32_t> times;
  std::vector<History> histories;
  std::vector<Cell> shared;
  bool watchesGlobal = false;
  llvm::DenseMap<uint64_t, Page *> pageAt;
  std::deque<Page> pages;
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_HAZARDS_H
