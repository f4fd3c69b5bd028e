//===- Main.cpp - Compile, launch, check and time kernels -----------------===//

#include "Flags.h"

#include "tf/Model/Totals.h"
#include "tf/Run/Outcome.h"
#include "tf/Support/FileGuard.h"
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

/// All of them if `name` is empty.
SmallVector<gpu::GPUFuncOp> kernelsOf(ModuleOp module, StringRef name) {
  SmallVector<gpu::GPUFuncOp> kernels;
  module.walk([&](gpu::GPUFuncOp kernel) {
    if (kernel.isKernel() && (name.empty() || kernel.getName() == name))
      kernels.push_back(kernel);
  });
  return kernels;
}

class Session {
public:
  Session(RunFlags flags, MLIRContext &context)
      : flags(std::move(flags)), context(context) {}

  Exit run() {
    if (failed(guardFiles()) || failed(openDevice()))
      return Exit::BadInput;
    if (!flags.against.empty()) {
      withModule(flags.against, /*kernel=*/"",
                 [&](OwningOpRef<ModuleOp> read) { other = std::move(read); });
      if (!other)
        return exit;
    }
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

  LogicalResult guardFiles() {
    llvm::for_each(flags.files, recordInput);
    recordInput(flags.against);
    recordInput(flags.options.compile.translate.libdevice);
    for (const auto &fill : flags.options.arguments.files)
      recordInput(fill.second);
    for (const auto &dump : flags.dumps)
      if (llvm::Error failure = reserveOutput(dump.second))
        fail(llvm::toString(std::move(failure)));
    return success(exit == Exit::Success);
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

  /// Keeps the first error for the JSON record. It only listens: the printer
  /// still gets each message.
  LogicalResult listen(Diagnostic &message) {
    if (message.getSeverity() == DiagnosticSeverity::Error && error.empty())
      error = message.str();
    return failure();
  }

  /// Null after an error, which includes finding no kernel to run.
  OwningOpRef<ModuleOp> read(StringRef path, llvm::SourceMgr &sources,
                             StringRef kernel) {
    OwningOpRef<ModuleOp> module = readModule(path, sources, context);
    if (module && kernelsOf(*module, kernel).empty()) {
      emitError(module->getLoc(), "there is no gpu.func kernel")
          << (kernel.empty() ? "" : " named ") << kernel;
      module = nullptr;
    }
    if (!module)
      finish(path, "", Exit::BadInput, {});
    return module;
  }

  /// Calls `use` with the file, while its diagnostics can quote it.
  void withModule(StringRef path, StringRef kernel,
                  function_ref<void(OwningOpRef<ModuleOp>)> use) {
    llvm::SourceMgr sources;
    SourceMgrDiagnosticHandler printer(sources, &context);
    ScopedDiagnosticHandler listener(
        &context, [&](Diagnostic &message) { return listen(message); });
    if (OwningOpRef<ModuleOp> module = read(path, sources, kernel))
      use(std::move(module));
  }

  void runFile(StringRef path) {
    withModule(path, flags.kernel, [&](OwningOpRef<ModuleOp> module) {
      SmallVector<gpu::GPUFuncOp> kernels = kernelsOf(*module, flags.kernel);
      for (gpu::GPUFuncOp kernel : kernels)
        runOne(path, kernel, /*isAlone=*/kernels.size() == 1);
    });
  }

  /// The kernel of the same name. Two lone kernels need not share theirs.
  LogicalResult findOtherForm(gpu::GPUFuncOp kernel, bool isAlone) {
    SmallVector<gpu::GPUFuncOp> found = kernelsOf(*other, kernel.getName());
    if (found.empty() && isAlone && kernelsOf(*other, "").size() == 1)
      found = kernelsOf(*other, "");
    if (found.size() != 1)
      return emitError(kernel.getLoc(), "'")
             << flags.against << "' has "
             << (found.empty() ? "no" : "more than one") << " kernel named "
             << kernel.getName();
    flags.options.against = found.front();
    return success();
  }

  void runOne(StringRef path, gpu::GPUFuncOp kernel, bool isAlone) {
    if (lostDevice)
      return;
    if (other && failed(findOtherForm(kernel, isAlone)))
      return finish(path, kernel.getName(), Exit::BadInput, {});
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
      bool isFirst = bufferNames.insert(name).second;
      auto path = flags.dumps.find(name);
      if (path == flags.dumps.end())
        continue;
      if (!isFirst)
        fail("'" + path->second + "' already holds the '" + name +
             "' of an earlier kernel; choose one with --kernel");
      else if (llvm::Error failure =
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
  /// The file of --against.
  OwningOpRef<ModuleOp> other;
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
  FileGuard guard({argv, argv + argc});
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
