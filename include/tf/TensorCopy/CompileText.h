//===- CompileText.h - From the text of a kernel to its PTX ---------------===//

#ifndef TF_TENSORCOPY_COMPILETEXT_H
#define TF_TENSORCOPY_COMPILETEXT_H

#include "tf/Runtime/Signature.h"

#include "llvm/Support/Error.h"

namespace tf {

struct LaunchablePtx {
  std::string ptx;
  runtime::Signature signature;
};

/// `ir` is a module with one kernel, as emitKernel writes it.
llvm::Expected<LaunchablePtx> compileText(llvm::StringRef ir);

} // namespace tf

#endif // TF_TENSORCOPY_COMPILETEXT_H
