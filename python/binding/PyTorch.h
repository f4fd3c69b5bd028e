//===- PyTorch.h - What DLPack does not say of PyTorch's tensors ----------===//
//
// These run in every cached copy, so they call only PyTorch's own C functions,
// and never import it.
//
//===----------------------------------------------------------------------===//

#ifndef TF_PYTHON_PYTORCH_H
#define TF_PYTHON_PYTORCH_H

#include "tf/TensorCopy/TensorCopy.h"

#include <nanobind/nanobind.h>

namespace tf::python::torch {

bool isTensor(nanobind::handle object);

/// Whether `dst.copy_(src)` would only move the elements and raise the version
/// of `dst`: no gradient, tangent, subclass or inference tensor has a say.
bool isPlainCopy(nanobind::handle dst, nanobind::handle src);

bool isNegated(nanobind::handle tensor);

/// Tells autograd that values which it has saved of `tensor` are gone.
void incrementVersion(nanobind::handle tensor);

/// The bytes that a tensor's storage holds now.
struct Storage {
  int64_t address = 0, bytes = 0;
};

/// Raises if the tensor has none to point to, as a sparse or a fake one.
Storage storageOf(nanobind::handle tensor, const char *name);

/// Raises if the elements lie outside `storage`, which was freed or cut down.
void verifyWithin(Storage storage, const DeviceTensor &tensor,
                  const char *name);

} // namespace tf::python::torch

#endif // TF_PYTHON_PYTORCH_H
