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

static int64_t workersFor(const LaunchState &launch, int64_t blocks) {
  int64_t bytesPerThread = launch.program.registerCount * sizeof(uint64_t) +
                           2 * launch.program.bytesOf(Space::Local);
  int64_t affordable =
      kWorkerBudgetBytes / (bytesPerThread * launch.block.count());
  return std::min<int64_t>({llvm::hardware_concurrency().compute_thread_count(),
                            blocks, affordable});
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

  auto work = [&](bool reports) {
    Block block(launch);
    for (int64_t turn; !failed && (turn = next++) < count;) {
      auto [index, weight] = blockAt(turn);
      if (llvm::Error error = block.run(index, weight)) {
        std::scoped_lock lock(mutex);
        errors.emplace(turn, std::move(error));
        failed = true;
      }
      if (reports && progress)
        progress(turn);
    }
    std::scoped_lock lock(mutex);
    total.merge(block.finish());
  };
  {
    std::vector<std::jthread> helpers;
    for (int64_t worker = workersFor(launch, count); worker > 1; --worker)
      helpers.emplace_back(work, false);
    work(true);
  }

  if (errors.empty())
    return total;
  for (auto &[turn, error] : llvm::drop_begin(errors))
    llvm::consumeError(std::move(error));
  return std::move(errors.begin()->second);
}
