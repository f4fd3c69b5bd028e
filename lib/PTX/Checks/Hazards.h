//===- Hazards.h - Finds races and reads of unwritten memory in a block ---===//
//
// Each byte remembers its last write and two other accesses. Vector clocks,
// with one entry a warp and one an mbarrier, say which of those a warp is
// ordered after, so a race is found whatever order the warps happen to run in.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PTX_CHECKS_HAZARDS_H
#define TF_LIB_PTX_CHECKS_HAZARDS_H

#include "Program/Program.h"

namespace tf::ptx {

/// Agents below this are threads; the rest are the copies of one mbarrier each.
inline constexpr uint32_t kFirstMbarrierAgent = 1024, kMaxAgents = 4096;

/// Who touched a byte, when, how, and by which instruction.
struct Stamp {
  /// The time of a copy that its thread has not waited for.
  static constexpr uint32_t kInFlight = (1 << 28) - 1;

  /// 0 if nobody did.
  uint64_t time : 28 = 0;
  uint64_t agent : 12 = 0;
  uint64_t origin : 21 = 0;
  uint64_t writes : 1 = 0;
  /// Atomic, volatile or relaxed: two such accesses never race.
  uint64_t isStrong : 1 = 0;
  /// Through the async proxy.
  uint64_t isBulk : 1 = 0;

  bool isAsynchronous() const {
    return time == kInFlight || agent >= kFirstMbarrierAgent;
  }
};
static_assert(kMaxOps <= 1 << 21, "an origin must fit in a Stamp");

/// The latest time of each warp of a block, then of each of its mbarriers.
class VectorClock {
public:
  void join(const VectorClock &other);
  void advance(uint32_t agent, uint32_t time);
  uint32_t timeOf(uint32_t agent) const;
  bool covers(Stamp stamp) const { return stamp.time <= timeOf(stamp.agent); }
  bool empty() const { return times.empty(); }

private:
  llvm::SmallVector<uint32_t, 0> times;
};

/// The accesses that something is ordered after.
struct History {
  VectorClock seen;
  /// Of those, the ones that a proxy fence has ordered before bulk copies.
  VectorClock fencedShared, fencedGlobal;

  void join(const History &other);
  void add(uint32_t agent, uint32_t time) { seen.advance(agent, time); }
};

struct Hazard {
  Fault fault;
  uint64_t address;
  /// The access that it clashes with.
  Stamp earlier;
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
    /// It writes what the bytes already hold. Two such writes give one result
    /// in either order.
    bool keepsValue = false;
  };

  void reset(int warps, int64_t sharedBytes);
  Stamp now(int thread, uint32_t origin) const {
    return {times[thread / kWarpLanes], uint64_t(thread), origin};
  }
  const VectorClock &seenBy(int warp) const { return histories[warp].seen; }

  /// Checks an access against those before it, and remembers it.
  std::optional<Hazard> record(const Touch &touch);
  /// Gives the bytes that `thread` has in flight a new time and agent.
  void complete(Space space, uint64_t address, int64_t sizeBytes, int thread,
                Stamp done);

  /// Adds all that the warp has done and seen to `history`.
  void release(int warp, History &history);
  void acquire(int warp, const History &history) {
    histories[warp].join(history);
  }
  void fenceProxy(int warp, Space space);

  /// A flag is any address that strong accesses pass a value through. A strong
  /// write publishes what its warp had done by its last releasing fence, and a
  /// strong read observes that, for its warp's next acquiring fence.
  const VectorClock &fenceRelease(int warp);
  void publish(int warp, uint64_t flag, bool replaces);
  void observe(int warp, uint64_t flag);
  void fenceAcquire(int warp) { acquire(warp, observed[warp]); }

private:
  struct Cell {
    Stamp write;
    /// Reads, strong writes, and writes that `write` repeated.
    Stamp recent, older;
  };
  static constexpr int kPageShift = 7;
  static constexpr uint64_t kPageBytes = 1 << kPageShift;
  /// A line of global memory. It has one cell for each of the largest equal
  /// pieces that no access has cut, so wide accesses need few cells.
  struct Page {
    int pieceShift = kPageShift;
    std::vector<Cell> cells;
  };

  template <typename Visit>
  void forEachRun(Space space, uint64_t address, int64_t sizeBytes,
                  Visit visit);
  Page &pageCutAt(uint64_t address, uint64_t end);
  bool isOrdered(Stamp earlier, int thread) const;
  std::optional<Fault> clash(Stamp earlier, const Touch &touch) const;
  void keep(Cell &cell, Stamp stamp, int thread) const;
  std::optional<Hazard> update(Cell &cell, const Touch &touch) const;

  /// By warp.
  std::vector<uint32_t> times;
  std::vector<History> histories, released, observed;

  llvm::DenseMap<uint64_t, History> flags;
  std::vector<Cell> shared;
  llvm::DenseMap<uint64_t, Page> pages;
  size_t globalCells = 0;
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_CHECKS_HAZARDS_H
