//===- Version.h - The project's version ----------------------------------===//

#ifndef TF_SUPPORT_VERSION_H
#define TF_SUPPORT_VERSION_H

#include "llvm/ADT/StringRef.h"

namespace tf {

/// Such as "0.1.0".
const char *version();

/// Makes --version print the name of the tool, our version and LLVM's.
void registerVersionFlag(llvm::StringLiteral tool);

} // namespace tf

#endif // TF_SUPPORT_VERSION_H
