//===- Expression.h - Integers as functions of the thread -----------------===//
//
// An expression gives each thread of a block an integer. Its leaves are the
// thread's number and unknowns: run-time values that all lanes of a warp share.
// Sums are kept flat and multiples move out of divisions and bit operations, so
//
//   (thread + 128 * block) % 8 ^ 3   becomes   thread % 8 ^ 3,
//
// and most addresses end as a function of the thread plus a sum of unknowns.
// Equal expressions of one pool are the same pointer.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_ANALYSIS_SYMBOLIC_EXPRESSION_H
#define TF_LIB_ANALYSIS_SYMBOLIC_EXPRESSION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Allocator.h"

namespace tf::lanes {

/// As the end of a range, it stands for no end.
inline constexpr int64_t kUnbounded = int64_t{1} << 62;

/// What holds for every value of an expression.
struct IntegerFacts {
  int64_t low = -kUnbounded, high = kUnbounded;
  /// It divides every value, and is 0 only for the constant 0.
  int64_t divisor = 1;

  bool isBounded() const { return low > -kUnbounded && high < kUnbounded; }
  /// The greatest power of two, up to `limit`, that divides every value.
  int64_t alignment(int64_t limit) const {
    return (divisor | limit) & -(divisor | limit);
  }
  bool operator==(const IntegerFacts &) const = default;
};

/// Where unknowns come from, one bit each.
enum Origin : uint8_t {
  kBufferStart = 1,
  kBlockIndex = 2,
  kLoopIndex = 4,
  kBufferShape = 8,
  kScalar = 16,
  /// This is set beside another bit, if the unknown may differ from warp to
  /// warp.
  kPerWarp = 32
};

enum class Operator : uint8_t {
  /// The value is `constant` plus the terms.
  Sum,
  Thread,
  Unknown,
  /// An unknown that stands for a sum of others; `constant` numbers it.
  Variable,
  /// It differs between lanes in a way that cannot be followed.
  Opaque,
  Multiply,
  /// These two round down.
  Divide,
  Modulo,
  And,
  Or,
  Xor,
  Min,
  Max,
  PowerOfTwo,
  /// These two give 0 or 1.
  IsNegative,
  IsZero,
  Select
};

struct Node;
using Expr = const Node *;

struct Term {
  Expr node;
  int64_t factor = 1;
  bool operator==(const Term &) const = default;
};

struct Node {
  Operator op = Operator::Sum;
  bool hasThread = false;
  /// The Origin bits of its unknowns.
  uint8_t origins = 0;
  uint16_t depth = 0;
  /// It is greater than the id of each operand.
  unsigned id = 0;
  unsigned hash = 0;
  int64_t constant = 0;
  IntegerFacts facts;
  /// The terms of a sum, by id, or else the operands.
  llvm::ArrayRef<Term> terms;
  /// Why it is opaque: "a value loaded from memory".
  llvm::StringRef reason;

  Expr operand(size_t index) const { return terms[index].node; }
  bool isOpaque() const { return op == Operator::Opaque; }
  bool isConstant() const { return op == Operator::Sum && terms.empty(); }
  bool is(int64_t value) const { return isConstant() && constant == value; }
  bool isSameInBlock() const { return !hasThread && !(origins & kPerWarp); }
};

/// Applies any operator from Multiply on to as many of the numbers as it takes.
/// It never traps: division by zero gives 0.
int64_t applyOperator(Operator op, int64_t a, int64_t b, int64_t c);
/// The range and the divisor of a node, from those of its operands. Most nodes
/// are parts of rewritten sums, and so have no IR value that MLIR could bound.
IntegerFacts inferFacts(const Node &node);

/// Makes and owns expressions. An opaque operand makes the result opaque.
class ExpressionPool {
public:
  Expr constant(int64_t value);
  Expr thread(int64_t threads);
  /// Each call makes a new unknown, which is independent of all others.
  Expr unknown(unsigned origins, IntegerFacts facts = {});
  Expr variable(int number, unsigned origins, IntegerFacts facts);
  Expr opaque(const llvm::Twine &reason);

  Expr sum(llvm::ArrayRef<Term> terms, int64_t constant = 0);
  Expr add(Expr a, Expr b) { return sum({{a}, {b}}); }
  Expr add(Expr a, int64_t b) { return b ? sum(Term{a}, b) : a; }
  Expr subtract(Expr a, Expr b) { return sum({{a}, {b, -1}}); }
  Expr multiply(Expr a, int64_t b) { return b == 1 ? a : sum(Term{a, b}); }
  Expr multiply(Expr a, Expr b);
  Expr divide(Expr a, Expr b);
  Expr divide(Expr a, int64_t b) { return divide(a, constant(b)); }
  Expr divideUp(Expr a, Expr b) { return divide(sum({{a}, {b}}, -1), b); }
  Expr modulo(Expr a, Expr b);
  Expr modulo(Expr a, int64_t b) { return modulo(a, constant(b)); }
  /// `op` must be And, Or or Xor.
  Expr bitwise(Operator op, Expr a, Expr b);
  Expr both(Expr a, Expr b) { return bitwise(Operator::And, a, b); }
  Expr negate(Expr condition) { return sum(Term{condition, -1}, 1); }
  Expr min(Expr a, Expr b);
  Expr max(Expr a, Expr b);
  /// `values` must not be empty.
  Expr min(llvm::ArrayRef<Expr> values);
  Expr max(llvm::ArrayRef<Expr> values);
  Expr isNegative(Expr a) { return apply(Operator::IsNegative, a); }
  Expr less(Expr a, Expr b) { return isNegative(subtract(a, b)); }
  Expr equal(Expr a, Expr b) { return apply(Operator::IsZero, subtract(a, b)); }
  Expr select(Expr condition, Expr a, Expr b);
  /// Applies any operator from Multiply on, and simplifies the result only if
  /// its range is one number.
  Expr apply(Operator op, llvm::ArrayRef<Expr> operands);

  /// Splits `a` into the terms that `wanted` accepts, and the others with the
  /// constant.
  std::pair<Expr, Expr> partition(Expr a,
                                  llvm::function_ref<bool(Term)> wanted);
  /// Splits `a` into the terms without the thread, and the others with the
  /// constant.
  std::pair<Expr, Expr> splitOffUniform(Expr a);
  /// Whether all lanes of each warp are known to agree.
  bool isSameInWarp(Expr a);

private:
  struct NodeInfo : llvm::DenseMapInfo<Expr> {
    static unsigned getHashValue(Expr node) { return node->hash; }
    static unsigned getHashValue(const Node &node) { return node.hash; }
    static bool isEqual(Expr a, Expr b) { return a == b; }
    static bool isEqual(const Node &a, Expr b);
  };

  Expr keep(Node node);
  Expr intern(Node node);
  Expr finish(Node node);
  /// Returns q and r such that `a` is `divisor` times q, plus r.
  std::pair<Expr, Expr> splitOffMultiples(Expr a, int64_t divisor);
  Expr multiplyParts(Expr a, Expr b);

  llvm::BumpPtrAllocator allocator;
  llvm::DenseSet<Expr, NodeInfo> nodes;
  llvm::DenseMap<Expr, bool> sameInWarp;
  unsigned nodeCount = 0;
};

/// The terms of `a` if it is a sum, or else `a` as the only one.
llvm::SmallVector<Term, 4> termsOf(Expr a);

} // namespace tf::lanes

#endif // TF_LIB_ANALYSIS_SYMBOLIC_EXPRESSION_H
