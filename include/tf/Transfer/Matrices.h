//===- Matrices.h - The rows of ldmatrix and stmatrix ---------------------===//

#ifndef TF_TRANSFER_MATRICES_H
#define TF_TRANSFER_MATRICES_H

#include "tf/Transfer/Plan.h"

namespace tf {

/// Who holds the first element of a row of a matrix.
template <typename Int>
struct MatrixRow {
  /// Within the warp.
  Int lane;
  /// An index into the access's values.
  Int position;
};

/// The row whose address the lane `suppliedBy` gives to ldmatrix or stmatrix.
template <typename Int>
MatrixRow<Int> matrixRowOf(const Target &target, bool transposed,
                           int elementBits, Int suppliedBy) {
  Int rows(target.matrixRows.value), perRegister(kRegisterBits / elementBits);
  Int row = suppliedBy % rows, first = suppliedBy / rows * perRegister;
  if (!transposed)
    return {row * Int(kWarpLanes / target.matrixRows), first};
  return {row / perRegister, first + row % perRegister};
}

} // namespace tf

#endif // TF_TRANSFER_MATRICES_H
