//===- CompileText.cpp - From the text of a kernel to its PTX -------------===//

#include "tf/TensorCopy/CompileText.h"

#include "tf/Run/Compile.h"

#include "mlir/Parser/Parser.h"

using namespace mlir;

llvm::Expected<tf::LaunchablePtx> tf::compileText(StringRef ir) {
  DialectRegistry registry;
  registerForRunning(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  std::string firstError;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &message) {
    if (message.getSeverity() == DiagnosticSeverity::Error &&
        firstError.empty())
      firstError = message.str();
  });

  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(ir, &context);
  if (!module)
    return llvm::createStringError(firstError);
  SmallVector<gpu::GPUFuncOp> kernels;
  module->walk([&](gpu::GPUFuncOp kernel) { kernels.push_back(kernel); });
  if (kernels.size() != 1)
    return llvm::createStringError("the module must have one kernel");
  FailureOr<CompiledKernel> compiled = compileKernel(
      kernels[0], {.translate = {.lineInfo = false}, .report = false},
      Lowering::Planned);
  if (failed(compiled))
    return llvm::createStringError(firstError);
  return LaunchablePtx{std::move(compiled->ptx),
                       std::move(compiled->signature)};
}
