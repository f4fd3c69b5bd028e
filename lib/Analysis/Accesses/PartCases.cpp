//===- PartCases.cpp - The few run-time cases that stand for all ----------===//
//
// Most unknowns only move a request, or change it periodically, so one period
// of values shows every figure. Two kinds settle instead: the bound of a
// comparison once all lanes agree, and a stride once the lanes are far apart.
//
//===----------------------------------------------------------------------===//

#include "AccessPart.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace llvm;
using namespace tf;
using namespace tf::lanes;

SmallVector<Expr, 4> AccessPart::roots() const {
  SmallVector<Expr, 4> all = {address};
  append_range(all, guards);
  for (Expr root : {sourceBytes, otherSide})
    if (root)
      all.push_back(root);
  return all;
}

Sensitivity AccessPart::sensitivity() const {
  int least = alignBytes;
  for (const Piece &piece : pieces)
    least = std::max(least, piece.widthBytes);
  Sensitivity rule = Sensitivity::of(*target, traffic, bypassesL1);
  return {std::max(rule.shiftPeriod, least), std::max(rule.stridePeriod, least),
          std::max(rule.unit, least)};
}

namespace {

/// Keeps the values from `low` to `high`, and `margin` more on each side.
IntegerFacts keepNear(IntegerFacts facts, int64_t low, int64_t high,
                      int64_t margin) {
  __int128 reach = __int128(margin) * facts.divisor;
  return {
      int64_t(std::max<__int128>(facts.low, std::min(low, facts.high) - reach)),
      int64_t(
          std::min<__int128>(facts.high, std::max(high, facts.low) + reach)),
      facts.divisor};
}

/// Turns each greatest sum of unknowns into a variable.
class Canonicalizer {
public:
  Canonicalizer(ExpressionPool &pool, Sensitivity sensitivity)
      : pool(pool), sensitivity(sensitivity) {}

  Expr rewrite(Expr value) {
    if (!value || !value->origins)
      return value;
    if (Expr known = rewritten.lookup(value))
      return known;
    Expr result = value->hasThread && value->op != Operator::Sum
                      ? rewriteStep(value)
                      : rewriteSum(value);
    return rewritten[value] = result;
  }

  Expr rewriteAddress(Expr address) {
    int64_t periodBytes = sensitivity.shiftPeriod;
    SmallVector<Term, 4> known, shifts, others;
    for (Term term : termsOf(address)) {
      if (!term.node->origins)
        known.push_back(term);
      else if (term.node->hasThread)
        others.push_back(term);
      else if (uint64_t(term.factor) * term.node->facts.divisor % periodBytes)
        shifts.push_back(term);
    }
    int64_t start = address->op == Operator::Sum ? address->constant : 0;
    if (others.size() == 1 && isStrided(others[0].node))
      known.push_back(rewriteStride(others[0], pool.sum(known)->facts));
    else
      for (Term term : others)
        known.push_back({rewrite(term.node), term.factor});
    if (!shifts.empty())
      known.push_back({rewriteShift(pool.sum(shifts), periodBytes)});
    return pool.sum(known, mod(start, periodBytes));
  }

private:
  Expr newVariable(Expr origin, IntegerFacts facts) {
    return pool.variable(variables++, origin->origins, facts);
  }

  Expr rewriteSum(Expr sum) {
    auto [uniform, rest] = pool.splitOffUniform(sum);
    if (uniform == sum)
      return newVariable(sum, sum->facts);
    SmallVector<Term, 4> terms = termsOf(rest);
    terms.push_back({uniform});
    for (Term &term : terms)
      term.node = rewrite(term.node);
    return pool.sum(terms, sum->constant);
  }

