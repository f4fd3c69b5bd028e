//===- Harness.h - Kernels from text, for the tests -----------------------===//

#ifndef TF_TEST_RUN_HARNESS_H
#define TF_TEST_RUN_HARNESS_H

#include "tf/Run/Run.h"

#include "mlir/Parser/Parser.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

#include "gmock/gmock.h"

namespace tf::test {

/// `count` seeds, or those that TF_FIRST_SEED and TF_SEEDS ask for.
inline auto seeds(uint64_t count) {
  uint64_t first = 0;
  for (auto [name, value] :
       {std::pair("TF_FIRST_SEED", &first), std::pair("TF_SEEDS", &count)})
    if (std::optional<std::string> text = llvm::sys::Process::GetEnv(name))
      EXPECT_TRUE(llvm::to_integer(*text, *value)) << name;
  return llvm::seq(first, first + count);
}

/// Keeps the errors that it meets in `errors`.
class RunTest : public testing::Test {
protected:
  RunTest() {
    mlir::DialectRegistry registry;
    registerForRunning(registry);
    context.appendDialectRegistry(registry);
    context.printOpOnDiagnostic(false);
    context.getDiagEngine().registerHandler([this](mlir::Diagnostic &message) {
      llvm::raw_string_ostream(errors)
          << message.getLocation() << ": " << message << "\n";
    });
  }

  /// The one kernel of `text`, valid until the next call; null after an error.
  mlir::gpu::GPUFuncOp parse(llvm::StringRef text) {
    errors.clear();
    module = mlir::parseSourceString<mlir::ModuleOp>(text, &context, "k.mlir");
    mlir::gpu::GPUFuncOp kernel;
    if (module)
      module->walk([&](mlir::gpu::GPUFuncOp found) { kernel = found; });
    return kernel;
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::string errors;
};

} // namespace tf::test

#endif // TF_TEST_RUN_HARNESS_H
