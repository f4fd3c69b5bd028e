//===- LaunchCopy.cpp - One cached kernel for one strided copy ------------===//

#include "LaunchCopy.h"

#include "ScalarTypes.h"
#include "tf/Explain/Emit.h"
#include "tf/Run/DriverError.h"
#include "tf/Support/Error.h"
#include "tf/TensorCopy/CompileText.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tf;
using Axis = DeviceTensor::Axis;

namespace {

/// A kernel is made for one offset from an alignment. A small slice gets the
/// lesser one, so that fewer kernels serve all; its launch outlasts its copy.
constexpr int64_t kAllocationAlignBytes = 256, kSliceAlignBytes = 32;
constexpr int64_t kSmallSliceBytes = 1 << 20;

/// What the kernel is given of a tensor, and what it may assume.
struct Placement {
  int64_t base, alignBytes, offsetElements;

  explicit Placement(const DeviceTensor &tensor) {
    int64_t lowest = lowestAddress(tensor);
    int64_t bytes = tensor.type.bytes();
    for (Axis axis : tensor.axes)
      bytes = std::min(bytes * std::min(axis.extent, kSmallSliceBytes),
                       kSmallSliceBytes);
    bool isSmallSlice =
        lowest % kAllocationAlignBytes && bytes < kSmallSliceBytes;
    alignBytes = isSmallSlice ? kSliceAlignBytes : kAllocationAlignBytes;
    base = lowest & -alignBytes;
    offsetElements = (tensor.address - base) / tensor.type.bytes();
  }
};

std::string writeSide(const DeviceTensor &tensor) {
  Placement placement(tensor);
  return formatv("global {0} o {1}:{2} align={3}", placement.offsetElements,
                 listAxes(tensor, &Axis::extent),
                 listAxes(tensor, &Axis::stride), placement.alignBytes);
}

/// The driver compiles PTX for any later GPU, unless its target has a suffix.
/// Where it is too old for a target's widest accesses, an earlier target stands
/// in, which must not count on more shared memory.
Expected<const Target &> targetFor(runtime::DeviceLimits limits) {
  const Target *own = nullptr;
  for (const Target &target : reverse(allTargets())) {
    if (target.architecture > limits.architecture ||
        !isDigit(target.name.back()))
      continue;
    own = own ? own : &target;
    if (target.ptxVersion <= limits.ptxVersion &&
        target.widestGlobalPtxVersion <= limits.ptxVersion &&
        target.sharedBytesPerBlock <= own->sharedBytesPerBlock)
      return target;
  }
  if (own)
    return makeError("the NVIDIA driver is too old: it takes PTX {0}.{1}, and "
                     "a copy needs that of CUDA 12",
                     limits.ptxVersion / 10, limits.ptxVersion % 10);
  return makeError("the GPU is sm_{0}, but the oldest target is {1}",
                   limits.architecture, allTargets().front().name);
}

Expected<LaunchablePtx> compileCopy(const DeviceTensor &destination,
                                    const DeviceTensor &source,
                                    runtime::DeviceLimits limits) {
  CopyText text{.dtype = nameOf(source.type),
                .src = writeSide(source),
                .dst = writeSide(destination)};
  if (destination.type != source.type)
    text.to = nameOf(destination.type);
  Expected<const Target &> target = targetFor(limits);
  if (!target)
    return target.takeError();
  Expected<Copy> copy =
      readCopy(text, {.fieldPrefix = "", .wholeKernel = true});
  if (!copy)
    return copy.takeError();
  copy->saturates = false;
  Expected<std::string> ir = emitKernel(*copy, *target);
  return ir ? compileText(*ir) : ir.takeError();
}

} // namespace

std::string tf::listAxes(const DeviceTensor &tensor, int64_t Axis::*field) {
  auto entries =
      map_range(tensor.axes, [&](Axis axis) { return itostr(axis.*field); });
  return "(" + join(entries, ",") + ")";
}

Error tf::launchCopy(const DeviceTensor &destination,
                     const DeviceTensor &source, void *stream,
                     runtime::KernelCache &cache) {
  SmallVector<int64_t, 64> key{destination.device};
  SmallVector<runtime::Argument, 2> arguments;
  for (const DeviceTensor *tensor : {&source, &destination}) {
    if (tensor->address % tensor->type.bytes())
      return makeError("{0} starts at {1:x}, where no {2} B element can be",
                       tensor == &source ? "src" : "dst", tensor->address,
                       tensor->type.bytes());
    Placement placement(*tensor);
    arguments.push_back({placement.base});
    key.append({tensor->type.code, tensor->type.bits, placement.alignBytes,
                placement.offsetElements});
    for (auto [extent, stride] : tensor->axes)
      key.append({extent, stride});
  }
  return toError(
      cache.launch(key, destination.device, stream, arguments,
                   [&](runtime::DeviceLimits limits, std::string &ptx,
                       runtime::Signature &signature) -> runtime::Status {
                     Expected<LaunchablePtx> compiled =
                         compileCopy(destination, source, limits);
                     if (!compiled)
                       return {toString(compiled.takeError())};
                     ptx = std::move(compiled->ptx);
                     signature = std::move(compiled->signature);
                     return {};
                   }));
}
