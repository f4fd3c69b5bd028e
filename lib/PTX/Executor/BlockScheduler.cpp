//===- BlockScheduler.cpp - Runs waiting blocks one at a time -------------===//

#include "BlockScheduler.h"

using namespace tf::ptx;

/// After this many passes that changed nothing, a block keeps its turn. If it
/// does wait for ever, it then meets its instruction limit soon.
constexpr int kMostIdlePasses = 20'000;
/// The executor does not recurse, and there may be many threads.
constexpr std::optional<unsigned> kStackBytes = 512 << 10;

void BlockScheduler::run(llvm::function_ref<void()> givenWork,
                         llvm::function_ref<bool()> givenHasMoreWork,
                         size_t mostWorkers) {
  work = givenWork;
  hasMoreWork = givenHasMoreWork;
  spareWorkers = mostWorkers - 1;
  signals.emplace_back(0);
  work();
  // With no work left to start, no thread is added from here on.
  spareWorkers = 0;
  wakeNext();
  for (llvm::thread &thread : threads)
    thread.join();
}

void BlockScheduler::wakeNext() {
  if (waiting.empty())
    return;
  running = waiting.front();
  waiting.pop_front();
  signals[running].release();
}

bool BlockScheduler::pass() {
  if (stopped || idlePasses == kMostIdlePasses)
    return !stopped;
  ++idlePasses;
  std::binary_semaphore &own = signals[running];
  waiting.push_back(running);
  if (spareWorkers && hasMoreWork()) {
    --spareWorkers;
    waiting.push_front(signals.size());
    threads.emplace_back(kStackBytes, [this, start = &signals.emplace_back(0)] {
      start->acquire();
      work();
      wakeNext();
    });
  }
  wakeNext();
  own.acquire();
  return !stopped;
}
