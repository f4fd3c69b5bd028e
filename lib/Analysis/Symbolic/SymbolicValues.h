//===- SymbolicValues.h - A kernel's values as expressions ----------------===//
//
// Integers are signed, and conditions are 0 or 1. Arithmetic on run-time values
// is taken not to overflow 32 bits or more, nor to divide a negative number as
// an unsigned one. All other arithmetic wraps as its type does.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_ANALYSIS_SYMBOLIC_SYMBOLICVALUES_H
#define TF_LIB_ANALYSIS_SYMBOLIC_SYMBOLICVALUES_H

#include "Expression.h"
#include "tf/Analysis/MemoryOps.h"
#include "tf/Analysis/ValueAnalysis.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace tf::lanes {

/// The extents of a launch, as far as they are known.
struct LaunchShape {
  std::optional<LaunchExtents> block, grid;
};

using Exprs = llvm::SmallVector<Expr, 4>;

/// Where a memref's elements are.
struct MemRefView {
  MemorySpace space = MemorySpace::Unknown;
  /// The byte addresses of the buffer, and of element 0 of this view.
  Expr buffer = nullptr, start = nullptr;
  /// Both count elements.
  Exprs sizes, strides;
  /// How well LLVM can know the buffer to be aligned.
  int64_t loweredAlignBytes = 1;

  /// Whether the model has rules for its memory.
  bool isModelled() const {
    return space == MemorySpace::Global || space == MemorySpace::Shared;
  }
};

/// When and how often the ops of a block run.
struct ExecutionScope {
  /// Conditions that may differ within the thread block.
  llvm::SmallVector<Expr, 2> guards;
  /// It is complete if only the guards can keep threads away.
  TripCount trips;
};

/// The bytes from one element of a memref to the next; 0 if that is unknown.
int64_t elementBytesOf(mlir::Type elementType);

/// Follows definitions to give each integer and memref of one kernel its
/// expression. What it cannot follow becomes an unknown if `analysis` finds it
/// uniform, and is opaque otherwise.
class SymbolicValues {
public:
  SymbolicValues(ExpressionPool &pool, const ValueAnalysis &analysis,
                 mlir::Operation *kernel, LaunchShape launch,
                 bool hasUniformArguments);

  /// A scalar, or the element of a vector with this row-major number.
  Expr valueOf(mlir::Value value, int64_t element = 0);
  Expr valueOf(mlir::OpFoldResult value);
  Exprs valuesOf(mlir::ValueRange values);
  Exprs resultsOf(mlir::AffineMap map, mlir::ValueRange operands);
  MemRefView viewOf(mlir::Value memref);
  ExecutionScope scopeOf(mlir::Block *block);
  /// The address of an element, in bytes.
  Expr addressOf(const MemRefView &view, llvm::ArrayRef<Expr> indices,
                 int64_t elementBytes);
  Expr lane() { return pool.modulo(thread, kWarpLanes); }

private:
  /// One induction variable, which is `start` plus `step` times `counter`.
  struct Loop {
    Expr counter, index, guard;
    std::optional<int64_t> mostTrips;
  };

  // SymbolicValues.cpp
  Expr evaluate(mlir::Value value, int64_t element);
  Expr evaluateArgument(mlir::BlockArgument argument, int64_t element);
  Expr evaluateLaunchId(mlir::Operation *op);
  Expr evaluateAffine(mlir::OpResult result);
  Expr evaluateVector(mlir::Operation *op, int64_t element);
  Expr evaluateUnmodelled(mlir::Value value);
  Expr evaluate(mlir::AffineExpr expression, llvm::ArrayRef<Expr> dimensions,
                llvm::ArrayRef<Expr> symbols);
  Expr unknownOf(mlir::Value value, unsigned origins);
  bool isOnHost(mlir::Value value) const;
  /// The origins of a value whose expression is the same in all lanes of a
  /// warp, as that of `thread / 32` is. Any other value has none.
  std::optional<unsigned> perWarpOriginsOf(mlir::Value value);

  // ControlFlow.cpp
  Loop loopOf(mlir::Operation *op, size_t dimension);
  Expr evaluateLoopArgument(mlir::BlockArgument argument, int64_t element);
  Expr evaluateBranchResult(mlir::OpResult result, int64_t element);
  Expr conditionOf(mlir::Region &region);

  // MemRefViews.cpp
  MemRefView evaluateView(mlir::Value memref);
  MemRefView viewOfBuffer(mlir::Value memref);
  MemRefView reshape(MemRefView view, mlir::MemRefType type);
  Expr evaluateShape(mlir::OpResult result);

  /// Definitions are followed this deep, which keeps the stack small.
  static constexpr int kMaxRecursion = 200;

  ExpressionPool &pool;
  const ValueAnalysis &analysis;
  mlir::Operation *kernel;
  bool hasUniformArguments;
  Expr thread, blockThreads;
  std::array<Expr, 3> threadIds, blockSizes, blockIds, gridSizes;
  int recursion = 0;

  llvm::DenseMap<std::pair<mlir::Value, int64_t>, Expr> values;
  llvm::DenseMap<mlir::Value, MemRefView> views;
  llvm::DenseMap<mlir::Block *, ExecutionScope> scopes;
  llvm::DenseMap<std::pair<mlir::Operation *, size_t>, Loop> loops;
};

/// The result of an integer op of `arith` or `index`; null for any other op.
Expr evaluateArithmetic(ExpressionPool &pool, mlir::Operation *op,
                        llvm::function_ref<Expr(unsigned)> operand);
/// Wraps `value` around as an integer of this type would.
Expr wrapTo(ExpressionPool &pool, Expr value, mlir::Type type);
/// The width of an integer, an index, or the elements of a vector of them. It
/// is 0 for any other type.
int integerBitsOf(mlir::Type type);

} // namespace tf::lanes

#endif // TF_LIB_ANALYSIS_SYMBOLIC_SYMBOLICVALUES_H
