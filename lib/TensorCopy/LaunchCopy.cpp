//===- LaunchCopy.cpp - One cached kernel for one strided copy ------------===//

#include "LaunchCopy.h"

#include "ScalarTypes.h"
#include "tf/Emit/CopyEmitter.h"
#include "tf/Run/DriverError.h"
#include "tf/Support/Error.h"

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

Operand operandOf(const DeviceTensor &tensor) {
  Placement placement(tensor);
  Leaves leaves;
  for (auto [extent, stride] : tensor.axes)
    leaves.push_back({extent, stride});
  return {Space::Global,
          tensor.type.bits,
          {.layout = Layout::flat(leaves), .offset = placement.offsetElements},
          placement.alignBytes};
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

Expected<CompiledKernel> compileCopy(const DeviceTensor &destination,
                                     const DeviceTensor &source,
                                     runtime::DeviceLimits limits) {
  Expected<const Target &> target = targetFor(limits);
  if (!target)
    return target.takeError();
  ElementType from, to;
  if (Error error = parseElementType(nameOf(source.type)).moveInto(from))
    return error;
  if (Error error = parseElementType(nameOf(destination.type)).moveInto(to))
    return error;
  Copy copy{.transfer = {.source = operandOf(source),
                         .destination = operandOf(destination)},
            .isPlanned = true,
            .saturates = false};
  for (Axis axis : destination.axes)
    copy.transfer.shape.push_back(axis.extent);
  copy.setElementTypes(from, to);
  return CopyEmitter(*target).compile(copy);
}

} // namespace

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
                     Expected<CompiledKernel> compiled =
                         compileCopy(destination, source, limits);
                     if (!compiled)
                       return {toString(compiled.takeError())};
                     ptx = std::move(compiled->ptx);
                     signature = std::move(compiled->signature);
                     return {};
                   }));
}
