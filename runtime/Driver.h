//===- Driver.h - The CUDA driver, opened at run time ---------------------===//
//
// The few entry points that we call, declared here so that building needs no
// CUDA Toolkit. Each versioned name keeps its ABI in every later driver.
//
//===----------------------------------------------------------------------===//

#ifndef TF_RUNTIME_DRIVER_H
#define TF_RUNTIME_DRIVER_H

#include "tf/Runtime/Signature.h"
#include "tf/Target/TmaRules.h"

#include <atomic>

#define RETURN_IF_FAILED(call)                                                 \
  if (Status status = (call); status.failed())                                 \
  return status

namespace tf::runtime::driver {

/// A context, module, function, stream, event or graph.
using Handle = void *;
using Address = unsigned long long;

// From cuda.h, without their prefixes.
constexpr int kAttributeCapabilityMajor = 75;
constexpr int kAttributeCapabilityMinor = 76;
constexpr int kFunctionMaxDynamicSharedBytes = 8;
constexpr int kErrorNotFound = 500;
constexpr int kErrorNotReady = 600;
constexpr unsigned kEventDisableTiming = 2;
constexpr int kJitErrorLogBuffer = 5;
constexpr int kJitErrorLogBufferBytes = 6;
constexpr int kCaptureModeThreadLocal = 1;
constexpr int kCaptureModeRelaxed = 2;
constexpr int kCaptureStatusActive = 1;
constexpr unsigned kUserObjectNoDestructorSync = 1;
constexpr unsigned kGraphUserObjectMove = 1;

struct alignas(tma::kMapBytes) TensorMap {
  std::array<uint8_t, tma::kMapBytes> opaque;
};
Status encode(const TensorMapRecipe &recipe,
              std::span<const Argument> arguments, TensorMap &map);

/// Turns the result of the call `name` into a message.
Status check(const char *name, int result);
/// Null if the driver or the entry point is missing.
void *findEntry(const char *name);
/// Loads and initializes the driver.
Status open();

template <typename... Parameters>
struct Entry {
  const char *name;
  mutable void *found = nullptr;

  /// The driver's own code, for a call whose failure is an answer.
  int resultOf(Parameters... arguments) const {
    std::atomic_ref address(found);
    if (!address.load())
      address = findEntry(name);
    auto *function = reinterpret_cast<int (*)(Parameters...)>(address.load());
    return function ? function(arguments...) : kErrorNotFound;
  }

  Status operator()(Parameters... arguments) const {
    int result = resultOf(arguments...);
    if (!std::atomic_ref(found).load())
      return {std::string("the NVIDIA driver is too old: it lacks ") + name};
    return check(name, result);
  }
};

constexpr Entry<unsigned> kInit{"cuInit"};
constexpr Entry<int *> kDriverGetVersion{"cuDriverGetVersion"};
constexpr Entry<int *, int> kDeviceGet{"cuDeviceGet"};
constexpr Entry<char *, int, int> kDeviceGetName{"cuDeviceGetName"};
constexpr Entry<int *, int, int> kDeviceGetAttribute{"cuDeviceGetAttribute"};
constexpr Entry<Handle *, int> kContextRetain{"cuDevicePrimaryCtxRetain"};
constexpr Entry<int> kContextRelease{"cuDevicePrimaryCtxRelease_v2"};
constexpr Entry<Handle> kContextSetCurrent{"cuCtxSetCurrent"};
constexpr Entry<Handle *> kContextGetCurrent{"cuCtxGetCurrent"};
constexpr Entry<Handle> kContextPush{"cuCtxPushCurrent_v2"};
constexpr Entry<Handle *> kContextPop{"cuCtxPopCurrent_v2"};

constexpr Entry<Address *, size_t> kAllocate{"cuMemAlloc_v2"};
constexpr Entry<Address> kFree{"cuMemFree_v2"};
constexpr Entry<Address *, size_t, Handle> kAllocateAsync{"cuMemAllocAsync"};
constexpr Entry<Address, Handle> kFreeAsync{"cuMemFreeAsync"};
constexpr Entry<Address, uint8_t, size_t, Handle> kSetBytesAsync{
    "cuMemsetD8Async"};
constexpr Entry<Address, const void *, size_t> kCopyToDevice{"cuMemcpyHtoD_v2"};
constexpr Entry<void *, Address, size_t> kCopyToHost{"cuMemcpyDtoH_v2"};

constexpr Entry<Handle *, const void *, unsigned, int *, void **> kModuleLoad{
    "cuModuleLoadDataEx"};
constexpr Entry<Handle> kModuleUnload{"cuModuleUnload"};
constexpr Entry<Handle *, Handle, const char *> kModuleGetFunction{
    "cuModuleGetFunction"};
constexpr Entry<Handle, int, int> kFunctionSetAttribute{"cuFuncSetAttribute"};
constexpr Entry<Handle, unsigned, unsigned, unsigned, unsigned, unsigned,
                unsigned, unsigned, Handle, void **, void **>
    kLaunch{"cuLaunchKernel"};

constexpr Entry<TensorMap *, int, unsigned, Address, const uint64_t *,
                const uint64_t *, const uint32_t *, const uint32_t *, int, int,
                int, int>
    kTensorMapEncodeTiled{"cuTensorMapEncodeTiled"};
constexpr Entry<int *> kContextGetDevice{"cuCtxGetDevice"};

constexpr Entry<Handle *, unsigned> kStreamCreate{"cuStreamCreate"};
constexpr Entry<Handle> kStreamDestroy{"cuStreamDestroy_v2"};
constexpr Entry<Handle> kStreamSynchronize{"cuStreamSynchronize"};
constexpr Entry<Handle, Handle, unsigned> kStreamWaitEvent{"cuStreamWaitEvent"};
constexpr Entry<Handle, int> kBeginCapture{"cuStreamBeginCapture_v2"};
constexpr Entry<Handle, Handle *> kEndCapture{"cuStreamEndCapture"};
constexpr Entry<Handle, int *, uint64_t *, Handle *, void *, size_t *>
    kGetCaptureInfo{"cuStreamGetCaptureInfo_v2"};
constexpr Entry<int *> kExchangeCaptureMode{
    "cuThreadExchangeStreamCaptureMode"};

constexpr Entry<Handle> kGraphDestroy{"cuGraphDestroy"};
constexpr Entry<Handle *, Handle, unsigned long long> kGraphInstantiate{
    "cuGraphInstantiateWithFlags"};
constexpr Entry<Handle> kGraphExecDestroy{"cuGraphExecDestroy"};
constexpr Entry<Handle, Handle> kGraphLaunch{"cuGraphLaunch"};
constexpr Entry<Handle *, void *, void (*)(void *), unsigned, unsigned>
    kUserObjectCreate{"cuUserObjectCreate"};
constexpr Entry<Handle, Handle, unsigned, unsigned> kGraphRetainUserObject{
    "cuGraphRetainUserObject"};

constexpr Entry<Handle *, unsigned> kEventCreate{"cuEventCreate"};
constexpr Entry<Handle> kEventDestroy{"cuEventDestroy_v2"};
constexpr Entry<Handle, Handle> kEventRecord{"cuEventRecord"};
constexpr Entry<Handle> kEventQuery{"cuEventQuery"};
constexpr Entry<float *, Handle, Handle> kEventElapsed{"cuEventElapsedTime"};

} // namespace tf::runtime::driver

#endif // TF_RUNTIME_DRIVER_H
