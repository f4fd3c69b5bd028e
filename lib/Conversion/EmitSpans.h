//===- EmitSpans.h - A copy by spans, as IR -------------------------------===//

#ifndef TF_LIB_CONVERSION_EMITSPANS_H
#define TF_LIB_CONVERSION_EMITSPANS_H

#include "EmitPlan.h"

namespace tf {

/// Of `operands` it reads the tiles and the thread.
llvm::Error emitSpans(Emitter &emitter, const Target &target,
                      const Transfer &transfer, const CopyOperands &operands);

} // namespace tf

#endif // TF_LIB_CONVERSION_EMITSPANS_H
