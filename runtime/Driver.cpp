//===- Driver.cpp - The CUDA driver, opened at run time -------------------===//

#include "Driver.h"

#include <dlfcn.h>

using namespace tf::runtime;

namespace {

constexpr const char *kLibraryName = "libcuda.so.1";

void *library() {
  static void *handle = dlopen(kLibraryName, RTLD_NOW | RTLD_LOCAL);
  return handle;
}

} // namespace

void *driver::findEntry(const char *name) {
  return library() ? dlsym(library(), name) : nullptr;
}

Status driver::check(const char *name, int result) {
  if (!result)
    return {};
  const char *text = nullptr;
  if (void *describe = findEntry("cuGetErrorString"))
    reinterpret_cast<int (*)(int, const char **)>(describe)(result, &text);
  return {std::string(text ? text : "unknown error") + " (" + name +
          " returned " + std::to_string(result) + ")"};
}

Status driver::open() {
  if (!library())
    return {std::string("no NVIDIA driver was found: cannot load ") +
            kLibraryName};
  if (Status status = kInit(0); status.failed())
    return {"the NVIDIA driver has no usable GPU: " + status.error};
  return {};
}
