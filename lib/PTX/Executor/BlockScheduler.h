//===- BlockScheduler.h - Runs waiting blocks one at a time ---------------===//
//
// A block that polls global memory may be waiting for one that has not started.
// It passes its turn, and keeps its place on a thread of its own. Only one
// thread runs at a time and in a fixed order, so every run is the same.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PTX_EXECUTOR_BLOCKSCHEDULER_H
#define TF_LIB_PTX_EXECUTOR_BLOCKSCHEDULER_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/thread.h"

#include <deque>
#include <semaphore>

namespace tf::ptx {

class BlockScheduler {
public:
  /// Runs `work`, and runs it again beside the waiting ones whenever a turn is
  /// passed, while `hasMoreWork` and up to `mostWorkers` times.
  void run(llvm::function_ref<void()> work,
           llvm::function_ref<bool()> hasMoreWork, size_t mostWorkers);

  /// Returns once the others have had a turn; false if the launch has failed.
  bool pass();
  /// Something changed that a waiting block may be polling.
  void noteProgress() { idlePasses = 0; }
  void stop() { stopped = true; }

private:
  void wakeNext();

  llvm::function_ref<void()> work;
  llvm::function_ref<bool()> hasMoreWork;
  size_t spareWorkers = 0;
  std::deque<llvm::thread> threads;
  /// One for each worker, so that it outlives every use.
  std::deque<std::binary_semaphore> signals;
  size_t running = 0;
  std::deque<size_t> waiting;
  int idlePasses = 0;
  bool stopped = false;
};

} // namespace tf::ptx

#endif // TF_LIB_PTX_EXECUTOR_BLOCKSCHEDULER_H
