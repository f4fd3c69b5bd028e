//===- Device.cpp - Loading, launching and timing kernels on a GPU --------===//

#include "tf/Runtime/Device.h"

#include "Driver.h"

#include <algorithm>
#include <bit>

using namespace tf::runtime;
using namespace tf::runtime::driver;

namespace {

constexpr double kGraphMicroseconds = 5000;
/// An idle GPU needs a while to raise its clocks.
constexpr double kWarmUpMicroseconds = 20000;
constexpr double kFewestLaunches = 3;
constexpr double kMostLaunches = 50;

/// Calls `make` with the place for a new handle. Releasing it can fail only
/// after a fault, which has been reported by then.
template <typename Make>
Status create(Resource &resource, const Entry<Handle> &release, Make make) {
  Handle handle = nullptr;
  RETURN_IF_FAILED(make(&handle));
  resource = Resource(handle, [&release](Handle h) { (void)release(h); });
  return {};
}

} // namespace

Status Memory::upload(int64_t offsetBytes,
                      std::span<const uint8_t> data) const {
  if (data.empty())
    return {};
  return kCopyToDevice(address() + offsetBytes, data.data(), data.size());
}

Status Memory::download(int64_t offsetBytes, std::span<uint8_t> data) const {
  if (data.empty())
    return {};
  return kCopyToHost(data.data(), address() + offsetBytes, data.size());
}

Status Device::attach(int ordinal) {
  RETURN_IF_FAILED(driver::open());
  int device = 0, major = 0, minor = 0;
  std::array<char, 256> name{};
  RETURN_IF_FAILED(kDeviceGet(&device, ordinal));
  RETURN_IF_FAILED(kDeviceGetName(name.data(), name.size() - 1, device));
  RETURN_IF_FAILED(
      kDeviceGetAttribute(&major, kAttributeCapabilityMajor, device));
  RETURN_IF_FAILED(
      kDeviceGetAttribute(&minor, kAttributeCapabilityMinor, device));
  deviceName = name.data();
  capability = major * 10 + minor;

  Handle handle = nullptr;
  RETURN_IF_FAILED(kContextRetain(&handle, device));
  context =
      Resource(handle, [device](Handle) { (void)kContextRelease(device); });
  return {};
}

Status Device::open() {
  RETURN_IF_FAILED(attach(0));
  RETURN_IF_FAILED(kContextSetCurrent(context.get()));
  // A blocking stream, so that it is ordered with uploads and downloads.
  return create(stream, kStreamDestroy,
                [](Handle *made) { return kStreamCreate(made, 0); });
}

Status Device::allocate(int64_t bytes, Memory &memory) const {
  Address address = 0;
  RETURN_IF_FAILED(kAllocate(&address, std::max<int64_t>(bytes, 1)));
  memory.start = Resource(std::bit_cast<void *>(address),
                          [address](void *) { (void)kFree(address); });
  return {};
}

Status Device::load(const std::string &ptx, Signature signature,
                    Kernel &kernel) const {
  std::array<char, 4096> log{};
  int options[] = {kJitErrorLogBuffer, kJitErrorLogBufferBytes};
  void *values[] = {log.data(), std::bit_cast<void *>(log.size() - 1)};
  Status loaded = create(kernel.module, kModuleUnload, [&](Handle *made) {
    return kModuleLoad(made, ptx.c_str(), std::size(options), options, values);
  });
  if (loaded.failed())
    return {"the driver refused the PTX: " + loaded.error +
            (log[0] ? "\n" : "") + log.data()};
  RETURN_IF_FAILED(kModuleGetFunction(&kernel.function, kernel.module.get(),
                                      signature.kernel.c_str()));
  if (kFunctionSetAttribute(kernel.function, kFunctionMaxDynamicSharedBytes,
                            signature.sharedBytes)
          .failed())
    return {"the kernel needs " + std::to_string(signature.sharedBytes) +
            " B of shared memory, more than the " + deviceName + " has"};
  kernel.signature = std::move(signature);
  kernel.stream = stream;
  return {};
}

