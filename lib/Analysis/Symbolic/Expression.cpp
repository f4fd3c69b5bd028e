//===- Expression.cpp - Making and simplifying expressions ----------------===//

#include "Expression.h"

#include "ThreadValues.h"
#include "tf/Target/Target.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/StringSaver.h"

#include <bit>
#include <numeric>

using namespace llvm;
using namespace tf::lanes;

/// These keep the work for one op bounded.
constexpr int kMaxDepth = 256;
constexpr size_t kMaxTerms = 64;

constexpr StringLiteral kOverflow = "arithmetic that overflows 64 bits";

SmallVector<Term, 4> tf::lanes::termsOf(Expr a) {
  if (a->op == Operator::Sum)
    return SmallVector<Term, 4>(a->terms);
  return {Term{a}};
}

static int64_t constantOf(Expr a) {
  return a->op == Operator::Sum ? a->constant : 0;
}

bool ExpressionPool::NodeInfo::isEqual(const Node &a, Expr b) {
  return b != getEmptyKey() && b != getTombstoneKey() && a.hash == b->hash &&
         a.op == b->op && a.constant == b->constant && a.facts == b->facts &&
         a.origins == b->origins && a.terms == b->terms;
}

Expr ExpressionPool::keep(Node node) {
  node.id = nodeCount++;
  node.terms = node.terms.copy(allocator);
  return new (allocator) Node(node);
}

Expr ExpressionPool::intern(Node node) {
  uint64_t hash = uint64_t(node.op);
  auto mix = [&](uint64_t word) {
    hash = (std::rotl(hash, 23) ^ word) * 0x9E3779B97F4A7C15;
  };
  for (int64_t word : {node.constant, node.facts.low, node.facts.high})
    mix(word);
  for (const Term &term : node.terms) {
    mix(term.node->id);
    mix(term.factor);
  }
  node.hash = hash >> 32;
  auto known = nodes.find_as(node);
  return known != nodes.end() ? *known : *nodes.insert(keep(node)).first;
}

Expr ExpressionPool::finish(Node node) {
  for (const Term &term : node.terms) {
    node.hasThread |= term.node->hasThread;
    node.origins |= term.node->origins;
    node.depth = std::max<int>(node.depth, term.node->depth + 1);
  }
  node.facts = inferFacts(node);
  if (!node.origins && !node.facts.isBounded())
    return opaque(kOverflow);
  if (node.facts.low == node.facts.high && node.facts.isBounded() &&
      !node.isConstant())
    return constant(node.facts.low);
  if (node.depth <= kMaxDepth && node.terms.size() <= kMaxTerms)
    return intern(node);
  if (!node.hasThread)
    return unknown(node.origins, node.facts);
  return opaque("an expression of more than " + Twine(kMaxDepth) +
                " levels or " + Twine(kMaxTerms) + " terms");
}

Expr ExpressionPool::constant(int64_t value) {
  return finish({.constant = value});
}

Expr ExpressionPool::thread(int64_t threads) {
  return intern(
      {.op = Operator::Thread, .hasThread = true, .facts = {0, threads - 1}});
}

Expr ExpressionPool::unknown(unsigned origins, IntegerFacts facts) {
  if (facts.low == facts.high)
    return constant(facts.low);
  return keep(
      {.op = Operator::Unknown, .origins = uint8_t(origins), .facts = facts});
}

Expr ExpressionPool::variable(int number, unsigned origins,
                              IntegerFacts facts) {
  return intern({.op = Operator::Variable,
                 .origins = uint8_t(origins),
                 .constant = number,
                 .facts = facts});
}

Expr ExpressionPool::opaque(const Twine &reason) {
  return keep({.op = Operator::Opaque,
               .hasThread = true,
               .reason = StringSaver(allocator).save(reason)});
}

