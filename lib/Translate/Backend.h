//===- Backend.h - From LLVM IR to PTX ------------------------------------===//

#ifndef TF_LIB_TRANSLATE_BACKEND_H
#define TF_LIB_TRANSLATE_BACKEND_H

#include "tf/Target/Target.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace tf {

/// Links the libdevice functions that `module` calls, if there are any. An
/// empty `path` stands for the CUDA Toolkit's copy.
llvm::Error linkLibdevice(llvm::Module &module, llvm::StringRef path);

/// LLVM copies the names of files and functions into comments, where a newline
/// would end the comment, and escapes a quote in a way that ptxas does not
/// read. This writes each such byte of a name as an octal escape.
void escapeSourceNames(llvm::Module &module);
/// LLVM doubles the backslashes of those escapes in `.file`; this undoes that.
std::string restoreFileEscapes(llvm::StringRef ptx);

/// `ptxVersion` is times ten. Fails if LLVM does not know that version.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const Target &target, int ptxVersion);

/// Optimizes the module and prints its PTX. If LLVM gives up, that is an error
/// and not the end of the process. Calls from several threads take turns.
llvm::Expected<std::string>
compileToPTX(std::unique_ptr<llvm::LLVMContext> context,
             std::unique_ptr<llvm::Module> module, llvm::TargetMachine &machine,
             llvm::StringRef libdevice);

} // namespace tf

#endif // TF_LIB_TRANSLATE_BACKEND_H
