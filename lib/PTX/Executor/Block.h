//===- Block.h - Runs one block of threads, warp by warp ------------------===//
//
// A warp is a few paths, each some lanes at one op. It runs its lowest path,
// and paths that reach the same block merge. Warps take turns, each until it
// must wait.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PTX_EXECUTOR_BLOCK_H
#define TF_LIB_PTX_EXECUTOR_BLOCK_H

#include "Checks/GridHazards.h"
#include "Report/Tally.h"
#include "Speculation.h"

namespace tf::ptx {

struct TensorMap;

/// One of these serves a worker thread for block after block.
class Block {
public:
  explicit Block(const LaunchState &launch);

  /// The block's counts are added `weight` times.
  llvm::Error run(int64_t index, int64_t weight);
  Tally finish() { return counter.finish(); }

private:
  struct Path {
    enum State : uint8_t { Ready, AtBarrier, AtWarpBarrier, AtMbarrier };
    uint32_t block, pc;
    LaneMask lanes;
    State state = Ready;
  };
  struct Warp {
    int index;
    Registers registers;
    /// By falling pc, so that the next to run is the cheapest to take out.
    llvm::SmallVector<Path, 4> paths;
    Speculation speculation;

    int threadOf(int lane) const { return index * kWarpLanes + lane; }
    uint64_t read(const Op &op, size_t source, int lane) const {
      return registers.values[op.sources[source]][lane];
    }
    uint32_t read32(const Op &op, size_t source, int lane) const {
      return read(op, source, lane);
    }
    LaneMask unknown(const Op &op, size_t source) const {
      return registers.unknown[op.sources[source]];
    }
  };
  struct Barrier {
    /// Those of `arrivals` that wait, one bit each.
    uint32_t waitingWarps = 0;
    int arrivals = 0;
    /// 0 for all that have not exited.
    int expectedWarps = 0;
    History history;
  };
  struct Mbarrier {
    uint32_t agent;
    int64_t expected, pending, pendingBytes = 0;
    uint32_t phase = 0;
    History arriving, completed;
    /// Asynchronous work decides when its phases end.
    bool awaitsCopies = false;
  };
  /// Bytes that one thread's asynchronous copy has in flight.
  struct Copy {
    Space space;
    uint64_t address;
    int64_t sizeBytes;
    uint32_t origin;
    bool writes;
    uint32_t group = 0;
  };
  struct CopyGroups {
    uint32_t committed = 0;
    std::vector<Copy> copies;
  };
  /// Where an access lands. `data` is null outside the memory that we have.
  struct Place {
    Space space;
    uint64_t address;
    uint8_t *data = nullptr, *known = nullptr;
  };

  // Block.cpp
  void setSpecials(SpecialRegister::Varies varies);
  void reset(int64_t index);
  void schedule();
  bool advance(Warp &warp, bool overtake);
  void runPath(Warp &warp, Path path);
  void compute(Registers &registers, const Op &op, LaneMask lanes,
               LaneMask unsure);
  LaneMask guardedLanes(const Warp &warp, const Op &op, LaneMask lanes) const;
  void endBlock(Warp &warp, const Op &op, const Path &path);
  std::array<bool, 2> guessBranch(Warp &warp, uint32_t block, LaneMask lanes);
  void enqueue(Warp &warp, Path path);
  void fail(Fault fault, uint32_t origin, int thread, const llvm::Twine &text);

  // BlockMemory.cpp
  void access(Warp &warp, const Op &op, LaneMask lanes, LaneMask unsure);
  void findAddresses(Warp &warp, const Op &op, LaneMask lanes, size_t source,
                     Space space, Lanes &address);
  void countLoadOrStore(const Op &op, LaneMask lanes, const Lanes &address);
  void load(Warp &warp, const Op &op, LaneMask lanes, LaneMask unsure,
            const Lanes &address);
  void store(Warp &warp, const Op &op, LaneMask lanes, const Lanes &address);
  void moveMatrices(Warp &warp, const Op &op, LaneMask lanes,
                    const Lanes &address);
  void copyAsync(Warp &warp, const Op &op, LaneMask lanes, const Lanes &to);

