//===- CompileTool.cpp - The program tileferry-compile --------------------===//

#include "tf/Emit/CompileTool.h"

#include "tf/Emit/CopyEmitter.h"
#include "tf/Explain/Explain.h"
#include "tf/Support/Error.h"
#include "tf/Support/OutputFile.h"
#include "tf/Support/Version.h"

#include "llvm/Config/llvm-config.h"

using namespace llvm;
using namespace tf;

static Expected<std::string> emit(const CopyText &text, StringRef form,
                                  StringRef targetName) {
  bool toPtx = form.equals_insensitive("ptx");
  if (!toPtx && !form.equals_insensitive("mlir"))
    return makeError("--emit takes mlir or ptx, not '{0}'", form);
  Expected<const Target &> target = lookupTarget(targetName);
  if (!target)
    return target.takeError();
  Expected<Copy> copy = readCopy(text, {.wholeKernel = true});
  if (!copy)
    return copy.takeError();
  // The analysis rejects an instruction or a width that the copy cannot have.
  if (!copy->isPlanned)
    if (Error error = explainCopies(*copy, *target).takeError())
      return error;
  CopyEmitter emitter(*target);
  if (!toPtx)
    return emitter.print(*copy);
  Expected<CompiledKernel> compiled = emitter.compile(*copy);
  if (!compiled)
    return compiled.takeError();
  return std::move(compiled->ptx);
}

static Error run(ArrayRef<StringRef> arguments) {
  if (is_contained(arguments, "--version"))
    return writeOutputFile("-", [](raw_ostream &os) {
      os << "tileferry-compile " << version()
         << " (TileFerry, LLVM " LLVM_VERSION_STRING ")\n";
    });
  CopyText text;
  std::string form, target = defaultTarget().name, outputFile = "-";
  StringMap<std::string *> others{
      {"emit", &form}, {"target", &target}, {"report-file", &outputFile}};
  for (StringRef argument : arguments) {
    auto [name, value] = argument.ltrim('-').split('=');
    std::string *field = others.contains(name) ? others[name] : text.find(name);
    if (!field)
      return makeError("tileferry-compile takes no '{0}'; it serves tf-explain "
                       "--emit, so run that",
                       argument);
    *field = value;
  }
  Expected<std::string> kernel = emit(text, form, target);
  if (!kernel)
    return kernel.takeError();
  return writeOutputFile(outputFile, [&](raw_ostream &os) { os << *kernel; });
}

int tf::runCompileTool(ArrayRef<StringRef> arguments) {
  Error error = run(arguments);
  if (!error)
    return EXIT_SUCCESS;
  logAllUnhandledErrors(std::move(error), errs(), "tf-explain: error: ");
  return EXIT_FAILURE;
}