Status Kernel::enqueue(std::span<const Argument> arguments,
                       Handle queue) const {
  // The driver reads as many bytes as each parameter has: the low ones.
  static_assert(std::endian::native == std::endian::little);
  std::vector<void *> values;
  values.reserve(arguments.size() + signature.tensorMaps.size());
  for (const Argument &argument : arguments)
    values.push_back(const_cast<int64_t *>(&argument.value));
  std::vector<TensorMap> maps(signature.tensorMaps.size());
  for (size_t i = 0; i < maps.size(); ++i) {
    RETURN_IF_FAILED(encode(signature.tensorMaps[i], arguments, maps[i]));
    values.push_back(&maps[i]);
  }
  const auto &grid = signature.grid, &block = signature.block;
  return kLaunch(function, grid[0], grid[1], grid[2], block[0], block[1],
                 block[2], signature.sharedBytes, queue, values.data(),
                 nullptr);
}

Status Kernel::launch(std::span<const Argument> arguments) const {
  RETURN_IF_FAILED(checkArguments(signature, arguments));
  RETURN_IF_FAILED(enqueue(arguments, stream.get()));
  return kStreamSynchronize(stream.get());
}

Status Kernel::replay(std::span<const Argument> arguments,
                      TimingOptions options, Timing &timing) const {
  Handle queue = stream.get();
  Resource graph, executable, start, stop;
  RETURN_IF_FAILED(kBeginCapture(queue, kCaptureModeThreadLocal));
  Status captured;
  for (int i = 0; i < options.launches && !captured.failed(); ++i)
    captured = enqueue(arguments, queue);
  Status ended = create(graph, kGraphDestroy,
                        [&](Handle *made) { return kEndCapture(queue, made); });
  RETURN_IF_FAILED(captured.failed() ? captured : ended);
  RETURN_IF_FAILED(create(executable, kGraphExecDestroy, [&](Handle *made) {
    return kGraphInstantiate(made, graph.get(), 0);
  }));
  for (Resource *event : {&start, &stop})
    RETURN_IF_FAILED(create(*event, kEventDestroy, [](Handle *made) {
      return kEventCreate(made, 0);
    }));

  std::vector<double> microseconds;
  for (double spent = 0; std::ssize(microseconds) < options.replays;) {
    float milliseconds = 0;
    RETURN_IF_FAILED(kEventRecord(start.get(), queue));
    RETURN_IF_FAILED(kGraphLaunch(executable.get(), queue));
    RETURN_IF_FAILED(kEventRecord(stop.get(), queue));
    RETURN_IF_FAILED(kStreamSynchronize(queue));
    RETURN_IF_FAILED(kEventElapsed(&milliseconds, start.get(), stop.get()));
    if (spent >= kWarmUpMicroseconds)
      microseconds.push_back(1000.0 * milliseconds / options.launches);
    spent += std::max(1.0, 1000.0 * milliseconds);
  }
  std::sort(microseconds.begin(), microseconds.end());
  timing = {microseconds[microseconds.size() / 2], microseconds.front(),
            microseconds.back(), options.launches};
  return {};
}

Status Kernel::time(std::span<const Argument> arguments, TimingOptions options,
                    Timing &timing) const {
  if (options.launches < 0 || options.replays < 1)
    return {"timing needs at least one launch and one replay"};
  RETURN_IF_FAILED(launch(arguments));
  if (!options.launches) {
    RETURN_IF_FAILED(replay(arguments, {.launches = 1, .replays = 2}, timing));
    options.launches =
        int(std::clamp(kGraphMicroseconds / timing.fastestMicroseconds,
                       kFewestLaunches, kMostLaunches));
  }
  return replay(arguments, options, timing);
}