  Expr rewriteStep(Expr step) {
    if (step->op == Operator::IsNegative || step->op == Operator::IsZero) {
      auto [bound, rest] = pool.splitOffUniform(step->operand(0));
      if (bound->origins && rest->facts.isBounded()) {
        IntegerFacts near =
            keepNear(bound->facts, -rest->facts.high, -rest->facts.low, 1);
        Expr variable = newVariable(bound, near);
        return pool.apply(step->op, pool.add(rewrite(rest), variable));
      }
    }
    SmallVector<Expr, 3> operands;
    for (const Term &term : step->terms)
      operands.push_back(rewrite(term.node));
    return pool.apply(step->op, operands);
  }

  Expr rewriteShift(Expr shift, int64_t periodBytes) {
    IntegerFacts facts = shift->facts;
    int64_t step = facts.alignment(periodBytes);
    if (!facts.isBounded() ||
        (facts.high - facts.low) / facts.divisor + 1 >= periodBytes / step)
      facts = {0, periodBytes - step, step};
    return newVariable(shift, facts);
  }

  static bool isStrided(Expr node) {
    return node->op == Operator::Multiply && !node->operand(0)->origins &&
           !node->operand(1)->hasThread;
  }

  /// Beyond `apart`, lanes of different rows share no unit, so one period of
  /// the stride shows all that remains.
  Term rewriteStride(Term term, const IntegerFacts &withinRow) {
    Expr stride = term.node->operand(1);
    int64_t apart = (withinRow.high - withinRow.low) / std::abs(term.factor) +
                    sensitivity.unit / std::abs(term.factor) + 2;
    int64_t period =
        Cases::residues(term.factor, sensitivity.stridePeriod).count;
    Expr variable =
        newVariable(stride, keepNear(stride->facts, -apart, apart, period));
    return {pool.apply(Operator::Multiply, {term.node->operand(0), variable}),
            term.factor};
  }

  ExpressionPool &pool;
  Sensitivity sensitivity;
  SmallDenseMap<Expr, Expr> rewritten;
  int variables = 0;
};

/// Each `period` steps of a variable add `shift` to every thread's value.
struct Drift {
  int64_t period = 1, shift = 0;

  /// Longer periods are beyond any budget, and these keep products in range.
  static constexpr int64_t kMaxPeriod = 1 << 20, kMaxShift = int64_t{1} << 40;

