//===- Main.cpp - mlir-opt with TileFerry ---------------------------------===//

#include "tf/Pipelines/Registration.h"
#include "tf/Support/FileGuard.h"
#include "tf/Support/InputText.h"
#include "tf/Support/OutputFile.h"
#include "tf/Support/Version.h"
#include "tf/Transforms/Passes.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
namespace cl = llvm::cl;

static LogicalResult fail(const Twine &message) {
  llvm::errs() << "tf-opt: error: " << message << '\n';
  return failure();
}

/// Unlike mlir-opt, this reads UTF-16, limits nesting, replaces no input, and
/// leaves the output file as it was unless all goes well.
static LogicalResult run(StringRef inputPath, StringRef outputPath,
                         DialectRegistry &registry) {
  auto config = MlirOptMainConfig::createFromCLOptions();
  bool onlyLists = config.shouldShowDialects() || config.shouldListPasses();
  std::unique_ptr<llvm::MemoryBuffer> input =
      llvm::MemoryBuffer::getMemBuffer("");
  if (!onlyLists)
    if (llvm::Error error = tf::readIRText(inputPath).moveInto(input))
      return fail(llvm::toString(std::move(error)));
  tf::recordInput(config.getIrdlFile());
  for (const std::string &path :
       {outputPath.str(), config.getRemarksOutputFile(),
        config.getReproducerFilename().str()})
    if (llvm::Error error = tf::reserveOutput(path))
      return fail(llvm::toString(std::move(error)));

  if (outputPath == "-")
    return MlirOptMain(llvm::outs(), std::move(input), registry, config);
  std::string output;
  llvm::raw_string_ostream stream(output);
  if (failed(MlirOptMain(stream, std::move(input), registry, config)))
    return failure();
  if (llvm::Error error = tf::writeOutputFile(
          outputPath, [&](llvm::raw_ostream &os) { os << output; }))
    return fail(llvm::toString(std::move(error)));
  return success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  tf::FileGuard guard({argv, argv + argc});
  tf::registerVersionFlag("tf-opt");
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  tf::registerTileFerry(registry);
  cl::opt<std::string> inputPath(cl::Positional, cl::desc("[FILE]"),
                                 cl::init("-"));
  cl::opt<std::string> outputPath("o", cl::value_desc("FILE"), cl::init("-"),
                                  cl::desc("Where to write"));
  std::string overview = registerCLIOptions(
      "TileFerry's analysis and compiler passes\n", registry);
  bool parsed =
      cl::ParseCommandLineOptions(argc, argv, overview, &llvm::errs());
  if (succeeded(parsed ? run(inputPath, outputPath, registry)
                       : fail("bad command line; see --help")))
    return int(tf::ExitCode::Success);
  tf::ExitCode gate = tf::gravestGateOutcome();
  return int(gate == tf::ExitCode::Success ? tf::ExitCode::BadInput : gate);
}
