//===- Backend.cpp - From LLVM IR to PTX ----------------------------------===//

#include "Backend.h"

#include "Workarounds.h"
#include "tf/Support/Error.h"
#include "tf/Translate/PTX.h"

#include "mlir/ExecutionEngine/OptUtils.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

using namespace llvm;

namespace {

void recordError(const DiagnosticInfo *info, void *message) {
  if (info->getSeverity() != DS_Error)
    return;
  raw_string_ostream os(*static_cast<std::string *>(message));
  DiagnosticPrinterRawOStream printer(os);
  info->print(printer);
}

/// Runs `work`. If LLVM gives up, returns its reason.
std::optional<std::string> catchFatalError(function_ref<void()> work) {
  // Both the handler and the recovery are the whole process's.
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  std::string reason = "it crashed";
  ScopedFatalErrorHandler handler(
      [](void *reason, const char *text, bool) {
        *static_cast<std::string *>(reason) = text;
        if (CrashRecoveryContext *recovery = CrashRecoveryContext::GetCurrent())
          recovery->HandleExit(1);
      },
      &reason);
  CrashRecoveryContext::Enable();
  bool finished = CrashRecoveryContext().RunSafely(work);
  CrashRecoveryContext::Disable();
  return finished ? std::nullopt : std::optional(reason);
}

void optimizeAndEmit(Module &module, TargetMachine &machine,
                     SmallVectorImpl<char> &ptx) {
  cantFail(mlir::makeOptimizingTransformer(/*optLevel=*/3, /*sizeLevel=*/0,
                                           &machine)(&module));
  raw_svector_ostream os(ptx);
  legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, os, nullptr,
                              CodeGenFileType::AssemblyFile);
  passes.run(module);
}

} // namespace

Expected<std::unique_ptr<TargetMachine>>
tf::createTargetMachine(const tf::Target &target, int ptxVersion) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  Triple triple(kPTXTriple);
  std::string error, feature = "ptx" + std::to_string(ptxVersion);
  const llvm::Target *backend = TargetRegistry::lookupTarget(triple, error);
  if (!backend)
    return makeError("{0}", error);

  std::unique_ptr<MCSubtargetInfo> known(
      backend->createMCSubtargetInfo(triple, "", ""));
  if (!known->isCPUStringValid(target.name))
    return makeError("LLVM cannot compile for {0}", target.name);
  if (none_of(known->getAllProcessorFeatures(),
              [&](const auto &entry) { return feature == entry.Key; }))
    return makeError("LLVM does not know the feature +{0}", feature);

  TargetOptions options;
  // It marks inline assembly.
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<TargetMachine>(backend->createTargetMachine(
      triple, target.name, "+" + feature, options, std::nullopt, std::nullopt,
      CodeGenOptLevel::Aggressive));
}

Expected<std::string> tf::compileToPTX(std::unique_ptr<LLVMContext> context,
                                       std::unique_ptr<Module> ownedModule,
                                       TargetMachine &machine,
                                       StringRef libdevice) {
  // A local, so that it goes before its context.
  std::unique_ptr<Module> module = std::move(ownedModule);
  std::string refusal;
  context->setDiagnosticHandlerCallBack(recordError, &refusal);
  escapeSourceNames(*module);
  if (Error error = pinAccesses(*module))
    return error;
  if (Error error = linkLibdevice(*module, libdevice))
    return error;

  SmallString<0> ptx;
  if (std::optional<std::string> reason =
          catchFatalError([&] { optimizeAndEmit(*module, machine, ptx); })) {
    // They were left half changed, so it is not safe to destroy them.
    BuryPointer(std::move(module));
    BuryPointer(std::move(context));
    refusal = *reason;
  }
  if (!refusal.empty())
    return makeError("LLVM cannot compile this for {0}: {1}",
                     machine.getTargetCPU(), StringRef(refusal).trim());
  // Inline assembly may hold any byte, but ptxas and the driver take only
  // ASCII.
  std::ranges::replace_if(ptx, [](char c) { return !isASCII(c); }, '?');
  return restoreFileEscapes(widenMinAndMax(unpinAccesses(ptx)));
}
