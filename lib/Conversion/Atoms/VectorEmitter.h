//===- VectorEmitter.h - Emitting the plan of a vector atom ---------------===//

#ifndef TF_LIB_CONVERSION_ATOMS_VECTOREMITTER_H
#define TF_LIB_CONVERSION_ATOMS_VECTOREMITTER_H

#include "Addresses.h"
#include "AtomEmitter.h"
#include "Instructions.h"
#include "Predicates.h"

namespace tf {

/// The addresses and predicates of one path, which all its accesses share.
struct PathContext {
  /// `declared` has the types as the op has them, with nothing assumed.
  PathContext(Emitter &emitter, const Target &target, const Path &path,
              const Transfer &declared, const CopyOperands &operands);

  /// The instruction for an access, at the address where its vector starts.
  Instruction instructionFor(Role role, const Access &access);
  Instruction instructionAt(mlir::Value pointer, Role role,
                            const Access &access);

  Emitter &emitter;
  const Target &target;
  const Path &path;
  const CopyOperands &operands;
  Predicates predicates;
  ByRole<std::optional<Addresses>> addresses;
};

/// The defaults are those of ld and st.
class VectorEmitter : public AtomEmitter {
public:
  llvm::Expected<mlir::Value> emit(Emitter &emitter,
                                   const CopyToEmit &copy) const final;

  /// Moves the thread's values through its registers with `load` and `store`.
  /// The result is the vector of words of a destination in registers, if any.
  virtual llvm::SmallVector<mlir::Value> emitPath(PathContext &context) const;
  /// A thread that does not run the access gets `otherwise`.
  virtual Words load(PathContext &context, const Access &access,
                     llvm::function_ref<Words()> otherwise) const;
  virtual void store(PathContext &context, const Access &access,
                     llvm::ArrayRef<Integer> words) const;
};

/// Emits each path under its conditions, by the emitter of the path's atom.
mlir::Value emitPlan(Emitter &emitter, const Target &target, const Plan &plan,
                     const CopyOperands &operands);

} // namespace tf

#endif // TF_LIB_CONVERSION_ATOMS_VECTOREMITTER_H
