//===- Binding.h - The parts of the module tileferry._core ----------------===//

#ifndef TF_PYTHON_BINDING_H
#define TF_PYTHON_BINDING_H

#include "llvm/Support/Error.h"

#include <nanobind/nanobind.h>

#include <stdexcept>

namespace tf::python {

/// Python sees it as tileferry.Error.
struct Failure : std::runtime_error {
  using runtime_error::runtime_error;
};

inline void raiseIfFailed(llvm::Error error) {
  if (error)
    throw Failure(llvm::toString(std::move(error)));
}

template <typename T>
T valueOrRaise(llvm::Expected<T> expected) {
  raiseIfFailed(expected.takeError());
  return std::forward<T>(*expected);
}

void bindCopy(nanobind::module_ &module);
void bindExplain(nanobind::module_ &module);

} // namespace tf::python

#endif // TF_PYTHON_BINDING_H
