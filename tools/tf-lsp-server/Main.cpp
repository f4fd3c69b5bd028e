//===- Main.cpp - MLIR's language server with TileFerry -------------------===//

#include "tf/Pipelines/Registration.h"
#include "tf/Support/Version.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

int main(int argc, char **argv) {
  tf::registerVersionFlag("tf-lsp-server");
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  tf::registerTileFerry(registry);
  return failed(mlir::MlirLspServerMain(argc, argv, registry));
}
