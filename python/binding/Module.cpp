//===- Module.cpp - The module tileferry._core ----------------------------===//

#include "Binding.h"

#include "tf/Support/Version.h"

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind's signature.
NB_MODULE(_core, module) {
  module.attr("__version__") = tf::version();
  nanobind::exception<tf::python::Failure> error(module, "Error",
                                                 PyExc_RuntimeError);
  error.attr("__module__") = "tileferry";
  error.attr("__doc__") = "Bad input, or a failure of the CUDA driver.";
  tf::python::bindCopy(module);
  tf::python::bindExplain(module);
}
