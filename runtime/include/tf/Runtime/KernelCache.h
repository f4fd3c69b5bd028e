//===- KernelCache.h - Kernels launched on other people's streams ---------===//
//
// For a library inside a framework's process. Kernels live in each device's
// primary context, and the calling thread's current context stays as it was.
// Any thread may call any method, also while a stream is being captured.
//
//===----------------------------------------------------------------------===//

#ifndef TF_RUNTIME_KERNELCACHE_H
#define TF_RUNTIME_KERNELCACHE_H

#include "tf/Runtime/Device.h"

#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <unordered_map>

namespace tf::runtime {

struct CacheStatistics {
  int64_t hits = 0, misses = 0, kernels = 0, capacity = 0;
};

/// What a kernel must suit.
struct DeviceLimits {
  /// 90 for sm_90.
  int architecture = 0;
  /// The newest PTX ISA version that the driver takes, times ten.
  int ptxVersion = 0;
};

class KernelCache {
public:
  /// Makes a kernel for a device. One runs at a time.
  using Compiler =
      std::function<Status(DeviceLimits, std::string &ptx, Signature &)>;

  explicit KernelCache(int64_t capacity) { counts.capacity = capacity; }

  /// Queues the kernel of `key` on `stream`, having compiled it if need be. The
  /// key must tell devices apart. The arguments are not checked.
  Status launch(std::span<const int64_t> key, int device, void *stream,
                std::span<const Argument> arguments, const Compiler &compile);

  /// Beyond its capacity, the cache unloads the kernels that were used longest
  /// ago, except those that a CUDA graph still holds.
  void setCapacity(int64_t capacity);
  CacheStatistics statistics() const;

private:
  struct Entry {
    std::string key;
    void *context = nullptr;
    Kernel kernel;
  };
  using Entries = std::list<std::shared_ptr<Entry>>;

  std::shared_ptr<Entry> find(std::string_view key);
  Status add(std::string_view key, int ordinal, const Compiler &compile,
             std::shared_ptr<Entry> &entry);
  void evict();

  std::mutex compilerMutex;
  std::map<int, Device> devices;

  /// Guards the rest, and is never held across a call of the driver.
  mutable std::mutex mutex;
  /// Most recently used first.
  Entries entries;
  std::unordered_map<std::string_view, Entries::iterator> index;
  CacheStatistics counts;
};

} // namespace tf::runtime

#endif // TF_RUNTIME_KERNELCACHE_H