Expr ExpressionPool::sum(ArrayRef<Term> terms, int64_t constant) {
  bool overflows = false;
  auto addProduct = [&](int64_t start, int64_t a, int64_t b) {
    __int128 result = start + __int128(a) * b;
    overflows |= result <= -kUnbounded || result >= kUnbounded;
    return int64_t(result);
  };
  SmallVector<Term, 8> flat;
  auto insert = [&](Term term, int64_t factor) {
    Term *place = find_if(
        flat, [&](const Term &each) { return each.node->id >= term.node->id; });
    if (place == flat.end() || place->node != term.node)
      place = flat.insert(place, {term.node, 0});
    place->factor = addProduct(place->factor, term.factor, factor);
  };
  for (auto [node, factor] : terms) {
    if (node->isOpaque())
      return node;
    constant = addProduct(constant, constantOf(node), factor);
    if (node->op != Operator::Sum)
      insert({node}, factor);
    else
      for (const Term &term : node->terms)
        insert(term, factor);
  }
  if (overflows)
    return opaque(kOverflow);
  erase_if(flat, [](const Term &term) { return !term.factor; });
  if (flat.size() == 1 && flat[0].factor == 1 && !constant)
    return flat[0].node;
  return finish({.constant = constant, .terms = flat});
}

Expr ExpressionPool::apply(Operator op, ArrayRef<Expr> operands) {
  SmallVector<Term, 3> terms;
  for (Expr operand : operands) {
    if (operand->isOpaque())
      return operand;
    terms.push_back({operand});
  }
  if (all_of(operands, [](Expr each) { return each->isConstant(); }))
    return constant(applyOperator(op, operands[0]->constant,
                                  operands[operands.size() > 1]->constant,
                                  operands.back()->constant));
  return finish({.op = op, .terms = terms});
}

std::pair<Expr, Expr>
ExpressionPool::partition(Expr a, function_ref<bool(Term)> wanted) {
  SmallVector<Term, 4> taken, left;
  for (Term term : termsOf(a))
    (wanted(term) ? taken : left).push_back(term);
  return {sum(taken), taken.empty() ? a : sum(left, constantOf(a))};
}

std::pair<Expr, Expr> ExpressionPool::splitOffUniform(Expr a) {
  return partition(a, [](Term term) { return !term.node->hasThread; });
}

std::pair<Expr, Expr> ExpressionPool::splitOffMultiples(Expr a,
                                                        int64_t divisor) {
  SmallVector<Term, 4> multiples, rest;
  for (Term term : termsOf(a)) {
    if (term.factor % divisor)
      rest.push_back(term);
    else
      multiples.push_back({term.node, term.factor / divisor});
  }
  return {sum(multiples, divideFloorSigned(constantOf(a), divisor)),
          sum(rest, mod(constantOf(a), divisor))};
}

bool ExpressionPool::isSameInWarp(Expr a) {
  if (!a->hasThread || a->isOpaque())
    return !a->hasThread;
  Expr varying = splitOffUniform(a).second;
  if (varying->origins)
    return false;
  auto [known, isNew] = sameInWarp.try_emplace(varying, true);
  if (isNew) {
    ThreadValues values(varying);
    values.evaluate({});
    ArrayRef<int64_t> each = values.of(varying);
    for (auto [thread, value] : enumerate(each))
      known->second &= value == each[thread - thread % kWarpLanes];
  }
  return known->second;
}

Expr ExpressionPool::multiplyParts(Expr a, Expr b) {
  if (a->isConstant())
    return multiply(b, a->constant);
  if (b->isConstant())
    return multiply(a, b->constant);
  // Common factors stay outside, where they show as alignment.
  auto takeFactor = [&](Expr &operand) {
    int64_t factor = constantOf(operand);
    for (Term term : termsOf(operand))
      factor = std::gcd(factor, term.factor);
    operand = splitOffMultiples(operand, factor).first;
    return factor;
  };
  int64_t first = takeFactor(a), second = takeFactor(b);
  Expr product = apply(Operator::Multiply, {a, b});
  if (product->hasThread && product->origins && isSameInWarp(a) &&
      isSameInWarp(b))
    product = unknown(product->origins | kPerWarp, product->facts);
  return multiply(multiply(product, first), second);
}

