//===- Explain.cpp - Finds the kernel that the user means -----------------===//

#include "ExplainKernel.h"
#include "TritonCache.h"

#include "tf/Support/Error.h"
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
  auto text = readInputFile(path, kMaxTextBytes >> 20);
  if (!text)
    return makeError("cannot read {0}: {1}", path,
                     llvm::toString(text.takeError()));
  Expected<Module> module =
      readModule((*text)->getBuffer(), (*text)->getBufferIdentifier());
  if (!module)
    return module.takeError();
  return File{std::move(*text), std::move(*module)};
}

Expected<Explanation> explainFile(StringRef path, ExplainOptions options) {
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
    if (options.grid)
      options.grid->x *= variant->blocksPerProgram;
    if (!options.block && !kernel->requiredBlock)
      options.block = kernel->largestBlock;
  }
  Expected<Explanation> explanation = explainKernel(
      file->module, *kernel, File::signatureOf(*kernel, variant), options);
  if (explanation && variant)
    explanation->result.notes.push_back("Triton's " + variant->describe());
  return explanation;
}

std::string listVariants(llvm::ArrayRef<TritonVariant> variants) {
  std::string list;
  for (const TritonVariant &variant : variants) {
    list += "\n  " + variant.describe() + "\n   ";
    for (const SourceParameter &parameter : variant.parameters)
      list += " " + parameter.name +
              (parameter.divisor > 1 ? "%" + std::to_string(parameter.divisor)
                                     : "");
  }
  return list;
}

/// Whether Triton would pick the variant for these arguments. Fails if the
/// variant refuses them.
Expected<bool> isPicked(const TritonVariant &variant,
                        llvm::MutableArrayRef<ArgumentText> arguments) {
  Expected<MatchedArguments> matched =
      matchBySignature(variant.parameters, arguments);
  if (!matched)
    return matched.takeError();
  return isFullySpecialized(variant, *matched);
}

Expected<std::string> chooseByArguments(StringRef folder,
                                        llvm::ArrayRef<TritonVariant> variants,
                                        StringRef text) {
  Expected<std::vector<ArgumentText>> arguments = parseArguments(text);
  if (!arguments)
    return arguments.takeError();
  std::vector<TritonVariant> taking, picked;
  std::string refusals;
  for (const TritonVariant &variant : variants) {
    Expected<bool> picks = isPicked(variant, *arguments);
    if (!picks) {
      refusals +=
          listVariants(variant) + "\n    " + llvm::toString(picks.takeError());
      continue;
    }
    taking.push_back(variant);
    if (*picks)
      picked.push_back(variant);
  }
  const std::vector<TritonVariant> &best = picked.empty() ? taking : picked;
  if (best.size() == 1)
    return best[0].ptxPath;
  if (best.empty())
    return makeError("no variant in {0} takes these arguments:{1}", folder,
                     refusals);
  return makeError("several variants in {0} take these arguments; pick one "
                   "with --kernel or --variant:{1}",
                   folder, listVariants(best));
}

Expected<std::string> chooseVariant(StringRef folder,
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
  if (named.size() == 1)
    return named[0].ptxPath;

  return chooseByArguments(folder, named, options.arguments);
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
  Expected<std::string> chosen = chooseVariant(path, options);
  if (!chosen)
    return chosen.takeError();
  return explainFile(*chosen, options);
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
