//===- Copy.cpp - tileferry.copy ------------------------------------------===//
//
// For tensors whose type has DLPack's exchange API, as PyTorch's has in 2.11,
// a cached call runs no Python code. Others go through tileferry._dlpack.
//
//===----------------------------------------------------------------------===//

#include "Binding.h"
#include "DLPack.h"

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

DeviceTensor view(const dlpack::ExchangeApi &api, nb::handle object,
                  const char *name) {
  dlpack::Tensor tensor{};
  if (api.view(object.ptr(), &tensor))
    throw nb::python_error();
  return readTensor(tensor, name);
}

/// PyTorch conjugates and negates lazily, which DLPack cannot say.
void verifyResolved(nb::handle object, ScalarType type, const char *name) {
  static PyObject *isNegated = PyUnicode_InternFromString("is_neg");
  static PyObject *isConjugated = PyUnicode_InternFromString("is_conj");
  auto says = [&](nb::handle question) {
    nb::object method = nb::getattr(object, question, nb::none());
    return !method.is_none() && method().is(Py_True);
  };
  bool isComplex = type.code == ScalarType::Complex;
  if (((isComplex || type.code == ScalarType::Float) && says(isNegated)) ||
      (isComplex && says(isConjugated)))
    raiseIfFailed(makeError("{0} is a conjugated or negated view; call "
                            "resolve_conj() and resolve_neg() on it",
                            name));
}

nb::object callHelper(const char *name, auto... arguments) {
  return nb::module_::import_("tileferry._dlpack").attr(name)(arguments...);
}

void *asStream(nb::handle number) {
  return std::bit_cast<void *>(nb::cast<uintptr_t>(number));
}

nb::handle copy(nb::handle dst, nb::handle src, nb::handle stream) {
  DeviceTensor destination, source;
  void *queue = nullptr;
  // It owns the capsules.
  nb::object exported;
  const dlpack::ExchangeApi *api = exchangeApiOf(dst);
  if (api && api == exchangeApiOf(src)) {
    destination = view(*api, dst, "dst");
    source = view(*api, src, "src");
    if (!stream.is_none())
      queue = asStream(callHelper("stream_handle", stream));
    else if (api->currentStream(dlpack::kCuda, destination.device, &queue))
      throw nb::python_error();
  } else {
    exported = callHelper("export", dst, src, stream);
    destination = readCapsule(exported[0], "dst", /*isWritten=*/true);
    source = readCapsule(exported[1], "src", /*isWritten=*/false);
    queue = asStream(exported[2]);
  }
  verifyResolved(dst, destination.type, "dst");
  verifyResolved(src, source.type, "src");

  nb::gil_scoped_release released;
  raiseIfFailed(
      copyTensor(std::move(destination), std::move(source), queue, cache()));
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
  module.def("cache_statistics", [] {
    auto [hits, misses, kernels, capacity] = cache().statistics();
    return std::tuple(hits, misses, kernels, capacity);
  });
  module.def(
      "set_cache_capacity",
      [](int64_t capacity) { cache().setCapacity(capacity); },
      nb::call_guard<nb::gil_scoped_release>());
}
