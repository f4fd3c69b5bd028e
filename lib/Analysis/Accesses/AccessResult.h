//===- AccessResult.h - An access's figures and causes --------------------===//

#ifndef TF_LIB_ANALYSIS_ACCESSES_ACCESSRESULT_H
#define TF_LIB_ANALYSIS_ACCESSES_ACCESSRESULT_H

#include "LoweredAccess.h"

namespace tf::lanes {

struct AccessResult {
  TransferResult transfer;
  /// Some execution by a block may make no request.
  bool mayIdle = false;
};

/// The parts of `access` are canonical, and `partBounds` are theirs.
AccessResult resultOf(const LoweredAccess &access,
                      llvm::ArrayRef<const CostBounds *> partBounds,
                      bool withCauses);

} // namespace tf::lanes

#endif // TF_LIB_ANALYSIS_ACCESSES_ACCESSRESULT_H
