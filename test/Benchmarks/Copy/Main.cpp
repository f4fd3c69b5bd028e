//===- Main.cpp - From layouts to PTX in one process, timed ---------------===//
//
// The compiler behind benchmarks/copy/run.py. It takes a target, and reads one
// JSON line a copy with the dtype, to, src and dst of tf-explain. For each it
// prints the PTX, the launch (blocks, threads, shared bytes) and the time.
//
//===----------------------------------------------------------------------===//

#include "tf/Explain/Emit.h"
#include "tf/Run/Compile.h"
#include "tf/Support/Error.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/JSON.h"

#include <chrono>
#include <iostream>

using namespace llvm;
using namespace tf;

static Expected<std::string> kernelFor(StringRef line, const Target &target) {
  Expected<json::Value> value = json::parse(line);
  if (!value)
    return value.takeError();
  json::Path::Root root;
  json::ObjectMapper fields(*value, root);
  CopyText text;
  if (!fields || !fields.map("dtype", text.dtype) ||
      !fields.map("to", text.to) || !fields.map("src", text.src) ||
      !fields.map("dst", text.dst))
    return root.getError();
  Expected<Copy> copy = readCopy(text, {.wholeKernel = true});
  if (!copy)
    return copy.takeError();
  return emitKernel(*copy, target);
}

static Expected<CompiledKernel> compile(StringRef ir,
                                        mlir::MLIRContext &context) {
  mlir::FailureOr<CompiledKernel> compiled = mlir::failure();
  if (auto module = mlir::parseSourceString<mlir::ModuleOp>(ir, &context))
    module->walk([&](mlir::gpu::GPUFuncOp kernel) {
      compiled = compileKernel(kernel, {.translate = {.lineInfo = false}},
                               Lowering::Planned);
    });
  if (failed(compiled))
    return makeError("the planned kernel does not compile");
  return std::move(*compiled);
}

int main(int argc, char **argv) {
  ExitOnError orExit("error: ");
  const Target &target =
      argc > 1 ? orExit(lookupTarget(argv[1])) : defaultTarget();
  mlir::DialectRegistry registry;
  registerForRunning(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  for (std::string line; std::getline(std::cin, line);) {
    auto start = std::chrono::steady_clock::now();
    CompiledKernel kernel =
        orExit(compile(orExit(kernelFor(line, target)), context));
    std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    const runtime::Signature &launch = kernel.signature;
    outs() << json::Value(json::Object{
                  {"ptx", kernel.ptx},
                  {"launch", json::Array{launch.grid[0], launch.block[0],
                                         launch.sharedBytes}},
                  {"milliseconds", taken.count()}})
           << "\n";
  }
}
