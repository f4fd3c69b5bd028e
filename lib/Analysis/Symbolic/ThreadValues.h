//===- ThreadValues.h - Expressions worked out for every thread -----------===//

#ifndef TF_LIB_ANALYSIS_SYMBOLIC_THREADVALUES_H
#define TF_LIB_ANALYSIS_SYMBOLIC_THREADVALUES_H

#include "Expression.h"

namespace tf::lanes {

/// Evaluates expressions for each thread of a block. The roots may hold
/// variables, but no other unknown, and nothing opaque.
class ThreadValues {
public:
  /// `threads` counts only if no root has the thread, which knows its block.
  explicit ThreadValues(llvm::ArrayRef<Expr> roots, int64_t threads = 1);

  /// The roots and all that they are made of, operands first.
  llvm::ArrayRef<Expr> nodes() const { return order; }
  /// `variables` gives each variable its value, by number. A node without
  /// variables is evaluated only in the first call.
  void evaluate(llvm::ArrayRef<int64_t> variables);
  llvm::ArrayRef<int64_t> of(Expr node) const {
    return {&values[slots.lookup(node) * threads], size_t(threads)};
  }

private:
  void visit(Expr node);
  void compute(Expr node, llvm::ArrayRef<int64_t> variables,
               llvm::MutableArrayRef<int64_t> result) const;

  int64_t threads;
  llvm::SmallVector<Expr, 16> order;
  llvm::SmallDenseMap<Expr, size_t, 16> slots;
  llvm::SmallVector<int64_t, 0> values;
};

} // namespace tf::lanes

#endif // TF_LIB_ANALYSIS_SYMBOLIC_THREADVALUES_H
