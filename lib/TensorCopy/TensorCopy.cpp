//===- TensorCopy.cpp - Copies between strided tensors on a GPU -----------===//

#include "tf/TensorCopy/TensorCopy.h"

#include "LaunchCopy.h"
#include "Overlap.h"
#include "ScalarTypes.h"
#include "tf/Run/DriverError.h"
#include "tf/Runtime/Stream.h"
#include "tf/Support/Error.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tf;
using Axis = DeviceTensor::Axis;

namespace {

/// Linux maps nothing below this, so a tensor there is a view of a null
/// pointer.
constexpr int64_t kLowestAddress = 4 << 20;
/// More than any GPU holds, and small enough that sums of offsets fit.
constexpr int64_t kMaxAxisBytes = int64_t{1} << 48;

/// The extents or the strides for a message, as "(4,8)".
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

bool isComplex(const DeviceTensor &tensor) {
  return tensor.type.code == ScalarType::Complex;
}

/// Queues the kernels of a copy whose tensors have one shape. It changes them
/// into the views that the kernels take.
class KernelQueue {
public:
  KernelQueue(runtime::Stream stream, runtime::KernelCache &cache)
      : stream(stream), cache(cache) {}

  Error copy(DeviceTensor &to, DeviceTensor &from) const {
    if (to.type == from.type)
      return moveWords(to, from);
    if (isComplex(to) && isComplex(from)) {
      splitElements(to, partTypeOf(to.type));
      splitElements(from, partTypeOf(from.type));
      return launch(to, from);
    }
    if (isComplex(to))
      return convertToComplex(to, from);
    if (isComplex(from) && to.type.code == ScalarType::Bool)
      return findNonzeroComplex(to, from);
    if (isComplex(from))
      return launch(to, partOf(from, Part::Real));
    return launch(to, from);
  }

private:
  Error launch(const DeviceTensor &to, const DeviceTensor &from) const {
    return launchCopy(to, from, stream.handle, cache);
  }

  /// A copy that converts nothing moves unsigned words, whatever the type.
  Error moveWords(DeviceTensor &to, DeviceTensor &from) const {
    int64_t wordBytes = MinAlign(from.type.bytes(), kWidestElementBytes);
    // A complex number need only be aligned as its parts are.
    if (isComplex(from))
      wordBytes = MinAlign(wordBytes, from.address | to.address);
    splitElements(to, unsignedType(wordBytes));
    splitElements(from, unsignedType(wordBytes));
    return launch(to, from);
  }

  Error convertToComplex(DeviceTensor &to, DeviceTensor &from) const {
    // Extending the bits of a real part with zeros makes the whole number.
    if (int64_t bytes = to.type.bytes(); from.type == partTypeOf(to.type) &&
                                         bytes <= kWidestElementBytes &&
                                         to.address % bytes == 0) {
      to.type = unsignedType(bytes);
      from.type = unsignedType(bytes / 2);
      return launch(to, from);
    }
    if (Error error = launch(partOf(to, Part::Real), from))
      return error;
    DeviceTensor imaginary = partOf(to, Part::Imaginary), zeros = imaginary;
    for (Axis &axis : zeros.axes)
      axis.stride = 0;
    if (Error error = toError(stream.findZeros(zeros.address)))
      return error;
    return launch(imaginary, zeros);
  }

  /// A kernel converts one element into one, so this tests each part, and then
  /// each pair of those answers as one word.
  Error findNonzeroComplex(const DeviceTensor &to, DeviceTensor &from) const {
    DeviceTensor pairs = from;
    pairs.type = unsignedType(2);
    auto order = to_vector(seq(pairs.axes.size()));
    sort(order, [&](size_t one, size_t other) {
      return std::abs(from.axes[one].stride) <
             std::abs(from.axes[other].stride);
    });
    int64_t count = 1;
    for (size_t axis : order)
      pairs.axes[axis].stride =
          std::exchange(count, count * pairs.axes[axis].extent);
    runtime::Resource memory;
    if (Error error =
            toError(stream.allocate(count * pairs.type.bytes(), memory)))
      return error;
    pairs.address = reinterpret_cast<int64_t>(memory.get());
    DeviceTensor answers = pairs;
    splitElements(answers, to.type);
    splitElements(from, partTypeOf(from.type));
    if (Error error = launch(answers, from))
      return error;
    return launch(to, pairs);
  }

  runtime::Stream stream;
  runtime::KernelCache &cache;
};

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

  for (const DeviceTensor *tensor : {&source, &destination})
    if (tensor->address < kLowestAddress)
      return makeError("{0} has no storage: its address is {1:x}",
                       tensor == &source ? "src" : "dst", tensor->address);

  if (destination.type == source.type) {
    if (destination.address == source.address &&
        destination.axes == source.axes)
      return Error::success();
  } else if (nameOf(partTypeOf(source.type)).empty() ||
             nameOf(partTypeOf(destination.type)).empty()) {
    return makeError("dst and src differ in type, but a copy converts only "
                     "between bool, integers, complex numbers, f64, f32, f16, "
                     "bf16, f8e4m3 and f8e5m2");
  }

  if (Overlap overlap = findOverlap(destination, source);
      overlap != Overlap::None)
    return makeError("dst and src {0} memory; copy src to a new tensor first",
                     overlap == Overlap::Some ? "share" : "may share");
  return KernelQueue({destination.device, stream}, cache)
      .copy(destination, source);
}
