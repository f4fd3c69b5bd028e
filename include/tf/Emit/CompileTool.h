//===- CompileTool.h - The program tileferry-compile ----------------------===//
//
// tf-explain links no MLIR, so that it starts at once. For --emit it hands its
// flags to tileferry-compile, which is a program in an installed tree and a
// script in the Python wheel. Both only call this function.
//
//===----------------------------------------------------------------------===//

#ifndef TF_EMIT_COMPILETOOL_H
#define TF_EMIT_COMPILETOOL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tf {

/// Takes tf-explain's flags for one copy, each as --NAME=VALUE, and writes the
/// kernel or an error. Returns the exit status.
int runCompileTool(llvm::ArrayRef<llvm::StringRef> arguments);

} // namespace tf

#endif // TF_EMIT_COMPILETOOL_H
