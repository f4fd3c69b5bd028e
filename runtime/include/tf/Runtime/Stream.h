//===- Stream.h - Ordering work and memory on other people's streams ------===//
//
// Like KernelCache, this works in each device's primary context, from any
// thread, and also while a stream is being captured.
//
//===----------------------------------------------------------------------===//

#ifndef TF_RUNTIME_STREAM_H
#define TF_RUNTIME_STREAM_H

#include "tf/Runtime/Device.h"

namespace tf::runtime {

/// A point in a stream's work.
class Event {
public:
  /// Whether the stream has passed it, or never will because of a fault.
  bool isDone() const;

private:
  friend struct Stream;
  void *context = nullptr;
  Resource handle;
};

inline constexpr int kZeroBytes = 256;

struct Stream {
  int device = 0;
  /// A CUstream of that device.
  void *handle = nullptr;

  /// Makes later work on this stream wait for what `other` has queued so far. A
  /// capture does not wait for work outside it, which is no part of its graph.
  Status waitFor(void *other) const;
  /// Marks the end of the work queued so far. Captured work is not queued, so
  /// its event is done at once.
  Status record(Event &event) const;

  /// Memory for the work that is queued from now until `memory` is released.
  Status allocate(int64_t bytes, Resource &memory) const;
  /// The address of kZeroBytes that hold 0 for the work queued from now on.
  Status findZeros(int64_t &address) const;
};

} // namespace tf::runtime

#endif // TF_RUNTIME_STREAM_H
