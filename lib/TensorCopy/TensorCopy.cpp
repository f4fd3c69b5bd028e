//===- TensorCopy.cpp - Copies between strided tensors on a GPU -----------===//

#include "tf/TensorCopy/TensorCopy.h"

#include "Overlap.h"
#include "tf/Explain/Emit.h"
#include "tf/Support/Error.h"
#include "tf/TensorCopy/CompileText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tf;
using Axis = DeviceTensor::Axis;

namespace {

/// A kernel is made for one offset from an alignment. A small slice gets the
/// lesser one, so that fewer kernels serve all; its launch outlasts its copy.
constexpr int64_t kAllocationAlignBytes = 256, kSliceAlignBytes = 32;
constexpr int64_t kSmallSliceBytes = 1 << 20;
constexpr int64_t kWidestElementBytes = 8;
/// More than any GPU holds, and small enough that sums of offsets fit.
constexpr int64_t kMaxAxisBytes = int64_t{1} << 48;

std::string listAxes(const DeviceTensor &tensor, int64_t Axis::*field) {
  auto entries =
      map_range(tensor.axes, [&](Axis axis) { return itostr(axis.*field); });
  return "(" + join(entries, ",") + ")";
}

Error verifyTensor(const DeviceTensor &tensor, StringRef name) {
  if (tensor.type.bits * tensor.type.lanes % 8 || !tensor.type.bytes())
    return makeError("the elements of {0} are not whole bytes", name);
  if (tensor.axes.size() > kMaxTensorAxes)
    return makeError("{0} has {1} axes, but the limit is {2}", name,
                     tensor.axes.size(), kMaxTensorAxes);
  for (auto [extent, stride] : tensor.axes)
    if (extent < 0 ||
        (extent > 1 && std::abs(double(stride)) * extent * tensor.type.bytes() >
                           kMaxAxisBytes))
      return makeError("no tensor can have the layout of {0}, {1}:{2}", name,
                       listAxes(tensor, &Axis::extent),
                       listAxes(tensor, &Axis::stride));
  return Error::success();
}

/// Gives both the destination's shape, less its axes of extent 1.
Error broadcast(DeviceTensor &destination, DeviceTensor &source) {
  decltype(source.axes) to, from;
  int64_t written = destination.axes.size(), read = source.axes.size();
  for (int64_t fromEnd = std::max(written, read); fromEnd > 0; --fromEnd) {
    Axis out = fromEnd <= written ? destination.axes.end()[-fromEnd] : Axis{1};
    Axis in = fromEnd <= read ? source.axes.end()[-fromEnd] : Axis{1};
    if (in.extent != 1 && in.extent != out.extent)
      return makeError(
          "src has shape {0}, which does not broadcast to dst's {1}",
          listAxes(source, &Axis::extent),
          listAxes(destination, &Axis::extent));
    if (out.extent == 1)
      continue;
    to.push_back(out);
    from.push_back({out.extent, in.extent == 1 ? 0 : in.stride});
  }
  if (to.empty())
    to = from = {{1, 1}};
  destination.axes = std::move(to);
  source.axes = std::move(from);
  return Error::success();
}

/// A copy that converts nothing moves unsigned words, whatever the type.
void viewAsWords(DeviceTensor &tensor, int64_t wordBytes) {
  if (int64_t words = tensor.type.bytes() / wordBytes; words > 1) {
    for (Axis &axis : tensor.axes)
      axis.stride *= words;
    tensor.axes.push_back({words, 1});
  }
  tensor.type = {ScalarType::UInt, uint8_t(8 * wordBytes)};
}

/// Empty for a type that we cannot convert.
std::string nameOf(ScalarType type) {
  if (type.lanes != 1 || type.bytes() > kWidestElementBytes)
    return "";
  switch (type.code) {
  case ScalarType::Int:
    return "i" + utostr(type.bits);
  case ScalarType::UInt:
  case ScalarType::Bool:
    return "u" + utostr(type.bits);
  case ScalarType::Float:
    return "f" + utostr(type.bits);
  case ScalarType::BFloat:
    return "bf" + utostr(type.bits);
  case ScalarType::Float8E4M3:
    return "f8e4m3";
  case ScalarType::Float8E5M2:
    return "f8e5m2";
  default:
    return "";
  }
}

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
Expected<const Target &> targetFor(int architecture) {
  for (const Target &target : reverse(allTargets()))
    if (target.architecture <= architecture && isDigit(target.name.back()))
      return target;
  return makeError("the GPU is sm_{0}, but the oldest target is {1}",
                   architecture, allTargets().front().name);
}

Expected<LaunchablePtx> compileCopy(const DeviceTensor &destination,
                                    const DeviceTensor &source,
                                    int architecture) {
  CopyText text{.dtype = nameOf(source.type),
                .src = writeSide(source),
                .dst = writeSide(destination)};
  if (destination.type != source.type)
    text.to = nameOf(destination.type);
  Expected<const Target &> target = targetFor(architecture);
  if (!target)
    return target.takeError();
  Expected<Copy> copy =
      readCopy(text, {.fieldPrefix = "", .wholeKernel = true});
  if (!copy)
    return copy.takeError();
  Expected<std::string> ir = emitKernel(*copy, *target);
  return ir ? compileText(*ir) : ir.takeError();
}

Error launchCopy(const DeviceTensor &destination, const DeviceTensor &source,
                 void *stream, runtime::KernelCache &cache) {
  SmallVector<int64_t, 64> key{destination.device};
  SmallVector<runtime::Argument, 2> arguments;
  for (const DeviceTensor *tensor : {&source, &destination}) {
    if (!tensor->address || tensor->address % tensor->type.bytes())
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
  runtime::Status status =
      cache.launch(key, destination.device, stream, arguments,
                   [&](int architecture, std::string &ptx,
                       runtime::Signature &signature) -> runtime::Status {
                     Expected<LaunchablePtx> compiled =
                         compileCopy(destination, source, architecture);
                     if (!compiled)
                       return {toString(compiled.takeError())};
                     ptx = std::move(compiled->ptx);
                     signature = std::move(compiled->signature);
                     return {};
                   });
  return status.failed() ? createStringError(status.error) : Error::success();
}

} // namespace

Error tf::copyTensor(DeviceTensor destination, DeviceTensor source,
                     void *stream, runtime::KernelCache &cache) {
  if (destination.device != source.device)
    return makeError("dst is on device {0} and src on device {1}, but a copy "
                     "stays on one device",
                     destination.device, source.device);
  if (Error error = verifyTensor(destination, "dst"))
    return error;
  if (Error error = verifyTensor(source, "src"))
    return error;
  if (Error error = broadcast(destination, source))
    return error;
  if (any_of(destination.axes, [](Axis axis) { return !axis.extent; }))
    return Error::success();

  if (destination.type == source.type) {
    if (destination.address == source.address &&
        destination.axes == source.axes)
      return Error::success();
    int64_t wordBytes = MinAlign(source.type.bytes(), kWidestElementBytes);
    // A complex number need only be aligned as its parts are.
    if (source.type.code == ScalarType::Complex)
      wordBytes = MinAlign(wordBytes, source.address | destination.address);
    viewAsWords(destination, wordBytes);
    viewAsWords(source, wordBytes);
  } else if (nameOf(source.type).empty() || nameOf(destination.type).empty() ||
             destination.type.code == ScalarType::Bool) {
    return makeError("dst and src differ in type, but a copy converts only to "
                     "integers and to f64, f32, f16, bf16, f8e4m3 and f8e5m2, "
                     "from those and from bool");
  }

  if (Overlap overlap = findOverlap(destination, source);
      overlap != Overlap::None)
    return makeError("dst and src {0} memory; copy src to a new tensor first",
                     overlap == Overlap::Some ? "share" : "may share");
  return launchCopy(destination, source, stream, cache);
}
