//===- Stream.cpp - Ordering work and memory on other people's streams ----===//

#include "tf/Runtime/Stream.h"

#include "Contexts.h"

#include <bit>
#include <map>
#include <mutex>

using namespace tf::runtime;
using namespace tf::runtime::driver;

namespace {

/// What we keep of a device until the process ends, since graphs may use it.
struct DeviceState {
  Handle context = nullptr;
  Address zeros = 0;
};

/// Calls `work` with the device's state, in its primary context.
template <typename Work>
Status onDevice(int ordinal, Work work) {
  static std::mutex mutex;
  static auto &states = *new std::map<int, DeviceState>;
  std::lock_guard lock(mutex);
  DeviceState &state = states[ordinal];
  if (!state.context) {
    int device = 0;
    RETURN_IF_FAILED(driver::open());
    RETURN_IF_FAILED(kDeviceGet(&device, ordinal));
    RETURN_IF_FAILED(kContextRetain(&state.context, device));
  }
  return besideCaptures(state.context, [&] { return work(state); });
}

bool isCapturing(Handle stream) {
  Handle graph = nullptr;
  return !findCapture(stream, graph).failed() && graph;
}

Status recordEvent(Handle stream, Resource &event) {
  Handle made = nullptr;
  RETURN_IF_FAILED(kEventCreate(&made, kEventDisableTiming));
  event = Resource(made, [](Handle handle) { (void)kEventDestroy(handle); });
  return kEventRecord(made, stream);
}

} // namespace

bool Event::isDone() const {
  int result = 0;
  if (handle)
    (void)besideCaptures(context, [&] {
      result = kEventQuery.resultOf(handle.get());
      return Status();
    });
  return result != kErrorNotReady;
}

Status Stream::waitFor(void *other) const {
  if (other == handle)
    return {};
  return onDevice(device, [&](const DeviceState &) -> Status {
    if (isCapturing(handle) && !isCapturing(other))
      return {};
    Resource event;
    RETURN_IF_FAILED(recordEvent(other, event));
    return kStreamWaitEvent(handle, event.get(), 0);
  });
}

Status Stream::record(Event &event) const {
  return onDevice(device, [&](const DeviceState &state) {
    event.context = state.context;
    return isCapturing(handle) ? Status() : recordEvent(handle, event.handle);
  });
}

Status Stream::allocate(int64_t bytes, Resource &memory) const {
  return onDevice(device, [&](const DeviceState &state) -> Status {
    Address address = 0;
    RETURN_IF_FAILED(kAllocateAsync(&address, bytes, handle));
    memory =
        Resource(std::bit_cast<void *>(address),
                 [address, context = state.context, stream = handle](void *) {
                   (void)besideCaptures(
                       context, [&] { return kFreeAsync(address, stream); });
                 });
    return {};
  });
}

Status Stream::findZeros(int64_t &address) const {
  return onDevice(device, [&](DeviceState &state) -> Status {
    if (!state.zeros)
      RETURN_IF_FAILED(kAllocate(&state.zeros, kZeroBytes));
    address = int64_t(state.zeros);
    // Each user clears them again, so that none waits for another's stream.
    return kSetBytesAsync(state.zeros, 0, kZeroBytes, handle);
  });
}
