//===- Plugin.cpp - The dialect and the passes for stock mlir-opt ---------===//

#include "tf/Pipelines/Registration.h"
#include "tf/Support/Version.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TileFerry", tf::version(),
          [](mlir::DialectRegistry *registry) {
            tf::registerTileFerry(*registry);
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TileFerry", tf::version(), [] {
            mlir::DialectRegistry unused;
            tf::registerTileFerry(unused);
          }};
}
