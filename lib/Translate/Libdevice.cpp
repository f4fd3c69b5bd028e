//===- Libdevice.cpp - Linking NVIDIA's math library ----------------------===//

#include "Backend.h"

#include "tf/Support/Error.h"
#include "tf/Support/FileGuard.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace {

bool isFromLibdevice(const Function &function) {
  return function.getName().starts_with("__nv_");
}

std::string findLibdevice() {
  SmallVector<std::string> toolkits;
  for (StringRef variable : {"CUDA_HOME", "CUDA_PATH"})
    if (std::optional<std::string> folder = sys::Process::GetEnv(variable))
      toolkits.push_back(*folder);
  if (ErrorOr<std::string> ptxas = sys::findProgramByName("ptxas"))
    toolkits.push_back((sys::path::parent_path(*ptxas) + "/..").str());
  toolkits.append({"/usr/local/cuda", "/usr/lib/cuda"});
  for (const std::string &toolkit : toolkits)
    if (std::string path = toolkit + "/nvvm/libdevice/libdevice.10.bc";
        sys::fs::exists(path))
      return path;
  return "";
}

Expected<std::unique_ptr<Module>> readBitcode(StringRef path,
                                              LLVMContext &context) {
  tf::recordInput(path);
  auto buffer = MemoryBuffer::getFile(path);
  if (!buffer)
    return errorCodeToError(buffer.getError());
  return getOwningLazyBitcodeModule(std::move(*buffer), context);
}

} // namespace

Error tf::linkLibdevice(Module &module, StringRef path) {
  auto findMissing = [&] {
    return find_if(module, [](const Function &function) {
      return function.isDeclaration() && isFromLibdevice(function) &&
             !function.use_empty();
    });
  };
  if (findMissing() == module.end())
    return Error::success();
  std::string file = path.empty() ? findLibdevice() : path.str();
  if (file.empty())
    return makeError("a math op needs {0} from libdevice, which was not found; "
                     "install the CUDA Toolkit, set CUDA_HOME or pass "
                     "--libdevice",
                     findMissing()->getName());

  auto library = readBitcode(file, module.getContext());
  if (!library)
    return makeError("cannot read libdevice from '{0}': {1}", file,
                     toString(library.takeError()));
  (*library)->setTargetTriple(module.getTargetTriple());
  (*library)->setDataLayout(module.getDataLayout());
  if (Linker::linkModules(module, std::move(*library), Linker::LinkOnlyNeeded))
    return makeError("cannot link libdevice from '{0}'", file);
  if (findMissing() != module.end())
    return makeError("'{0}' has no {1}", file, findMissing()->getName());
  for (Function &function : module)
    if (isFromLibdevice(function) && !function.isDeclaration())
      function.setLinkage(GlobalValue::InternalLinkage);
  return Error::success();
}
