//===- Contexts.h - Calling the driver inside other people's programs -----===//

#ifndef TF_RUNTIME_CONTEXTS_H
#define TF_RUNTIME_CONTEXTS_H

#include "Driver.h"

namespace tf::runtime::driver {

/// Runs `work` in `context`, and leaves the thread's own as it was.
template <typename Work>
Status inContext(Handle context, Work work) {
  Handle current = nullptr;
  RETURN_IF_FAILED(kContextGetCurrent(&current));
  if (current == context)
    return work();
  RETURN_IF_FAILED(kContextPush(context));
  Status worked = work(), popped = kContextPop(&current);
  return worked.failed() ? worked : popped;
}

/// In the usual mode, a call that loads, allocates or asks about queued work
/// breaks any capture in the process.
template <typename Work>
Status besideCaptures(Handle context, Work work) {
  return inContext(context, [&]() -> Status {
    int mode = kCaptureModeRelaxed;
    RETURN_IF_FAILED(kExchangeCaptureMode(&mode));
    Status worked = work(), restored = kExchangeCaptureMode(&mode);
    return worked.failed() ? worked : restored;
  });
}

/// Sets `graph` to the one that `stream` is being captured into, or to null.
inline Status findCapture(Handle stream, Handle &graph) {
  int capture = 0;
  RETURN_IF_FAILED(
      kGetCaptureInfo(stream, &capture, nullptr, &graph, nullptr, nullptr));
  if (capture != kCaptureStatusActive)
    graph = nullptr;
  return {};
}

} // namespace tf::runtime::driver

#endif // TF_RUNTIME_CONTEXTS_H
