//===- Main.cpp - mlir-opt with TileFerry ---------------------------------===//

#include "tf/Pipelines/Registration.h"
#include "tf/Transforms/Passes.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  tf::registerTileFerry(registry);
  if (succeeded(mlir::MlirOptMain(
          argc, argv, "TileFerry's analysis and compiler passes\n", registry)))
    return int(tf::ExitCode::Success);
  tf::ExitCode gate = tf::gravestGateOutcome();
  return int(gate == tf::ExitCode::Success ? tf::ExitCode::BadInput : gate);
}
