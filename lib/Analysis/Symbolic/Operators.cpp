//===- Operators.cpp - What each operator does to numbers and to facts ----===//

#include "Expression.h"

#include "llvm/Support/MathExtras.h"

#include <bit>
#include <numeric>

using namespace tf::lanes;

using Wide = __int128;

/// The shift that makes kUnbounded.
constexpr int64_t kLongestShift = 62;

int64_t tf::lanes::applyOperator(Operator op, int64_t a, int64_t b, int64_t c) {
  auto quotient = [&]() -> uint64_t {
    if (b == 0 || b == -1)
      return uint64_t(a) * b;
    return llvm::divideFloorSigned(a, b);
  };
  switch (op) {
  case Operator::Multiply:
    return uint64_t(a) * b;
  case Operator::Divide:
    return quotient();
  case Operator::Modulo:
    return b ? a - quotient() * b : 0;
  case Operator::And:
    return a & b;
  case Operator::Or:
    return a | b;
  case Operator::Xor:
    return a ^ b;
  case Operator::Min:
    return std::min(a, b);
  case Operator::Max:
    return std::max(a, b);
  case Operator::PowerOfTwo:
    return int64_t{1} << std::clamp<int64_t>(a, 0, kLongestShift);
  case Operator::IsNegative:
    return a < 0;
  case Operator::IsZero:
    return a == 0;
  case Operator::Select:
    return a ? b : c;
  default:
    llvm_unreachable("sums and leaves are no steps");
  }
}

static int64_t saturate(Wide value) {
  return std::clamp<Wide>(value, -kUnbounded, kUnbounded);
}

static IntegerFacts exactly(int64_t value) {
  return {saturate(value), saturate(value), std::abs(saturate(value))};
}

static IntegerFacts productOf(const IntegerFacts &a, const IntegerFacts &b) {
  auto [low, high] = std::minmax({Wide(a.low) * b.low, Wide(a.low) * b.high,
                                  Wide(a.high) * b.low, Wide(a.high) * b.high});
  Wide divisor = Wide(a.divisor) * b.divisor;
  return {saturate(low), saturate(high),
          divisor < kUnbounded ? int64_t(divisor) : a.divisor};
}

static IntegerFacts sumOf(const Node &node) {
  IntegerFacts sum = exactly(node.constant);
  for (const Term &term : node.terms) {
    IntegerFacts added = productOf(term.node->facts, exactly(term.factor));
    sum.low = std::min(sum.low, added.low) == -kUnbounded
                  ? -kUnbounded
                  : saturate(Wide(sum.low) + added.low);
    sum.high = std::max(sum.high, added.high) == kUnbounded
                   ? kUnbounded
                   : saturate(Wide(sum.high) + added.high);
    sum.divisor = std::gcd(sum.divisor, added.divisor);
  }
  return sum;
}

/// Division by zero is undefined, so a divisor from 0 up is one from 1 up.
static IntegerFacts quotientOf(const IntegerFacts &a, const IntegerFacts &b) {
  if (b.low < 0 || b.high == 0) {
    int64_t most = std::max(-a.low, a.high);
    return {-most, most};
  }
  auto end = [&](int64_t value, bool outwards) {
    return std::abs(value) == kUnbounded
               ? value
               : llvm::divideFloorSigned(
                     value, outwards ? std::max<int64_t>(b.low, 1) : b.high);
  };
  return {end(a.low, a.low < 0), end(a.high, a.high > 0)};
}

static IntegerFacts remainderOf(const IntegerFacts &a, const IntegerFacts &b) {
  int64_t divisor = std::max<int64_t>(std::gcd(a.divisor, b.divisor), 1);
  if (b.low < 0 || b.high == 0)
    return {b.low, std::max<int64_t>(b.high, 0), divisor};
  int64_t high = b.high == kUnbounded ? kUnbounded : b.high - divisor;
  return {0, a.low >= 0 ? std::min(high, a.high) : high, divisor};
}

static IntegerFacts bitsOf(Operator op, const IntegerFacts &a,
                           const IntegerFacts &b) {
  auto [lesser, greater] =
      std::minmax({a.alignment(kUnbounded), b.alignment(kUnbounded)});
  if (op == Operator::And && (a.low >= 0 || b.low >= 0))
    return {0,
            std::min(a.low >= 0 ? a.high : kUnbounded,
                     b.low >= 0 ? b.high : kUnbounded),
            greater};
  int64_t reach = saturate(std::bit_ceil(
      uint64_t(std::max({a.high + 1, b.high + 1, -a.low, -b.low}))));
  return {a.low < 0 || b.low < 0 ? -reach : 0,
          reach == kUnbounded ? reach : reach - 1, lesser};
}

IntegerFacts tf::lanes::inferFacts(const Node &node) {
  if (node.op == Operator::Sum)
    return sumOf(node);
  // Select's condition says nothing of its value.
  const IntegerFacts &a = node.operand(node.op == Operator::Select)->facts;
  const IntegerFacts &b = node.terms.back().node->facts;
  int64_t divisor = std::gcd(a.divisor, b.divisor);
  switch (node.op) {
  case Operator::Multiply:
    return productOf(a, b);
  case Operator::Divide:
    return quotientOf(a, b);
  case Operator::Modulo:
    return remainderOf(a, b);
  case Operator::Min:
    return {std::min(a.low, b.low), std::min(a.high, b.high), divisor};
  case Operator::Max:
    return {std::max(a.low, b.low), std::max(a.high, b.high), divisor};
  case Operator::Select:
    return {std::min(a.low, b.low), std::max(a.high, b.high), divisor};
  case Operator::PowerOfTwo: {
    int64_t least = applyOperator(node.op, a.low, 0, 0);
    return {least, applyOperator(node.op, a.high, 0, 0), least};
  }
  case Operator::IsNegative:
    return {a.high < 0, a.low < 0};
  case Operator::IsZero:
    return {0, a.low <= 0 && a.high >= 0};
  default:
    return bitsOf(node.op, a, b);
  }
}
