//===- Device.h - Loading, launching and timing kernels on a GPU ----------===//
//
// Use a Device on the thread that opened it, and let it outlive its memory and
// its kernels. After a kernel faults, close the device and open it again.
//
//===----------------------------------------------------------------------===//

#ifndef TF_RUNTIME_DEVICE_H
#define TF_RUNTIME_DEVICE_H

#include "tf/Runtime/Signature.h"

#include <memory>

namespace tf::runtime {

/// A driver object, released with its last copy.
using Resource = std::shared_ptr<void>;

/// Device memory, aligned to at least 256 B.
class Memory {
public:
  int64_t address() const { return reinterpret_cast<int64_t>(start.get()); }
  Status upload(int64_t offsetBytes, std::span<const uint8_t> data) const;
  Status download(int64_t offsetBytes, std::span<uint8_t> data) const;

private:
  friend class Device;
  Resource start;
};

struct TimingOptions {
  /// Launches in one CUDA graph. With 0, as many as take a few milliseconds.
  int launches = 0;
  int replays = 9;
};

/// Of one launch, over the graph's replays.
struct Timing {
  double medianMicroseconds = 0;
  double fastestMicroseconds = 0;
  double slowestMicroseconds = 0;
  int launches = 0;
};

/// Both methods check the arguments against the signature first, and wait for
/// the kernel.
class Kernel {
public:
  Status launch(std::span<const Argument> arguments) const;
  Status time(std::span<const Argument> arguments, TimingOptions options,
              Timing &timing) const;

private:
  friend class Device;
  friend class KernelCache;
  Status enqueue(std::span<const Argument> arguments, void *queue) const;
  Status replay(std::span<const Argument> arguments, TimingOptions options,
                Timing &timing) const;

  Signature signature;
  Resource stream, module;
  void *function = nullptr;
};

class Device {
public:
  /// Opens the first GPU that CUDA_VISIBLE_DEVICES leaves.
  Status open();

  const std::string &name() const { return deviceName; }
  /// 90 for sm_90.
  int architecture() const { return capability; }

  Status allocate(int64_t bytes, Memory &memory) const;
  Status load(const std::string &ptx, Signature signature,
              Kernel &kernel) const;

private:
  friend class KernelCache;
  /// Retains a GPU's primary context, and leaves the thread's own as it is.
  Status attach(int ordinal);

  Resource context, stream;
  std::string deviceName;
  int capability = 0;
};

} // namespace tf::runtime

#endif // TF_RUNTIME_DEVICE_H
