//===- ThreadValues.cpp - Expressions worked out for every thread ---------===//

#include "ThreadValues.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace llvm;
using namespace tf::lanes;

ThreadValues::ThreadValues(ArrayRef<Expr> roots, int64_t threads)
    : threads(threads) {
  for (Expr root : roots)
    visit(root);
}

void ThreadValues::visit(Expr node) {
  if (slots.contains(node))
    return;
  for (const Term &term : node->terms)
    visit(term.node);
  if (node->op == Operator::Thread)
    threads = node->facts.high + 1;
  slots[node] = order.size();
  order.push_back(node);
}

void ThreadValues::compute(Expr node, ArrayRef<int64_t> variables,
                           MutableArrayRef<int64_t> result) const {
  if (node->op == Operator::Thread)
    return std::iota(result.begin(), result.end(), 0);
  if (node->op == Operator::Variable)
    return fill(result, variables[node->constant]);
  if (node->op == Operator::Sum) {
    fill(result, node->constant);
    for (auto [operand, factor] : node->terms) {
      const int64_t *added = of(operand).data();
      for (size_t thread = 0; thread < result.size(); ++thread)
        result[thread] = result[thread] + uint64_t(factor) * added[thread];
    }
    return;
  }
  ArrayRef<int64_t> a = of(node->operand(0)),
                    b = of(node->operand(node->terms.size() > 1)),
                    c = of(node->terms.back().node);
  for (size_t thread = 0; thread < result.size(); ++thread)
    result[thread] = applyOperator(node->op, a[thread], b[thread], c[thread]);
}

void ThreadValues::evaluate(ArrayRef<int64_t> variables) {
  bool isFirst = values.empty();
  values.resize_for_overwrite(order.size() * threads);
  for (auto [slot, node] : enumerate(order))
    if (isFirst || node->origins)
      compute(node, variables, {&values[slot * threads], size_t(threads)});
}
