//===- KernelCache.cpp - Kernels launched on other people's streams -------===//

#include "tf/Runtime/KernelCache.h"

#include "Contexts.h"

using namespace tf::runtime;
using namespace tf::runtime::driver;

namespace {

Status findPtxVersion(int &version) {
  int release = 0;
  RETURN_IF_FAILED(kDriverGetVersion(&release));
  // PTX ISA 9.1, "Release Notes": CUDA 12.N came with PTX 8.N and 13.N with
  // 9.N, but that 12.6 brought no new one.
  int major = release / 1000, minor = release % 1000 / 10;
  version = (major - 4) * 10 + minor - (major == 12 && minor >= 6);
  return {};
}

/// Gives the graph a reference, which also passes to its executable forms.
Status keepWhileGraphLives(Handle graph, Resource resource) {
  Handle object = nullptr;
  auto held = std::make_unique<Resource>(std::move(resource));
  RETURN_IF_FAILED(kUserObjectCreate(
      &object, held.get(),
      [](void *data) { delete static_cast<Resource *>(data); }, 1,
      kUserObjectNoDestructorSync));
  std::ignore = held.release();
  return kGraphRetainUserObject(graph, object, 1, kGraphUserObjectMove);
}

} // namespace

std::shared_ptr<KernelCache::Entry> KernelCache::find(std::string_view key) {
  std::lock_guard lock(mutex);
  auto found = index.find(key);
  if (found == index.end())
    return nullptr;
  ++counts.hits;
  entries.splice(entries.begin(), entries, found->second);
  return entries.front();
}

Status KernelCache::add(std::string_view key, int ordinal,
                        const Compiler &compile,
                        std::shared_ptr<Entry> &entry) {
  std::lock_guard compiling(compilerMutex);
  // Another thread may have made it while this one waited.
  entry = find(key);
  if (entry)
    return {};
  Device &device = devices[ordinal];
  if (!device.context)
    RETURN_IF_FAILED(device.attach(ordinal));
  std::string ptx;
  Signature signature;
  DeviceLimits limits{.architecture = device.architecture()};
  RETURN_IF_FAILED(findPtxVersion(limits.ptxVersion));
  RETURN_IF_FAILED(compile(limits, ptx, signature));
  RETURN_IF_FAILED(besideCaptures(device.context.get(), [&]() -> Status {
    Entry loaded{std::string(key), device.context.get(), {}};
    RETURN_IF_FAILED(device.load(ptx, std::move(signature), loaded.kernel));
    entry = std::make_shared<Entry>(std::move(loaded));
    return {};
  }));

  std::lock_guard lock(mutex);
  ++counts.misses;
  entries.push_front(entry);
  index[entry->key] = entries.begin();
  return {};
}

void KernelCache::evict() {
  Entries evicted;
  {
    std::lock_guard lock(mutex);
    for (auto next = entries.end();
         next != entries.begin() && std::ssize(entries) > counts.capacity;) {
      auto entry = std::prev(next);
      // A graph's reference must not be the last: it may not call the driver.
      if (entry->use_count() > 1) {
        next = entry;
        continue;
      }
      index.erase((*entry)->key);
      evicted.splice(evicted.end(), entries, entry);
    }
  }
  // The driver unloads a module only once its queued launches have run.
  for (std::shared_ptr<Entry> &entry : evicted)
    (void)besideCaptures(entry->context, [&] {
      entry.reset();
      return Status();
    });
}

Status KernelCache::launch(std::span<const int64_t> key, int device,
                           void *stream, std::span<const Argument> arguments,
                           const Compiler &compile) {
  std::string_view bytes(reinterpret_cast<const char *>(key.data()),
                         key.size_bytes());
  std::shared_ptr<Entry> entry = find(bytes);
  bool isNew = !entry;
  if (isNew)
    RETURN_IF_FAILED(add(bytes, device, compile, entry));
  return inContext(entry->context, [&]() -> Status {
    Handle graph = nullptr;
    RETURN_IF_FAILED(findCapture(stream, graph));
    if (graph) {
      RETURN_IF_FAILED(keepWhileGraphLives(graph, entry));
    } else if (isNew) {
      evict();
    }
    return entry->kernel.enqueue(arguments, stream);
  });
}

void KernelCache::setCapacity(int64_t capacity) {
  {
    std::lock_guard lock(mutex);
    counts.capacity = capacity;
  }
  evict();
}

CacheStatistics KernelCache::statistics() const {
  std::lock_guard lock(mutex);
  CacheStatistics result = counts;
  result.kernels = std::ssize(entries);
  return result;
}