  // BlockPlaces.cpp
  Place locate(Space space, uint64_t address, int64_t sizeBytes, int thread);
  /// Locates an access and, in a checked run, checks and records it. `data`
  /// is what a write will store, which must be given for global memory.
  Place touch(const Op &op, Space space, uint64_t address, int64_t sizeBytes,
              int thread, bool writes,
              std::optional<Stamp> stamp = std::nullopt,
              const uint8_t *data = nullptr);
  bool isWithinSharedVariable(uint64_t address, int64_t sizeBytes) const;
  std::string describe(const Place &place) const;
  void report(const Hazard &hazard, const Hazards::Touch &touched);
  void forgetShared(uint64_t address, int64_t sizeBytes);
  void distrust(const Access &access);

  // BlockOrdering.cpp
  void updateAtomically(Warp &warp, const Op &op, LaneMask lanes,
                        const Lanes &address);
  void fence(Warp &warp, uint32_t ordering);
  void passFlags(Warp &warp, const Op &op, LaneMask lanes,
                 const Lanes &address);
  void noteProgress();
  void poll(Warp &warp, const Op &op, uint64_t address);
  void watchAcrossBlocks(const Hazards::Touch &touched, uint8_t ordering,
                         const uint8_t *data);
  void startCopy(CopyGroup group, int thread, Copy copy);
  void finishCopy(const Copy &copy, int thread, Stamp done);
  void startWatching(int64_t index);
  void finishWatching();

  // BlockBulk.cpp
  void copyBulk(Warp &warp, const Op &op, int lane);
  void copyRun(Warp &warp, const Op &op, int lane, uint64_t shared,
               uint64_t global, int64_t sizeBytes, Stamp stamp);
  int64_t copyLinear(Warp &warp, const Op &op, int lane, Stamp stamp);
  int64_t copyTensor(Warp &warp, const Op &op, int lane, Stamp stamp);
  std::optional<TensorMap> readTensorMap(Warp &warp, const Op &op, int lane);
  bool checkMultiple(const Op &op, int thread, llvm::StringRef what,
                     uint64_t value, int of);

  // BlockSync.cpp
  Path::State synchronize(Warp &warp, const Op &op, LaneMask lanes);
  Barrier &arrive(Warp &warp, const Op &op, int lane);
  void releaseWaiters(Warp &warp);
  void releaseBarrier(Barrier &barrier);
  void syncWarp(Warp &warp);
  void waitForCopies(Warp &warp, const Op &op, int lane);
  void stall();
  void checkCopiesAtEnd();

  // BlockMbarrier.cpp
  Mbarrier *findMbarrier(Warp &warp, const Op &op, size_t source, int lane);
  void initializeMbarrier(Warp &warp, const Op &op, int lane);
  void updateMbarrier(Warp &warp, const Op &op, int lane);
  void completeIfDue(Mbarrier &mbarrier);
  bool testMbarrier(Warp &warp, const Op &op, LaneMask lanes);
  bool hasCompleted(Warp &warp, const Op &op, int lane,
                    const Mbarrier &mbarrier) const;
  void answerProbe(Warp &warp, const Op &op, LaneMask lanes, bool isRaced);
  bool failProbes();

  const LaunchState &launch;
  const Program &program;
  RequestCounter counter;
  BranchRegions regions;
  LoopNest loops;
  Hazards hazards;
  /// Set if flags can order this block and others.
  std::optional<GridOrder> gridOrder;
  AccessLog globalLog;
  int64_t blockNumber = 0;
  /// By access and warp, where a strong read last looked.
  llvm::DenseMap<std::pair<uint32_t, int>, uint64_t> polledAddresses;
  int idlePolls = 0;

  ThreadPlace position;
  std::vector<Warp> warps;
  /// The registers that start each block undefined, and all that are unknown.
  std::vector<Reg> undefined;
  std::vector<LaneMask> initiallyUnknown;
  /// The branches on unknown data whose accesses are marked in the tally.
  llvm::DenseSet<uint32_t> markedBranches;

  Storage shared, local;
  int64_t sharedBytes = 0, localBytesPerThread = 0;
  std::array<Barrier, 16> barriers;
  std::map<uint32_t, Mbarrier> mbarriers;
  uint32_t nextMbarrierAgent = 0;
  /// By thread and CopyGroup.
  std::vector<std::array<CopyGroups, 3>> copyGroups;

  int64_t instructions = 0;
  /// A store that we could not follow may have changed any byte.
  bool distrustsShared = false, distrustsLocal = false;
  /// Some lanes went where unknown data might not have sent them.
  bool guessed = false;
  /// Whatever the block waits for is beyond the model, so nothing waits.
  bool runsFree = false;
  std::optional<KernelError> failure;
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_EXECUTOR_BLOCK_H
