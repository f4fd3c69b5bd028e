//===- Main.cpp - Lowered IR to PTX ---------------------------------------===//

#include "tf/Pipelines/Registration.h"
#include "tf/Support/FileGuard.h"
#include "tf/Support/OutputFile.h"
#include "tf/Support/Version.h"
#include "tf/Translate/InputModule.h"
#include "tf/Translate/PTX.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
namespace cl = llvm::cl;

namespace {

cl::OptionCategory category("tf-translate options");
cl::opt<std::string> inputPath(cl::Positional, cl::desc("[FILE]"),
                               cl::init("-"), cl::cat(category));
cl::opt<bool> toPTX("mlir-to-ptx", cl::Required, cl::cat(category),
                    cl::desc("Translate lowered IR to PTX"));
cl::opt<std::string> outputPath("o", cl::value_desc("FILE"), cl::init("-"),
                                cl::desc("Where to write"), cl::cat(category));
cl::opt<std::string>
    moduleName("module", cl::value_desc("NAME"), cl::cat(category),
               cl::desc("The gpu.module to translate; by default, each one"));
cl::opt<std::string>
    libdevice("libdevice", cl::value_desc("FILE"), cl::cat(category),
              cl::desc("libdevice.10.bc, if not in the CUDA Toolkit"));
cl::opt<bool> lineInfo("line-info", cl::init(true), cl::cat(category),
                       cl::desc("Emit .loc directives (the default)"));

LogicalResult translate(ModuleOp module) {
  std::string ptx;
  WalkResult walk = module.walk([&](gpu::GPUModuleOp kernels) -> WalkResult {
    if (!moduleName.empty() && kernels.getName() != moduleName)
      return success();
    FailureOr<std::string> text =
        tf::translateToPTX(kernels, {libdevice, lineInfo});
    ptx += text.value_or("");
    return LogicalResult(text);
  });
  if (walk.wasInterrupted())
    return failure();
  if (ptx.empty())
    return emitError(module.getLoc(), "there is no gpu.module")
           << (moduleName.empty() ? "" : " named ") << moduleName.getValue();
  if (llvm::Error error =
          tf::writeOutputFile(outputPath, [&](raw_ostream &os) { os << ptx; }))
    return emitError(UnknownLoc::get(module.getContext()),
                     llvm::toString(std::move(error)));
  return success();
}

} // namespace

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  tf::registerVersionFlag("tf-translate");
  cl::HideUnrelatedOptions(category);
  if (!cl::ParseCommandLineOptions(argc, argv, "Translates lowered IR to PTX\n",
                                   &llvm::errs())) {
    llvm::errs() << "tf-translate: error: bad command line; see --help\n";
    return 1;
  }

  tf::FileGuard guard({argv, argv + argc});
  tf::recordInput(libdevice);

  DialectRegistry registry;
  tf::registerTileFerry(registry);
  tf::registerPTXTranslation(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> module = tf::readModule(inputPath, sources, context);
  return !module || failed(translate(*module));
}
