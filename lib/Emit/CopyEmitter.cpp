//===- CopyEmitter.cpp - Printing and compiling the kernel of one copy ----===//

#include "tf/Emit/CopyEmitter.h"

#include "tf/Dialect/Types.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace tf;

namespace {

/// Has the printer call each tile type by the name of its first value.
struct TileAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Type type, raw_ostream &os) const final {
    StringRef name = isa<TileType>(type) ? names.lookup(type) : "";
    os << name;
    return name.empty() ? AliasResult::NoAlias : AliasResult::FinalAlias;
  }

  DenseMap<Type, StringRef> names;
};

DialectRegistry runningDialects() {
  DialectRegistry registry;
  registerForRunning(registry);
  return registry;
}

} // namespace

CopyEmitter::CopyEmitter(const Target &target)
    : target(target),
      context(runningDialects(), MLIRContext::Threading::DISABLED) {
  context.loadDialect<arith::ArithDialect, gpu::GPUDialect, NVVM::NVVMDialect,
                      scf::SCFDialect>();
  context.getOrLoadDialect<TileFerryDialect>()->addInterface<TileAliases>();
}

llvm::Error
CopyEmitter::withKernel(const Copy &copy, const Tuning &tuning,
                        function_ref<void(ModuleOp, gpu::GPUFuncOp)> use) {
  std::string firstError;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &message) {
    if (message.getSeverity() == DiagnosticSeverity::Error &&
        firstError.empty())
      firstError = message.str();
  });
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
  llvm::Expected<gpu::GPUFuncOp> kernel =
      addCopyKernel(*module, copy, target, tuning);
  if (!kernel)
    return kernel.takeError();
  use(*module, *kernel);
  return firstError.empty() ? llvm::Error::success()
                            : llvm::createStringError(firstError);
}

llvm::Expected<std::string> CopyEmitter::print(const Copy &copy) {
  std::string text;
  auto printModule = [&](ModuleOp module, gpu::GPUFuncOp kernel) {
    if (failed(mlir::verify(module)))
      return;
    auto *aliases = static_cast<TileAliases *>(
        context.getLoadedDialect<TileFerryDialect>()
            ->getRegisteredInterface<OpAsmDialectInterface>());
    aliases->names.clear();
    kernel.walk([&](Operation *op) {
      if (auto name = dyn_cast<NameLoc>(op->getLoc()))
        aliases->names.try_emplace(op->getResult(0).getType(), name.getName());
    });
    llvm::raw_string_ostream os(text);
    module.print(os, OpPrintingFlags().assumeVerified().printNameLocAsPrefix());
  };
  if (llvm::Error error = withKernel(copy, defaultTuning(), printModule))
    return error;
  return text;
}

llvm::Expected<CompiledKernel> CopyEmitter::compile(const Copy &copy,
                                                    const Tuning &tuning) {
  FailureOr<CompiledKernel> compiled;
  if (llvm::Error error =
          withKernel(copy, tuning, [&](ModuleOp, gpu::GPUFuncOp kernel) {
            compiled = compileKernel(
                kernel, {.translate = {.lineInfo = false}, .report = false},
                Lowering::Planned);
          }))
    return error;
  if (failed(compiled))
    return llvm::createStringError("the copy's kernel does not compile");
  return std::move(*compiled);
}