Expr ExpressionPool::multiply(Expr a, Expr b) {
  if (a->isOpaque() || b->isOpaque())
    return a->isOpaque() ? a : b;
  if (b->hasThread)
    std::swap(a, b);
  if (a->isConstant() || b->isConstant() || !a->hasThread || b->hasThread)
    return multiplyParts(a, b);
  auto [varying, uniform] =
      partition(a, [](Term term) { return term.node->hasThread; });
  return add(multiplyParts(varying, b), multiplyParts(uniform, b));
}

Expr ExpressionPool::divide(Expr a, Expr b) {
  if (!b->isConstant() || b->constant <= 0)
    return apply(Operator::Divide, {a, b});
  auto [multiples, rest] = splitOffMultiples(a, b->constant);
  return add(multiples, apply(Operator::Divide, {rest, b}));
}

Expr ExpressionPool::modulo(Expr a, Expr b) {
  if (!b->isConstant() || b->constant <= 0)
    return apply(Operator::Modulo, {a, b});
  Expr rest = splitOffMultiples(a, b->constant).second;
  if (Expr quotient = apply(Operator::Divide, {rest, b});
      quotient->isConstant())
    return sum({{rest}, {quotient, -b->constant}});
  return apply(Operator::Modulo, {rest, b});
}

Expr ExpressionPool::bitwise(Operator op, Expr a, Expr b) {
  auto isNarrow = [](Expr x) {
    return x->facts.low >= 0 && x->facts.isBounded();
  };
  if (a->isConstant() ||
      (!b->isConstant() && isNarrow(a) && a->facts.high < b->facts.high))
    std::swap(a, b);
  if (b->is(0))
    return op == Operator::And ? b : a;
  if (op == Operator::And && b->isConstant()) {
    if (isMask_64(b->constant) && b->constant > 0)
      return modulo(a, b->constant + 1);
    if (isPowerOf2_64(-b->constant))
      return multiply(divide(a, -b->constant), -b->constant);
  }
  if (op == Operator::Xor && b->is(-1))
    return sum(Term{a, -1}, -1);
  if (!isNarrow(b) || a->isOpaque())
    return apply(op, {a, b});
  // The bits above those of `b` pass through.
  int64_t reach = NextPowerOf2(b->facts.high);
  auto [high, low] = splitOffMultiples(a, reach);
  if (op == Operator::And)
    return low->is(0) ? low : apply(op, {low, b});
  return sum({{high, reach}, {low->is(0) ? b : apply(op, {low, b})}});
}

Expr ExpressionPool::min(Expr a, Expr b) {
  IntegerFacts lead = subtract(a, b)->facts;
  if (lead.high <= 0 || lead.low >= 0)
    return lead.high <= 0 ? a : b;
  return apply(Operator::Min, {a, b});
}

Expr ExpressionPool::max(Expr a, Expr b) {
  IntegerFacts lead = subtract(a, b)->facts;
  if (lead.high <= 0 || lead.low >= 0)
    return lead.low >= 0 ? a : b;
  return apply(Operator::Max, {a, b});
}

Expr ExpressionPool::min(ArrayRef<Expr> values) {
  return std::accumulate(values.begin() + 1, values.end(), values.front(),
                         [&](Expr a, Expr b) { return min(a, b); });
}

Expr ExpressionPool::max(ArrayRef<Expr> values) {
  return std::accumulate(values.begin() + 1, values.end(), values.front(),
                         [&](Expr a, Expr b) { return max(a, b); });
}

Expr ExpressionPool::select(Expr condition, Expr a, Expr b) {
  if (condition->isConstant())
    return condition->constant ? a : b;
  if (Expr step = subtract(a, b); step->isConstant())
    return step->is(0) ? a : sum({{b}, {condition, step->constant}});
  return apply(Operator::Select, {condition, a, b});
}
