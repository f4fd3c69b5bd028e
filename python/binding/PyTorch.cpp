//===- PyTorch.cpp - What DLPack does not say of PyTorch's tensors --------===//

#include "PyTorch.h"

#include "Binding.h"

#include "tf/Support/Error.h"

namespace nb = nanobind;
using namespace tf;
using namespace tf::python;

namespace {

nb::handle intern(const char *name) { return PyUnicode_InternFromString(name); }

nb::handle keep(nb::object object) { return object.release(); }

/// Every copy calls these, so their names are looked up once. The references
/// are never dropped, since Python may be gone by then.
struct Library {
  nb::handle module;
  nb::handle tensor = keep(module.attr("Tensor"));
  nb::handle parameter = keep(module.attr("nn").attr("Parameter"));
  nb::handle forwardMode = keep(module.attr("autograd").attr("forward_ad"));
  nb::handle isGradEnabled = keep(module.attr("is_grad_enabled"));
  nb::handle isInferenceModeEnabled =
      keep(module.attr("is_inference_mode_enabled"));
  nb::handle incrementVersion =
      keep(nb::getattr(module.attr("_C"), "_increment_version", nb::none()));
  nb::handle isInference = keep(tensor.attr("is_inference"));
  nb::handle isNegated = keep(tensor.attr("is_neg"));
  nb::handle storageOf = keep(tensor.attr("untyped_storage"));
  nb::handle addressOf = keep(module.attr("UntypedStorage").attr("data_ptr"));
  nb::handle bytesOf = keep(module.attr("UntypedStorage").attr("nbytes"));

  bool isPlainType(nb::handle object) const {
    return object.type().is(tensor) || object.type().is(parameter);
  }
};

/// Set by the first isTensor that is true. The GIL guards it.
std::optional<Library> library;

const Library &loaded() {
  return *library; // NOLINT(bugprone-unchecked-optional-access)
}

} // namespace

bool torch::isTensor(nb::handle object) {
  if (library)
    return library->isPlainType(object) ||
           nb::isinstance(object, library->tensor);
  nb::handle module = PyDict_GetItemString(PyImport_GetModuleDict(), "torch");
  if (!module || !nb::hasattr(module, "Tensor") ||
      !nb::isinstance(object, module.attr("Tensor")))
    return false;
  library = Library{module};
  return true;
}

bool torch::isPlainCopy(nb::handle dst, nb::handle src) {
  static nb::handle requiresGrad = intern("requires_grad"),
                    dualLevel = intern("_current_level");
  const Library &pytorch = loaded();
  if (!pytorch.isPlainType(dst) || !pytorch.isPlainType(src) ||
      nb::cast<int>(pytorch.forwardMode.attr(dualLevel)) >= 0)
    return false;
  if ((dst.attr(requiresGrad).is(Py_True) ||
       src.attr(requiresGrad).is(Py_True)) &&
      pytorch.isGradEnabled().is(Py_True))
    return false;
  return !pytorch.isInference(dst).is(Py_True) ||
         pytorch.isInferenceModeEnabled().is(Py_True);
}

bool torch::isNegated(nb::handle tensor) {
  return loaded().isNegated(tensor).is(Py_True);
}

void torch::incrementVersion(nb::handle tensor) {
  loaded().incrementVersion(nb::make_tuple(tensor));
}

torch::Storage torch::storageOf(nb::handle tensor, const char *name) {
  const Library &pytorch = loaded();
  try {
    nb::object storage = pytorch.storageOf(tensor);
    // A fake tensor names a GPU, and its storage the device "meta".
    if (pytorch.isPlainType(tensor) ||
        storage.attr("device").equal(tensor.attr("device")))
      return {nb::cast<int64_t>(pytorch.addressOf(storage)),
              nb::cast<int64_t>(pytorch.bytesOf(storage))};
  } catch (nb::python_error &error) {
    if (!error.matches(PyExc_RuntimeError))
      throw;
  }
  throw Failure(std::string(name) + " has no storage of its own: it is sparse, "
                                    "fake, or a wrapper of other tensors");
}

void torch::verifyWithin(Storage storage, const DeviceTensor &tensor,
                         const char *name) {
  if (llvm::any_of(tensor.axes, [](auto axis) { return !axis.extent; }))
    return;
  if (!storage.address)
    raiseIfFailed(
        makeError("{0} has no storage: it was freed, or never made", name));
  if (int64_t needed = highestAddress(tensor) + 1 - storage.address;
      needed > storage.bytes)
    raiseIfFailed(makeError("{0} needs {1} B of storage, but has only {2} B",
                            name, needed, storage.bytes));
}
