//===- AccessPart.h - Instructions that share an address and a guard ------===//
//
// An upstream op is one or more parts. A part is first made canonical, so that
// equal ones are costed once, and then costed in every case of its variables.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_ANALYSIS_ACCESSES_ACCESSPART_H
#define TF_LIB_ANALYSIS_ACCESSES_ACCESSPART_H

#include "Symbolic/Expression.h"
#include "tf/Model/RunTimeCases.h"

namespace tf::lanes {

struct AccessPart {
  /// One instruction.
  struct Piece {
    int64_t offsetBytes;
    int widthBytes;
  };

  const Target *target = nullptr;
  int threads = 0;
  Traffic traffic = Traffic::GlobalLoad;
  SharedOperation operation = SharedOperation::Load;
  /// Each thread's byte address.
  Expr address = nullptr;
  /// The program promises that it divides `address`.
  int alignBytes = 1;
  llvm::SmallVector<Piece, 4> pieces;
  /// A lane takes part where none of them is 0.
  llvm::SmallVector<Expr, 2> guards;
  /// Only cp.async has these: the bytes that each lane reads, and the address
  /// of the other side if that changes this side's figures.
  Expr sourceBytes = nullptr;
  Expr otherSide = nullptr;
  bool bypassesL1 = false;

  /// What is left of guards that were taken out: the whole block may skip the
  /// part, or any of its lanes may.
  bool blockMayIdle = false;
  bool lanesMayIdle = false;

  /// The address, and then the other expressions that are set.
  llvm::SmallVector<Expr, 4> roots() const;
  /// What the figures, and the promised alignment, are sensitive to.
  Sensitivity sensitivity() const;
};

/// Replaces unknowns with variables, and drops what changes no figure. Every
/// case of the part is a case of the result. Only guards may be opaque.
AccessPart canonicalize(ExpressionPool &pool, AccessPart part);

/// Gives each variable enough values to show every figure of a canonical part.
/// `nodes` are all of its expressions, operands first. A count may be
/// kUnbounded.
CaseProduct casesOf(const AccessPart &part, llvm::ArrayRef<Expr> nodes);

/// The figures of one execution by one block, over all run-time values.
struct CostBounds {
  /// They range over the cases that make a request, and are 0 if none does.
  SideFigures best, worst;
  /// Some case makes no request.
  bool mayIdle = false;
  /// No case has the alignment that the program promises.
  bool neverAligned = false;
  /// The cases were too many, so the bound holds for any addresses.
  bool isCoarse = false;
  /// The most wasteful request that was seen.
  std::optional<SampleRequest> sample;
};

/// Costs a canonical part in each of its cases. It may run on any thread.
CostBounds boundsOf(const AccessPart &part);

/// The sum of terms whose cases are independent.
CostBounds sumOfBounds(const Target &target,
                       llvm::ArrayRef<const CostBounds *> terms);

} // namespace tf::lanes

#endif // TF_LIB_ANALYSIS_ACCESSES_ACCESSPART_H
