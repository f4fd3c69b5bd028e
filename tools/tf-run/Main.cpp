//===- Main.cpp - Compile, launch, check and time kernels -----------------===//

#include "Flags.h"

#include "tf/Model/Totals.h"
#include "tf/Run/Outcome.h"
#include "tf/Support/OutputFile.h"
#include "tf/Translate/InputModule.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace tf;

namespace {

enum class Exit : uint8_t { Success, BadInput, WrongOrFaulted };

/// A launch of more requests than this takes the CPU many seconds.
constexpr int64_t kManyRequests = 4'000'000;

void warnIfSlow(const CompiledKernel &kernel) {
  Counts all;
  if (std::optional<Totals> totals = sumLaunchTotals(kernel.report))
    for (const Counts &counts : totals->leading.counts)
      all += counts;
  if (all.requests > kManyRequests)
    llvm::errs() << "tf-run: note: the CPU may need minutes for the "
                 << all.requests << " requests of " << kernel.signature.kernel
                 << "; --grid runs fewer blocks\n";
}

class Session {
public:
  Session(RunFlags flags, MLIRContext &context)
      : flags(std::move(flags)), context(context) {}

  Exit run() {
    if (failed(openDevice()))
      return Exit::BadInput;
    for (const std::string &file : flags.files)
      runFile(file);
    if (exit == Exit::Success)
      checkNames();
    return exit;
  }

private:
  void fail(const Twine &message) {
    llvm::errs() << "tf-run: error: " << message << '\n';
    exit = std::max(exit, Exit::BadInput);
  }

  LogicalResult openDevice() {
    runtime::Status status;
    gpu.reset();
    if (flags.device != DeviceChoice::Cpu)
      status = gpu.emplace().open();
    if (status.failed() && flags.device == DeviceChoice::Gpu) {
      fail(status.error + "; --device=cpu needs none");
      return failure();
    }
    if (status.failed()) {
      llvm::errs() << "tf-run: note: " << status.error << "; using the CPU\n";
      gpu.reset();
    }
    flags.device = gpu ? DeviceChoice::Gpu : DeviceChoice::Cpu;
    flags.options.gpu = gpu ? &*gpu : nullptr;
    if (!gpu)
      flags.options.onCompiled = warnIfSlow;
    return success();
  }

  void runFile(StringRef path) {
    llvm::SourceMgr sources;
    SourceMgrDiagnosticHandler printer(sources, &context);
    // It only listens: the printer still gets each message.
    ScopedDiagnosticHandler listener(&context, [&](Diagnostic &message) {
      if (message.getSeverity() == DiagnosticSeverity::Error && error.empty())
        error = message.str();
      return failure();
    });

    OwningOpRef<ModuleOp> module = readModule(path, sources, context);
    if (!module)
      return finish(path, "", Exit::BadInput, {});
    bool found = false;
    module->walk([&](gpu::GPUFuncOp kernel) {
      if (kernel.isKernel() &&
          (flags.kernel.empty() || kernel.getName() == flags.kernel)) {
        found = true;
        runOne(path, kernel);
      }
    });
    if (found)
      return;
    emitError(module->getLoc(), "there is no gpu.func kernel")
        << (flags.kernel.empty() ? "" : " named ") << flags.kernel;
    finish(path, "", Exit::BadInput, {});
  }

  void runOne(StringRef path, gpu::GPUFuncOp kernel) {
    if (lostDevice)
      return;
    FailureOr<RunOutcome> outcome = runKernel(kernel, flags.options);
    if (failed(outcome))
      return finish(path, kernel.getName(), Exit::BadInput, {});
    if (!flags.json)
      printOutcome(llvm::outs(), *outcome, flags.options);
    if (const auto &fault = outcome->fault) {
      const SourceLocation &place = fault->location;
      emitError(place.file.empty()
                    ? kernel.getLoc()
                    : FileLineColLoc::get(&context, place.file, place.line,
                                          place.column),
                fault->message);
    }
    dump(outcome->arguments);
    finish(path, kernel.getName(),
           outcome->fault ? Exit::WrongOrFaulted : Exit::Success,
           flags.json ? toJson(*outcome, flags.options) : llvm::json::Object());
    // A fault leaves a CUDA context useless.
    if (outcome->fault && gpu)
      lostDevice = failed(openDevice());
  }

  void dump(const HostArguments &arguments) {
    for (const HostArgument &argument : arguments) {
      const std::string &name = argument.parameter.name;
      argumentNames.insert(name);
      if (!argument.parameter.isBuffer)
        continue;
      bufferNames.insert(name);
      if (auto path = flags.dumps.find(name); path != flags.dumps.end())
        if (llvm::Error failure =
                writeOutputFile(path->second, [&](raw_ostream &os) {
                  os << llvm::toStringRef(argument.bytes);
                }))
          fail(llvm::toString(std::move(failure)));
    }
  }

  void finish(StringRef path, StringRef kernel, Exit result,
              llvm::json::Object record) {
    exit = std::max(exit, result);
    std::pair<StringRef, StringRef> texts[] = {
        {"file", path}, {"kernel", kernel}, {"error", error}};
    for (auto [key, text] : texts)
      if (!text.empty())
        record[key] = llvm::json::fixUTF8(text);
    record["ok"] = result == Exit::Success;
    if (flags.json)
      llvm::outs() << llvm::json::Value(std::move(record)) << '\n';
    llvm::outs().flush();
    error.clear();
  }

  /// A name that no kernel has is a slip, and the run was not the one asked
  /// for.
  void checkNames() {
    const ArgumentOptions &arguments = flags.options.arguments;
    for (StringRef name : arguments.values.keys())
      if (!argumentNames.contains(name))
        fail("no kernel has an argument named '" + name + "'");
    for (const auto *files : {&arguments.files, &std::as_const(flags.dumps)})
      for (StringRef name : files->keys())
        if (!bufferNames.contains(name))
          fail("no kernel has a buffer named '" + name + "'");
  }

  RunFlags flags;
  MLIRContext &context;
  std::optional<runtime::Device> gpu;
  bool lostDevice = false;
  Exit exit = Exit::Success;
  /// The first one since the last kernel finished.
  std::string error;
  llvm::StringSet<> argumentNames, bufferNames;
};

} // namespace

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::Expected<RunFlags> flags = parseRunFlags(argc, argv);
  if (!flags) {
    llvm::logAllUnhandledErrors(flags.takeError(), llvm::errs(),
                                "tf-run: error: ");
    return int(Exit::BadInput);
  }
  DialectRegistry registry;
  registerForRunning(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  return int(Session(std::move(*flags), context).run());
}
