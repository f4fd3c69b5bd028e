//===- Explain.cpp - Finds the kernel that the user means -----------------===//

#include "ExplainKernel.h"
#include "Launch/TritonCache.h"

#include "tf/Support/Error.h"
#include "tf/Support/FileGuard.h"
#include "tf/Support/InputText.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace tf;
using namespace tf::ptx;
using llvm::Expected;
using llvm::StringRef;

namespace {

/// A module, and the text that it points into.
struct File {
  std::unique_ptr<llvm::MemoryBuffer> text;
  Module module;

  /// Triton's names, unless they belong to another kernel than this one.
  static Signature signatureOf(const Function &kernel,
                               const std::optional<TritonVariant> &variant) {
    bool fits =
        variant && variant->parameters.size() <= kernel.parameters.size();
    return fits ? Signature(variant->parameters) : Signature();
  }
};

Expected<File> readFile(StringRef path) {
  auto text = readInputText(path, kMaxTextBytes >> 20);
  if (!text)
    return makeError("cannot read {0}: {1}", path,
                     llvm::toString(text.takeError()));
  Expected<Module> module =
      readModule((*text)->getBuffer(), (*text)->getBufferIdentifier());
  if (!module)
    return module.takeError();
  for (const auto &[number, source] : module->files)
    recordInput(source);
  return File{std::move(*text), std::move(*module)};
}

Expected<Explanation> explainFile(StringRef path, ExplainOptions options,
                                  llvm::ArrayRef<std::string> doubts = {}) {
  Expected<File> file = readFile(path);
  if (!file)
    return file.takeError();
  Expected<const Function &> kernel = file->module.findKernel(options.kernel);
  if (!kernel)
    return kernel.takeError();
  std::optional<TritonVariant> variant = readTritonVariant(path);
  if (variant) {
    options.dynamicSharedBytes =
        options.dynamicSharedBytes.value_or(variant->sharedBytes);
    if (options.grid && !kernel->gridCountsClusters)
      options.grid->x *= variant->blocksPerProgram;
    if (!options.block && !kernel->requiredBlock)
      options.block = kernel->largestBlock;
  }
  Expected<Explanation> explanation =
      explainKernel(file->module, *kernel, File::signatureOf(*kernel, variant),
                    options, doubts);
  if (explanation && variant)
    explanation->result.notes.push_back("Triton's " + variant->describe());
  return explanation;
}

Expected<TritonChoice> chooseVariant(StringRef folder,
                                     const ExplainOptions &options) {
  Expected<std::vector<TritonVariant>> all = findTritonVariants(folder);
  if (!all)
    return all.takeError();
  StringRef name = StringRef(options.kernel).trim(),
            prefix = StringRef(options.variant).trim();
  std::vector<TritonVariant> named;
  llvm::copy_if(
      *all, std::back_inserter(named), [&](const TritonVariant &variant) {
        return (name.empty() || variant.name == name) &&
               (StringRef(variant.folder).starts_with_insensitive(prefix) ||
                StringRef(variant.hash).starts_with_insensitive(prefix));
      });
  if (named.empty())
    return makeError(
        "no variant in {0} has that --kernel and --variant; there are:{1}",
        folder, listVariants(*all));
  Expected<TritonChoice> choice =
      chooseTritonVariant(folder, named, *all, options.arguments);
  // The only candidate gives a better error, with its list of parameters.
  if (!choice && named.size() == 1) {
    llvm::consumeError(choice.takeError());
    return TritonChoice{named[0].ptxPath, options.arguments};
  }
  if (choice && !prefix.empty())
    choice->doubt.clear();
  return choice;
}

} // namespace

Expected<Explanation> ptx::explainText(StringRef ptx, StringRef name,
                                       const ExplainOptions &options) {
  Expected<Module> module = readModule(ptx, name);
  if (!module)
    return module.takeError();
  Expected<const Function &> kernel = module->findKernel(options.kernel);
  if (!kernel)
    return kernel.takeError();
  return explainKernel(*module, *kernel, {}, options);
}

Expected<Explanation> ptx::explainPath(StringRef path,
                                       const ExplainOptions &options) {
  if (!llvm::sys::fs::is_directory(path)) {
    if (!options.variant.empty())
      return makeError(
          "--variant picks from a Triton cache, but {0} is no folder", path);
    return explainFile(path, options);
  }
  Expected<TritonChoice> choice = chooseVariant(path, options);
  if (!choice)
    return choice.takeError();
  ExplainOptions chosen = options;
  chosen.arguments = choice->arguments;
  return explainFile(choice->ptxPath, chosen,
                     llvm::ArrayRef(&choice->doubt, !choice->doubt.empty()));
}

Expected<std::string> ptx::listKernels(StringRef path) {
  if (llvm::sys::fs::is_directory(path)) {
    Expected<std::vector<TritonVariant>> variants = findTritonVariants(path);
    if (!variants)
      return variants.takeError();
    return "variants (n%16 means that n must be a multiple of 16):" +
           listVariants(*variants) + "\n";
  }
  Expected<File> file = readFile(path);
  if (!file)
    return file.takeError();
  std::optional<TritonVariant> variant = readTritonVariant(path);
  std::string list;
  for (const Function &kernel : file->module.functions)
    if (kernel.isKernel)
      list += kernel.name.str() + ":" +
              listParameters(kernel, File::signatureOf(kernel, variant)) + "\n";
  return list;
}
