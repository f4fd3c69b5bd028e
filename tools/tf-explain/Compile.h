//===- Compile.h - From IR to PTX, through the tools beside this one ------===//
//
// tf-explain links no MLIR, so that it starts at once.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TOOLS_EXPLAIN_COMPILE_H
#define TF_TOOLS_EXPLAIN_COMPILE_H

#include "llvm/Support/Error.h"

namespace tf {

/// `argv0` locates tf-opt and tf-translate, whose errors go to standard error.
llvm::Expected<std::string> compileToPtx(llvm::StringRef ir, const char *argv0);

} // namespace tf

#endif // TF_TOOLS_EXPLAIN_COMPILE_H