  static std::optional<Drift> of(__int128 period, __int128 shift) {
    if (period > kMaxPeriod || shift > kMaxShift || shift < -kMaxShift)
      return std::nullopt;
    return Drift{int64_t(period), int64_t(shift)};
  }
  /// Over the least period whose shift `divisor` divides.
  std::optional<Drift> inMultiplesOf(int64_t divisor) const {
    __int128 times = divisor / std::gcd(divisor, shift);
    return of(period * times, shift * times);
  }
};

std::optional<Drift> driftOfBits(Expr node, int64_t period,
                                 ArrayRef<int64_t> shifts) {
  const IntegerFacts &steady = node->operand(shifts[0] != 0)->facts;
  if ((shifts[0] && shifts[1]) || steady.low < 0 || !steady.isBounded())
    return std::nullopt;
  std::optional<Drift> drift =
      Drift{period, shifts[0] + shifts[1]}.inMultiplesOf(
          NextPowerOf2(steady.high));
  if (drift && node->op == Operator::And)
    drift->shift = 0;
  return drift;
}

/// `shifts` are those of the operands over `period`, and not all 0.
std::optional<Drift> driftOfStep(Expr node, int64_t period,
                                 ArrayRef<int64_t> shifts) {
  switch (node->op) {
  case Operator::Sum: {
    __int128 shift = 0;
    for (auto [term, each] : zip(node->terms, shifts))
      shift += __int128(term.factor) * each;
    return Drift::of(period, shift);
  }
  case Operator::Divide:
  case Operator::Modulo: {
    Expr by = node->operand(1);
    if (!by->isConstant() || by->constant <= 0)
      return std::nullopt;
    auto drift = Drift{period, shifts[0]}.inMultiplesOf(by->constant);
    if (drift)
      drift->shift =
          node->op == Operator::Divide ? drift->shift / by->constant : 0;
    return drift;
  }
  case Operator::And:
  case Operator::Or:
  case Operator::Xor:
    return driftOfBits(node, period, shifts);
  case Operator::Select:
    if (shifts[0])
      return std::nullopt;
    [[fallthrough]];
  case Operator::Min:
  case Operator::Max:
    if (!all_equal(shifts.take_back(2)))
      return std::nullopt;
    return Drift::of(period, shifts.back());
  default:
    return std::nullopt;
  }
}

/// After how many steps of `variable` the part's figures repeat, if they do.
std::optional<int64_t> periodOf(const AccessPart &part, ArrayRef<Expr> nodes,
                                Expr variable) {
  SmallDenseMap<Expr, Drift, 16> drifts;
  for (Expr node : nodes) {
    int64_t period = 1;
    for (const Term &term : node->terms) {
      period = std::lcm(period, drifts[term.node].period);
      if (period > Drift::kMaxPeriod)
        return std::nullopt;
    }
    SmallVector<int64_t, 4> shifts;
    for (const Term &term : node->terms)
      shifts.push_back(drifts[term.node].shift *
                       (period / drifts[term.node].period));
    std::optional<Drift> drift =
        Drift::of(period, node == variable ? node->facts.divisor : 0);
    if (any_of(shifts, [](int64_t shift) { return shift != 0; }))
      drift = driftOfStep(node, period, shifts);
    if (!drift)
      return std::nullopt;
    drifts[node] = *drift;
  }

  int64_t period = 1;
  for (Expr root : part.roots()) {
    std::optional<Drift> drift = drifts[root];
    if (root == part.address || root == part.otherSide)
      drift = drift->inMultiplesOf(part.sensitivity().shiftPeriod);
    else if (drift->shift)
      return std::nullopt;
    if (!drift || period > Drift::kMaxPeriod)
      return std::nullopt;
    period = std::lcm(period, drift->period);
  }
  return period;
}

} // namespace

AccessPart lanes::canonicalize(ExpressionPool &pool, AccessPart part) {
  Canonicalizer canonicalizer(pool, part.sensitivity());
  part.address = canonicalizer.rewriteAddress(part.address);
  if (part.otherSide)
    part.otherSide = canonicalizer.rewriteAddress(part.otherSide);
  part.sourceBytes = canonicalizer.rewrite(part.sourceBytes);

  SmallVector<Expr, 2> pending = std::exchange(part.guards, {});
  SmallDenseSet<Expr> seen;
  while (!pending.empty()) {
    Expr guard = pending.pop_back_val();
    if (guard->is(1) || !seen.insert(guard).second)
      continue;
    if (guard->isOpaque())
      part.lanesMayIdle = true;
    else if (guard->op == Operator::And && guard->operand(0)->facts.high == 1 &&
             guard->operand(1)->facts.high == 1)
      pending.append({guard->operand(0), guard->operand(1)});
    else if (guard->origins && guard->isSameInBlock())
      part.blockMayIdle = true;
    else
      part.guards.push_back(canonicalizer.rewrite(guard));
  }
  return part;
}

CaseProduct lanes::casesOf(const AccessPart &part, ArrayRef<Expr> nodes) {
  SmallVector<Cases, 4> cases;
  for (Expr node : nodes) {
    if (node->op != Operator::Variable)
      continue;
    auto [low, high, step] = node->facts;
    int64_t first = divideCeilSigned(low, step),
            last = divideFloorSigned(high, step);
    int64_t count =
        std::min(node->facts.isBounded() ? last - first + 1 : kUnbounded,
                 periodOf(part, nodes, node).value_or(kUnbounded));
    // Any period will do, and the one nearest 0 cannot overflow.
    first = std::max(first, std::min<int64_t>(0, last - (count - 1)));
    cases.resize(std::max<size_t>(cases.size(), node->constant + 1));
    cases[node->constant] = {first * step, step, count};
  }
  return {std::move(cases)};
}
