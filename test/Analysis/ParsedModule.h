//===- ParsedModule.h - A fixture that parses kernels ---------------------===//

#ifndef TF_TEST_ANALYSIS_PARSEDMODULE_H
#define TF_TEST_ANALYSIS_PARSEDMODULE_H

#include "tf/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

#include "gtest/gtest.h"

namespace tf {

class ParsedModule : public testing::Test {
protected:
  ParsedModule() {
    context.loadDialect<TileFerryDialect, mlir::arith::ArithDialect,
                        mlir::func::FuncDialect, mlir::gpu::GPUDialect,
                        mlir::scf::SCFDialect>();
  }

  bool parse(llvm::StringRef text) {
    module = mlir::parseSourceString<mlir::ModuleOp>(text, &context);
    return bool(module);
  }

  template <typename OpT>
  llvm::SmallVector<OpT> all() {
    llvm::SmallVector<OpT> ops;
    module->walk([&](OpT op) { ops.push_back(op); });
    return ops;
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

} // namespace tf

#endif // TF_TEST_ANALYSIS_PARSEDMODULE_H
