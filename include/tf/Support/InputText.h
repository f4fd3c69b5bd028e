//===- InputText.h - The text of a file of IR, made safe to parse ---------===//

#ifndef TF_SUPPORT_INPUTTEXT_H
#define TF_SUPPORT_INPUTTEXT_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tf {

/// The IR at `path`, or on standard input for "-", less a byte order mark.
/// Fails on nesting that would overflow the stack of MLIR's parser.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readIRText(llvm::StringRef path);

} // namespace tf

#endif // TF_SUPPORT_INPUTTEXT_H
