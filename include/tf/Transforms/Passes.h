//===- Passes.h - Passes that analyze and complete copies -----------------===//

#ifndef TF_TRANSFORMS_PASSES_H
#define TF_TRANSFORMS_PASSES_H

#include "tf/Report/Options.h"

#include "mlir/Pass/Pass.h"

namespace tf {

#define GEN_PASS_DECL
#include "tf/Transforms/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "tf/Transforms/Passes.h.inc"

/// The category of the analysis's remarks, for --remarks-filter.
inline constexpr llvm::StringLiteral kRemarkCategory = "tf-transfer-efficiency";

/// The gravest outcome of any report or gate that a pass has run in this
/// process. A pass can only fail or succeed, so a tool exits with this.
ExitCode gravestGateOutcome();

} // namespace tf

#endif // TF_TRANSFORMS_PASSES_H
