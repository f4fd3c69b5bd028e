//===- OutputFile.h - Writing a file whole or not at all ------------------===//

#ifndef TF_SUPPORT_OUTPUTFILE_H
#define TF_SUPPORT_OUTPUTFILE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace tf {

/// Replaces the file at `path` atomically with what `write` prints. "-" is
/// standard output; it, a pipe or a device is written in place. The stream has
/// colours enabled if it is a terminal, unless NO_COLOR is set. Fails if the
/// file is an input of the run (see FileGuard.h).
llvm::Error
writeOutputFile(llvm::StringRef path,
                llvm::function_ref<void(llvm::raw_ostream &)> write);

} // namespace tf

#endif // TF_SUPPORT_OUTPUTFILE_H
