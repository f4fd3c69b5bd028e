//===- Grid.cpp - Runs blocks on all cores --------------------------------===//

#include "Grid.h"

#include "Block.h"
#include "llvm/Support/Threading.h"

#include <atomic>
#include <mutex>
#include <thread>

using namespace tf;
using namespace tf::ptx;

/// Workers together keep their registers and local memory within this.
constexpr int64_t kWorkerBudgetBytes = int64_t{4} << 30;

/// The most blocks that may wait for each other at once.
constexpr int64_t kMaxResidentBlocks = 1024;

static int64_t affordableWorkers(const LaunchState &launch) {
  int64_t bytesPerThread = launch.program.registerCount * sizeof(uint64_t) +
                           2 * launch.program.bytesOf(Space::Local);
  return std::max<int64_t>(
      kWorkerBudgetBytes / (bytesPerThread * launch.block.count()), 1);
}

llvm::Expected<Tally>
ptx::runBlocks(const LaunchState &launch, int64_t count,
               llvm::function_ref<WeightedBlock(int64_t)> blockAt,
               llvm::function_ref<void(int64_t)> progress) {
  std::atomic<int64_t> next = 0;
  std::atomic<bool> failed = false;
  std::mutex mutex;
  Tally total;
  std::map<int64_t, llvm::Error> errors;
  GridHazards *hazards = launch.gridHazards;
  bool takesTurns = hazards && hazards->takesTurns();
  auto goesOn = [&] { return !failed && !(hazards && hazards->hasRace()); };

  auto work = [&](bool reports) {
    Block block(launch);
    for (int64_t turn; goesOn() && (turn = next++) < count;) {
      auto [index, weight] = blockAt(turn);
      if (llvm::Error error = block.run(index, weight)) {
        std::scoped_lock lock(mutex);
        // Blocks that take turns fail in a fixed order, the cause first.
        errors.emplace(takesTurns ? errors.size() : turn, std::move(error));
        if (takesTurns)
          hazards->scheduler.stop();
        failed = true;
      }
      if (reports && progress)
        progress(turn);
    }
    std::scoped_lock lock(mutex);
    total.merge(block.finish());
  };
  int64_t workers = std::min(affordableWorkers(launch), count);
  if (takesTurns) {
    hazards->scheduler.run([&] { work(false); }, [&] { return next < count; },
                           std::min(workers, kMaxResidentBlocks));
  } else {
    workers = std::min<int64_t>(
        workers, llvm::hardware_concurrency().compute_thread_count());
    std::vector<std::jthread> helpers;
    for (; workers > 1; --workers)
      helpers.emplace_back(work, false);
    work(true);
  }

  // A block's own fault ended it, so a race that it has came first.
  if (hazards && hazards->hasRace() && !takesTurns) {
    if (auto own = errors.extract(hazards->blockOfRace()))
      llvm::consumeError(std::move(own.mapped()));
    errors.emplace(hazards->blockOfRace(), hazards->describeRace());
  }
  if (errors.empty())
    return total;
  for (auto &[turn, error] : llvm::drop_begin(errors))
    llvm::consumeError(std::move(error));
  return std::move(errors.begin()->second);
}
