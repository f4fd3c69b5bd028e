//===- Registration.h - What every tool and the plugin load ---------------===//

#ifndef TF_PIPELINES_REGISTRATION_H
#define TF_PIPELINES_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tf {

/// Adds the tf dialect, and the upstream dialects that kernels are written in
/// and lowered to. Registers TileFerry's passes and pipelines as well. It may
/// be called more than once.
void registerTileFerry(mlir::DialectRegistry &registry);

} // namespace tf

#endif // TF_PIPELINES_REGISTRATION_H
