//===- AccessResult.h - An access's figures and causes --------------------===//

#ifndef TF_LIB_ANALYSIS_ACCESSRESULT_H
#define TF_LIB_ANALYSIS_ACCESSRESULT_H

#include "AccessOf.h"

namespace tf::lanes {

struct AccessResult {
  TransferResult transfer;
  /// Some execution by a block may make no request.
  bool mayIdle = false;
};

/// The parts of `access` are canonical, and `spreads` are theirs.
AccessResult resultOf(const Access &access,
                      llvm::ArrayRef<const Spread *> spreads, bool withCauses);

} // namespace tf::lanes

#endif // TF_LIB_ANALYSIS_ACCESSRESULT_H
