//===- Copy.cpp - tileferry.copy ------------------------------------------===//
//
// For tensors whose type has DLPack's exchange API, as PyTorch's has in 2.11,
// a cached call runs no Python code. Others go through tileferry._dlpack, and
// copies that autograd must see through tileferry._torch.
//
//===----------------------------------------------------------------------===//

#include "Binding.h"
#include "DLPack.h"
#include "PyTorch.h"

#include "tf/Run/DriverError.h"
#include "tf/Runtime/Stream.h"
#include "tf/Support/Error.h"

#include <nanobind/stl/tuple.h>

namespace nb = nanobind;
using namespace nb::literals;
using namespace tf;
using namespace tf::python;

namespace {

constexpr int64_t kDefaultCachedKernels = 1024;

/// Never destroyed: at exit the driver may be gone, or a graph still alive.
runtime::KernelCache &cache() {
  static auto *kernels = new runtime::KernelCache(kDefaultCachedKernels);
  return *kernels;
}

/// CuPy divides a negative stride in bytes as if it were unsigned. Going back
/// to bytes undoes that, and changes no other stride.
int64_t signedStride(int64_t stride, int64_t elementBytes) {
  return elementBytes ? int64_t(uint64_t(stride) * elementBytes) / elementBytes
                      : stride;
}

DeviceTensor readTensor(const dlpack::Tensor &tensor, const char *name) {
  if (tensor.deviceType != dlpack::kCuda &&
      tensor.deviceType != dlpack::kCudaManaged)
    raiseIfFailed(makeError("{0} is not on a CUDA device", name));
  DeviceTensor result{reinterpret_cast<int64_t>(tensor.data) +
                          int64_t(tensor.offsetBytes),
                      tensor.device, tensor.type};
  result.axes.resize(tensor.rank);
  int64_t dense = 1;
  for (int axis = tensor.rank - 1; axis >= 0; dense *= tensor.shape[axis--])
    result.axes[axis] = {
        tensor.shape[axis],
        tensor.strides ? signedStride(tensor.strides[axis], tensor.type.bytes())
                       : dense};
  return result;
}

DeviceTensor readCapsule(nb::handle capsule, const char *name, bool isWritten) {
  if (!PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned"))
    return readTensor(*static_cast<const dlpack::Tensor *>(
                          nb::cast<nb::capsule>(capsule).data("dltensor")),
                      name);
  const auto *versioned = static_cast<const dlpack::VersionedTensor *>(
      nb::borrow<nb::capsule>(capsule).data());
  if (versioned->major != dlpack::kMajorVersion)
    raiseIfFailed(makeError("{0} uses DLPack {1}, not {2}", name,
                            versioned->major, dlpack::kMajorVersion));
  if (isWritten && versioned->flags & dlpack::kReadOnly)
    raiseIfFailed(makeError("{0} is read-only", name));
  if (isWritten && versioned->flags & dlpack::kIsCopied)
    raiseIfFailed(makeError("{0}'s library exports only a copy of it", name));
  return readTensor(versioned->tensor, name);
}

/// Null unless the tensor's type has one that we can use.
const dlpack::ExchangeApi *exchangeApiOf(nb::handle tensor) {
  static PyObject *name =
      PyUnicode_InternFromString("__dlpack_c_exchange_api__");
  nb::object capsule = nb::getattr(tensor.type(), nb::handle(name), nb::none());
  if (!PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api"))
    return nullptr;
  const auto *api = static_cast<const dlpack::ExchangeApi *>(
      nb::borrow<nb::capsule>(capsule).data());
  return api->major == dlpack::kMajorVersion && api->view ? api : nullptr;
}

/// Null unless both tensors have the same one.
const dlpack::ExchangeApi *commonApiOf(nb::handle dst, nb::handle src) {
  const dlpack::ExchangeApi *api = exchangeApiOf(dst);
  return dst.type().is(src.type()) || api == exchangeApiOf(src) ? api : nullptr;
}

DeviceTensor view(const dlpack::ExchangeApi &api, nb::handle object,
                  const char *name) {
  dlpack::Tensor tensor{};
  if (api.view(object.ptr(), &tensor))
    throw nb::python_error();
  return readTensor(tensor, name);
}

/// PyTorch conjugates and negates lazily, which DLPack cannot say.
void verifyResolved(nb::handle object, bool isTorch, ScalarType type,
                    const char *name) {
  static nb::handle isNegated = PyUnicode_InternFromString("is_neg");
  static nb::handle isConjugated = PyUnicode_InternFromString("is_conj");
  auto says = [&](nb::handle question) {
    return nb::hasattr(object, question) && object.attr(question)().is(Py_True);
  };
  if ((isTorch ? torch::isNegated(object) : says(isNegated)) ||
      (type.code == ScalarType::Complex && says(isConjugated)))
    raiseIfFailed(makeError("{0} is a conjugated or negated view; call "
                            "resolve_conj() and resolve_neg() on it",
                            name));
}

nb::object callHelper(const char *module, const char *name, auto... arguments) {
  return nb::module_::import_(module).attr(name)(arguments...);
}

void *asStream(nb::handle number) {
  return std::bit_cast<void *>(nb::cast<uintptr_t>(number));
}

/// A copy, as the tensors' libraries have handed it over.
struct Exported {
  DeviceTensor destination, source;
  runtime::Stream stream;
  /// The stream that the tensors' earlier work is on, as far as their libraries
  /// have not ordered `stream` after it.
  void *producer = nullptr;
  /// What holds the tensors' memory.
  nb::object owners;
  /// A library could reuse that memory before `stream` has run the copy.
  bool mustKeepOwners = false;
};

Exported exportInC(const dlpack::ExchangeApi &api, nb::handle dst,
                   nb::handle src, nb::handle stream) {
  Exported result{view(api, dst, "dst"), view(api, src, "src")};
  int device = result.destination.device;
  if (api.currentStream(dlpack::kCuda, device, &result.producer))
    throw nb::python_error();
  result.stream = {device, stream.is_none()
                               ? result.producer
                               : asStream(callHelper("tileferry._dlpack",
                                                     "stream_handle", stream))};
  result.mustKeepOwners = result.stream.handle != result.producer;
  if (result.mustKeepOwners)
    result.owners = nb::make_tuple(dst, src);
  return result;
}

Exported exportInPython(nb::handle dst, nb::handle src, nb::handle stream) {
  nb::object fields =
      callHelper("tileferry._dlpack", "export", dst, src, stream);
  Exported result{readCapsule(fields.attr("dst"), "dst", /*isWritten=*/true),
                  readCapsule(fields.attr("src"), "src", /*isWritten=*/false)};
  result.producer = asStream(fields.attr("stream"));
  result.stream = {result.destination.device, result.producer};
  result.owners = nb::make_tuple(fields, dst, src);
  result.mustKeepOwners = fields.attr("is_foreign_stream").is(Py_True);
  return result;
}

Exported exportChecked(const dlpack::ExchangeApi *api, nb::handle dst,
                       nb::handle src, nb::handle stream) {
  std::optional<torch::Storage> written, read;
  if (torch::isTensor(dst))
    written = torch::storageOf(dst, "dst");
  if (torch::isTensor(src))
    read = torch::storageOf(src, "src");
  Exported result = api ? exportInC(*api, dst, src, stream)
                        : exportInPython(dst, src, stream);
  if (written)
    torch::verifyWithin(*written, result.destination, "dst");
  if (read)
    torch::verifyWithin(*read, result.source, "src");
  verifyResolved(dst, written.has_value(), result.destination.type, "dst");
  verifyResolved(src, read.has_value(), result.source.type, "src");
  return result;
}

void warnOfLostParts(ScalarType to, ScalarType from) {
  if (from.code == ScalarType::Complex && to.code != ScalarType::Complex &&
      to.code != ScalarType::Bool &&
      PyErr_WarnEx(PyExc_UserWarning,
                   "Casting complex values to real discards the imaginary part",
                   /*stack_level=*/1))
    throw nb::python_error();
}

/// Queues the copy, of which autograd learns nothing.
void launch(const dlpack::ExchangeApi *api, nb::handle dst, nb::handle src,
            nb::handle stream) {
  Exported exported = exportChecked(api, dst, src, stream);
  warnOfLostParts(exported.destination.type, exported.source.type);
  runtime::Stream queue = exported.stream;
  runtime::Event finished;
  {
    nb::gil_scoped_release released;
    raiseIfFailed(toError(queue.waitFor(exported.producer)));
    raiseIfFailed(copyTensor(std::move(exported.destination),
                             std::move(exported.source), queue.handle,
                             cache()));
    if (exported.mustKeepOwners)
      raiseIfFailed(toError(queue.record(finished)));
  }
  if (exported.mustKeepOwners)
    callHelper("tileferry._lifetime", "keep", exported.owners,
               nb::cast(std::move(finished)), queue.device,
               std::bit_cast<uintptr_t>(queue.handle));
}

nb::handle copy(nb::handle dst, nb::handle src, nb::handle stream) {
  const dlpack::ExchangeApi *api = commonApiOf(dst, src);
  if (!torch::isTensor(dst) && !torch::isTensor(src)) {
    launch(api, dst, src, stream);
  } else if (api && torch::isPlainCopy(dst, src)) {
    launch(api, dst, src, stream);
    torch::incrementVersion(dst);
  } else {
    callHelper("tileferry._torch", "copy", dst, src, stream);
  }
  return dst;
}

} // namespace

void tf::python::bindCopy(nb::module_ &module) {
  module.def("copy", &copy, "dst"_a.none(), "src"_a.none(), nb::kw_only(),
             "stream"_a.none() = nb::none(),
             "Copies one CUDA tensor into another, and returns dst.\n\n"
             "src is broadcast to dst's shape and converted to its type. The "
             "copy is queued\non `stream`, by default the current stream of "
             "dst's library.");
  module.def(
      "launch",
      [](nb::handle dst, nb::handle src, nb::handle stream) {
        launch(commonApiOf(dst, src), dst, src, stream);
      },
      "dst"_a.none(), "src"_a.none(), "stream"_a.none());
  nb::class_<runtime::Event>(module, "Event")
      .def("is_done", &runtime::Event::isDone);
  module.def("cache_statistics", [] {
    auto [hits, misses, kernels, capacity] = cache().statistics();
    return std::tuple(hits, misses, kernels, capacity);
  });
  module.def(
      "set_cache_capacity",
      [](int64_t capacity) { cache().setCapacity(capacity); },
      nb::call_guard<nb::gil_scoped_release>());
}
