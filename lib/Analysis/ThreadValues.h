//===- ThreadValues.h - Expressions worked out for every thread -----------===//

#ifndef TF_LIB_ANALYSIS_THREADVALUES_H
#define TF_LIB_ANALYSIS_THREADVALUES_H

#include "Expression.h"

namespace tf::lanes {

/// The roots may hold variables, but no other unknown, and nothing opaque.
class ThreadValues {
public:
  /// With no `threads`, as many as the roots' own thread has.
  explicit ThreadValues(llvm::ArrayRef<Expr> roots, int64_t threads = 1);

  /// The roots and all that they are made of, operands first.
  llvm::ArrayRef<Expr> nodes() const { return order; }
  /// `variables` are by number. What has none is worked out only once.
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

#endif // TF_LIB_ANALYSIS_THREADVALUES_H
