//===- Calls.h - The ops that a kernel runs, through its calls ------------===//

#ifndef TF_ANALYSIS_CALLS_H
#define TF_ANALYSIS_CALLS_H

#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/SetVector.h"

namespace tf {

/// Visits the ops of `kernel`, and then those of each function that it reaches.
inline void forEachOpRunBy(mlir::Operation *kernel,
                           mlir::SymbolTableCollection &symbols,
                           llvm::function_ref<void(mlir::Operation *)> visit) {
  llvm::SetVector<mlir::Operation *> functions;
  functions.insert(kernel);
  for (size_t next = 0; next < functions.size(); ++next)
    functions[next]->walk([&](mlir::Operation *op) {
      visit(op);
      if (auto call = mlir::dyn_cast<mlir::CallOpInterface>(op))
        if (mlir::Operation *callee = call.resolveCallableInTable(&symbols))
          functions.insert(callee);
    });
}

} // namespace tf

#endif // TF_ANALYSIS_CALLS_H
