//===- Error.h - Errors for bad input -------------------------------------===//

#ifndef TF_SUPPORT_ERROR_H
#define TF_SUPPORT_ERROR_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace tf {

/// An error whose message is `llvm::formatv(format, values...)`. Messages start
/// in lower case and give the cause with its values; the caller adds the place.
template <typename... Ts>
llvm::Error makeError(const char *format, Ts &&...values) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Ts>(values)...).str());
}

} // namespace tf

#endif // TF_SUPPORT_ERROR_H
