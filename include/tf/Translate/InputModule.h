//===- InputModule.h - A file of IR, read for a tool ----------------------===//

#ifndef TF_TRANSLATE_INPUTMODULE_H
#define TF_TRANSLATE_INPUTMODULE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace tf {

/// Parses and verifies the file at `path`, or standard input for "-", and adds
/// it to `sources`. Null after an error, which has been emitted.
mlir::OwningOpRef<mlir::ModuleOp> readModule(llvm::StringRef path,
                                             llvm::SourceMgr &sources,
                                             mlir::MLIRContext &context);

} // namespace tf

#endif // TF_TRANSLATE_INPUTMODULE_H
