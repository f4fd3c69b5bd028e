//===- Backend.cpp - From LLVM IR to PTX ----------------------------------===//
//
// Half a dozen of LLVM's passes, and its instruction selector, merge, narrow or
// drop memory accesses. They all leave volatile ones alone. So the accesses are
// volatile while LLVM has them, and the word is taken out of the PTX, where it
// would slow them down.
//
//===----------------------------------------------------------------------===//

#include "Backend.h"

#include "tf/Support/Error.h"
#include "tf/Translate/PTX.h"

#include "mlir/ExecutionEngine/OptUtils.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

using namespace llvm;

namespace {

/// Whether an access goes to memory that is no thread's own and may change.
bool isCounted(const Instruction &access) {
  const Value *pointer = getLoadStorePointerOperand(&access);
  if (!pointer || access.isAtomic())
    return false;
  const Value *object = getUnderlyingObject(pointer);
  if (const auto *argument = dyn_cast<Argument>(object))
    return !argument->hasByValAttr();
  if (const auto *global = dyn_cast<GlobalVariable>(object))
    return !global->isConstant();
  return !isa<AllocaInst>(object);
}

/// Does nothing to a module with volatile accesses of its own, since the PTX
/// would not show which those are.
bool pinAccesses(Module &module) {
  SmallVector<Instruction *> accesses;
  for (Function &function : module) {
    for (Instruction &instruction : instructions(function)) {
      if (instruction.isVolatile())
        return false;
      if (isCounted(instruction))
        accesses.push_back(&instruction);
    }
  }
  for (Instruction *access : accesses) {
    if (auto *load = dyn_cast<LoadInst>(access))
      load->setVolatile(true);
    else
      cast<StoreInst>(access)->setVolatile(true);
  }
  return true;
}

std::string unpinAccesses(StringRef ptx) {
  constexpr StringRef kWord = ".volatile";
  std::string result;
  bool inlineAssembly = false;
  for (StringRef line : split(ptx.rtrim('\n'), '\n')) {
    StringRef code = line.ltrim();
    if (code == "// begin inline asm" || code == "// end inline asm")
      inlineAssembly = code.contains("begin");
    size_t start = result.size();
    result.append(line).push_back('\n');
    if (!inlineAssembly &&
        (code.starts_with("ld.volatile.") || code.starts_with("st.volatile.")))
      result.erase(start + line.find(kWord), kWord.size());
  }
  return result;
}

/// From sm_90 on, ptxas 13.0 fuses a 16-bit min or max with a comparison of its
/// result, and gets the predicate wrong. It does not do so at 32 bits. LLVM
/// narrows index arithmetic late, so the widening is done on the PTX.
std::string widenMinAndMax(StringRef ptx) {
  static const Regex narrow(
      "^\t(min|max)\\.([us])16[ \t]+([^,]+), ([^,]+), ([^,]+);$");
  std::string result;
  for (StringRef line : split(ptx.rtrim('\n'), '\n')) {
    SmallVector<StringRef, 6> parts;
    if (line.starts_with("\tm") && narrow.match(line, &parts))
      result +=
          formatv("\t{{ .reg .b16 h, k; .reg .b32 a, b; mov.b16 h, {3}; "
                  "mov.b16 k, {4}; cvt.{1}32.{1}16 a, h; cvt.{1}32.{1}16 b, k; "
                  "{0}.{1}32 a, a, b; cvt.u16.u32 {2}, a; }",
                  parts[1], parts[2], parts[3], parts[4], parts[5]);
    else
      result += line;
    result += '\n';
  }
  return result;
}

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
  bool pinned = pinAccesses(*module);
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
  return restoreFileEscapes(
      widenMinAndMax(pinned ? unpinAccesses(ptx) : std::string(ptx)));
}
