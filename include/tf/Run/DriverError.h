//===- DriverError.h - The runtime's failures, as LLVM's errors -----------===//

#ifndef TF_RUN_DRIVERERROR_H
#define TF_RUN_DRIVERERROR_H

#include "tf/Runtime/Signature.h"

#include "llvm/Support/Error.h"

namespace tf {

inline llvm::Error toError(const runtime::Status &status) {
  return status.failed() ? llvm::createStringError(status.error)
                         : llvm::Error::success();
}

} // namespace tf

#endif // TF_RUN_DRIVERERROR_H
