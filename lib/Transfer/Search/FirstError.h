//===- FirstError.h - Why a search found nothing --------------------------===//

#ifndef TF_LIB_TRANSFER_SEARCH_FIRSTERROR_H
#define TF_LIB_TRANSFER_SEARCH_FIRSTERROR_H

#include "llvm/Support/Error.h"

namespace tf {

/// For a search that fails only if every candidate does: the first one's cause.
class FirstError {
public:
  /// The candidate, or nothing if it failed.
  template <typename T>
  std::optional<T> check(llvm::Expected<T> candidate) {
    if (candidate)
      return std::move(*candidate);
    std::string cause = llvm::toString(candidate.takeError());
    if (message.empty())
      message = std::move(cause);
    return std::nullopt;
  }
  llvm::Error get() const { return llvm::createStringError(message); }

private:
  std::string message;
};

} // namespace tf

#endif // TF_LIB_TRANSFER_SEARCH_FIRSTERROR_H
