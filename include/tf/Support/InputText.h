//===- InputText.h - Reading a user's file, within limits -----------------===//

#ifndef TF_SUPPORT_INPUTTEXT_H
#define TF_SUPPORT_INPUTTEXT_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tf {

/// The bytes at `path`, or on standard input for "-". It stops at the limit,
/// since a pipe may have no end. Errors do not name the path.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readInputFile(llvm::StringRef path, size_t limitMiB);

/// The text at `path` in UTF-8, less a byte order mark. UTF-16 with such a mark
/// is converted, and a no-break space outside double quotes becomes a space.
/// The limit and the errors are those of readInputFile.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readInputText(llvm::StringRef path, size_t limitMiB);

/// Whether brackets nest deeper than `levels`, outside strings and `//`
/// comments. The parsers of MLIR and of JSON recurse without a limit.
bool nestsDeeperThan(llvm::StringRef text, int levels);

/// The IR at `path`: bytecode as it is, and text as readInputText gives it.
/// Fails on nesting that would overflow the stack of MLIR's parser.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readIRText(llvm::StringRef path);

} // namespace tf

#endif // TF_SUPPORT_INPUTTEXT_H
