//===- MockDriver.cpp - A libcuda.so.1 that runs kernels on the CPU -------===//
//
// Device memory is host memory that a test has announced. The driver refuses
// what a real one would mishandle: a wrong context, an unloaded module, and
// loading or unloading in the usual mode while a stream is captured. Work runs
// at once, but on a stream that a test has stalled.
//
//===----------------------------------------------------------------------===//

#include "tf/PTX/Execute.h"

#include <deque>
#include <map>
#include <mutex>

namespace {

enum Code : int {
  Success = 0,
  InvalidValue = 1,
  InvalidDevice = 101,
  InvalidContext = 201,
  UnsupportedPtxVersion = 222,
  NotReady = 600,
  LaunchFailed = 719,
  CaptureUnsupported = 900
};
constexpr int kRelaxedMode = 2, kCapabilityMajor = 75, kAlignBytes = 1024;

/// Each device is its own context.
struct Device {
  int major, minor;
} devices[] = {{9, 0}, {8, 0}, {10, 0}, {12, 0}};

struct Module {
  std::string ptx;
  Device *context;
};

struct Call {
  intptr_t module;
  unsigned blocks, threads, sharedBytes;
  std::array<uint8_t *, 2> pointers;
};

struct Graph {
  std::vector<Call> calls;
  std::vector<std::function<void()> *> userObjects;
};

using Work = std::function<int()>;
/// Whether its stream has passed it.
using Event = std::shared_ptr<bool>;

std::mutex mutex;
/// The work that waits on each stalled stream.
std::map<intptr_t, std::deque<Work>> stalled;
int driverVersion = 13000, ptxVersion = 90, scratchBuffers = 0;
std::string lastPtx;
std::map<uint8_t *, size_t> allocations;
std::map<intptr_t, Module> modules;
std::map<intptr_t, Graph *> captures;
intptr_t lastModule = 0, lastStream = 0;
int misuses = 0;
thread_local std::vector<Device *> contexts;
thread_local int captureMode = 0;
thread_local std::string lastError = "refused by the mock";

int refuse(Code code) {
  ++misuses;
  return code;
}

bool isCurrent(Device *context) {
  return !contexts.empty() && contexts.back() == context;
}

bool wouldBreakCapture() {
  return !captures.empty() && captureMode != kRelaxedMode;
}

int run(const Call &call) {
  if (!modules.contains(call.module))
    return refuse(InvalidValue);
  tf::ptx::Launch launch{.grid = {call.blocks},
                         .block = {call.threads},
                         .dynamicSharedBytes = call.sharedBytes};
  for (uint8_t *pointer : call.pointers) {
    auto [start, size] = *std::prev(allocations.upper_bound(pointer));
    launch.arguments.emplace_back(tf::ptx::Buffer{
        {start, size}, intptr_t(start) % kAlignBytes, pointer - start});
  }
  llvm::Error error =
      tf::ptx::execute(modules[call.module].ptx, launch).takeError();
  if (!error)
    return Success;
  lastError = llvm::toString(std::move(error));
  return LaunchFailed;
}

int enqueue(intptr_t stream, Work work) {
  if (!stalled.contains(stream))
    return work();
  stalled[stream].push_back(std::move(work));
  return Success;
}

/// Runs a stalled stream's work, until an event that is not done holds it up.
void drain(intptr_t stream) {
  std::deque<Work> &queue = stalled[stream];
  while (!queue.empty() && queue.front()() != NotReady)
    queue.pop_front();
  if (queue.empty())
    stalled.erase(stream);
}

/// Reads the number after `prefix` in PTX, with no point: 87 for "8.7".
int numberAfter(llvm::StringRef ptx, llvm::StringRef prefix) {
  std::string digits = ptx.split(prefix).second.split('\n').first.str();
  llvm::erase(digits, '.');
  return std::stoi(digits);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the driver's own names.
extern "C" {

int cuInit(unsigned) { return Success; }

int cuDriverGetVersion(int *version) {
  *version = driverVersion;
  return Success;
}

int cuGetErrorString(int, const char **text) {
  *text = lastError.c_str();
  return Success;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return ordinal < std::ssize(devices) ? Success : InvalidDevice;
}

int cuDeviceGetName(char *name, int size, int) {
  std::strncpy(name, "mock", size);
  return Success;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  *value = attribute == kCapabilityMajor ? devices[device].major
                                         : devices[device].minor;
  return Success;
}

int cuDevicePrimaryCtxRetain(Device **context, int device) {
  *context = &devices[device];
  return Success;
}

int cuCtxGetCurrent(Device **context) {
  *context = contexts.empty() ? nullptr : contexts.back();
  return Success;
}

int cuCtxPushCurrent_v2(Device *context) {
  contexts.push_back(context);
  return Success;
}

int cuCtxPopCurrent_v2(Device **context) {
  cuCtxGetCurrent(context);
  contexts.pop_back();
  return Success;
}

int cuThreadExchangeStreamCaptureMode(int *mode) {
  std::swap(*mode, captureMode);
  return Success;
}

int cuModuleLoadDataEx(intptr_t *module, const char *ptx, unsigned, int *,
                       void **) {
  std::lock_guard lock(mutex);
  if (contexts.empty())
    return refuse(InvalidContext);
  if (wouldBreakCapture())
    return refuse(CaptureUnsupported);
  Device *device = contexts.back();
  if (numberAfter(ptx, ".target sm_") > device->major * 10 + device->minor)
    return refuse(InvalidValue);
  if (numberAfter(ptx, ".version ") > ptxVersion)
    return refuse(UnsupportedPtxVersion);
  lastPtx = ptx;
  modules[ *module = ++lastModule] = {ptx, device};
  return Success;
}

int cuModuleUnload(intptr_t module) {
  std::lock_guard lock(mutex);
  if (!isCurrent(modules[module].context))
    return refuse(InvalidContext);
  if (wouldBreakCapture())
    return refuse(CaptureUnsupported);
  modules.erase(module);
  return Success;
}

int cuModuleGetFunction(intptr_t *function, intptr_t module, const char *) {
  *function = module;
  return Success;
}

int cuFuncSetAttribute(intptr_t, int, int) { return Success; }

int cuLaunchKernel(intptr_t module, unsigned blocks, unsigned, unsigned,
                   unsigned threads, unsigned, unsigned, unsigned sharedBytes,
                   intptr_t stream, uint8_t ***arguments, void **) {
  std::lock_guard lock(mutex);
  if (!modules.contains(module) || !isCurrent(modules[module].context))
    return refuse(InvalidContext);
  lastStream = stream;
  Call call{
      module, blocks, threads, sharedBytes, {*arguments[0], *arguments[1]}};
  if (!captures.contains(stream))
    return enqueue(stream, [call] { return run(call); });
  captures[stream]->calls.push_back(call);
  return Success;
}

int cuStreamGetCaptureInfo_v2(intptr_t stream, int *status, uint64_t *,
                              Graph **graph, void *, size_t *) {
  std::lock_guard lock(mutex);
  *status = captures.contains(stream);
  *graph = *status ? captures[stream] : nullptr;
  return Success;
}

int cuEventCreate(Event **event, unsigned) {
  if (contexts.empty())
    return refuse(InvalidContext);
  *event = new Event(std::make_shared<bool>());
  return Success;
}

int cuEventDestroy_v2(Event *event) {
  delete event;
  return Success;
}

int cuEventRecord(Event *event, intptr_t stream) {
  std::lock_guard lock(mutex);
  if (captures.contains(stream))
    return refuse(CaptureUnsupported);
  return enqueue(stream, [done = *event] {
    *done = true;
    return Success;
  });
}

int cuEventQuery(Event *event) {
  std::lock_guard lock(mutex);
  if (wouldBreakCapture())
    return refuse(CaptureUnsupported);
  return **event ? Success : NotReady;
}

int cuStreamWaitEvent(intptr_t stream, Event *event, unsigned) {
  std::lock_guard lock(mutex);
  if (captures.contains(stream))
    return refuse(CaptureUnsupported);
  if (!**event)
    stalled[stream].emplace_back(
        [done = *event] { return *done ? Success : NotReady; });
  return Success;
}

int cuMemAlloc_v2(uint8_t **address, size_t size) {
  std::lock_guard lock(mutex);
  *address = static_cast<uint8_t *>(
      std::aligned_alloc(kAlignBytes, llvm::alignTo(size, kAlignBytes)));
  std::memset(*address, 0xab, size);
  allocations[*address] = size;
  return Success;
}

int cuMemAllocAsync(uint8_t **address, size_t size, intptr_t) {
  ++scratchBuffers;
  return cuMemAlloc_v2(address, size);
}

int cuMemFreeAsync(uint8_t *address, intptr_t stream) {
  std::lock_guard lock(mutex);
  return enqueue(stream, [address] {
    --scratchBuffers;
    allocations.erase(address);
    std::free(address);
    return Success;
  });
}

int cuMemsetD8Async(uint8_t *address, uint8_t byte, size_t size,
                    intptr_t stream) {
  std::lock_guard lock(mutex);
  return enqueue(stream, [=] {
    std::memset(address, byte, size);
    return Success;
  });
}

int cuUserObjectCreate(std::function<void()> **object, void *data,
                       void (*destroy)(void *), unsigned, unsigned) {
  *object = new std::function<void()>([=] { destroy(data); });
  return Success;
}

int cuGraphRetainUserObject(Graph *graph, std::function<void()> *object,
                            unsigned, unsigned) {
  graph->userObjects.push_back(object);
  return Success;
}
// NOLINTEND(readability-identifier-naming)

// For the tests.

void mockAnnounce(uint8_t *start, size_t size) {
  std::lock_guard lock(mutex);
  allocations[start] = size;
}

void mockSetDriver(int version, int newestPtx) {
  driverVersion = version;
  ptxVersion = newestPtx;
}

void mockStall(intptr_t stream) {
  std::lock_guard lock(mutex);
  stalled[stream];
}

void mockResume(intptr_t stream) {
  std::lock_guard lock(mutex);
  drain(stream);
}

void mockBeginCapture(intptr_t stream) {
  std::lock_guard lock(mutex);
  captures[stream] = new Graph;
}

Graph *mockEndCapture(intptr_t stream) {
  std::lock_guard lock(mutex);
  return captures.extract(stream).mapped();
}

int mockReplay(Graph *graph) {
  for (const Call &call : graph->calls)
    if (int code = run(call))
      return code;
  return Success;
}

void mockDestroyGraph(Graph *graph) {
  for (std::function<void()> *object : graph->userObjects) {
    (*object)();
    delete object;
  }
  delete graph;
}

int mockModules() { return modules.size(); }
int mockScratchBuffers() { return scratchBuffers; }
const char *mockLastPtx() { return lastPtx.c_str(); }
int mockMisuses() { return misuses; }
int mockPushedContexts() { return contexts.size(); }
int mockLastStream() { return lastStream; }

} // extern "C"
