//===- Plugin.cpp - The dialect and the passes for stock mlir-opt ---------===//

#include "tf/Pipelines/Registration.h"
#include "tf/Support/FileGuard.h"
#include "tf/Support/Version.h"

#include "mlir/IR/BuiltinDialect.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

namespace cl = llvm::cl;

/// Keeps reports off the host's input and output. A plugin is told neither, so
/// it looks at the host's options, which are parsed once there is a context.
static void guardHostFiles(mlir::MLIRContext *, mlir::BuiltinDialect *) {
  static tf::FileGuard guard;
  using PathOption = cl::opt<std::string>;
  cl::SubCommand &host = cl::SubCommand::getTopLevel();
  for (cl::Option *option : host.PositionalOpts)
    if (auto *input = dynamic_cast<PathOption *>(option))
      tf::recordInput(*input);
  // Whether the host may write over its own input is the host's affair.
  if (auto *output = dynamic_cast<PathOption *>(host.OptionsMap.lookup("o")))
    llvm::consumeError(tf::reserveOutput(*output));
}

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TileFerry", tf::version(),
          [](mlir::DialectRegistry *registry) {
            tf::registerTileFerry(*registry);
            registry->addExtension(guardHostFiles);
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TileFerry", tf::version(), [] {
            mlir::DialectRegistry unused;
            tf::registerTileFerry(unused);
          }};
}
