//===- Main.cpp - mlir-opt with TileFerry ---------------------------------===//

#include "tf/Pipelines/Registration.h"
#include "tf/Support/OutputFile.h"
#include "tf/Support/Version.h"
#include "tf/Transforms/Passes.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;

static LogicalResult fail(const Twine &message) {
  llvm::errs() << "tf-opt: error: " << message << '\n';
  return failure();
}

/// Unlike mlir-opt, this skips a byte order mark, and leaves the output file as
/// it was unless all goes well.
static LogicalResult run(StringRef inputPath, StringRef outputPath,
                         DialectRegistry &registry) {
  auto config = MlirOptMainConfig::createFromCLOptions();
  bool onlyLists = config.shouldShowDialects() || config.shouldListPasses();
  std::string message;
  std::unique_ptr<llvm::MemoryBuffer> input =
      onlyLists ? llvm::MemoryBuffer::getMemBuffer("")
                : openInputFile(inputPath, &message);
  if (!input)
    return fail(message);
  if (StringRef text = input->getBuffer(); text.consume_front("\xEF\xBB\xBF"))
    input = llvm::MemoryBuffer::getMemBufferCopy(text,
                                                 input->getBufferIdentifier());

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
  tf::registerVersionFlag("tf-opt");
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  tf::registerTileFerry(registry);
  auto [inputPath, outputPath] = registerAndParseCLIOptions(
      argc, argv, "TileFerry's analysis and compiler passes\n", registry);
  if (succeeded(run(inputPath, outputPath, registry)))
    return int(tf::ExitCode::Success);
  tf::ExitCode gate = tf::gravestGateOutcome();
  return int(gate == tf::ExitCode::Success ? tf::ExitCode::BadInput : gate);
}
