//===- Instructions.h - One ld or st each ---------------------------------===//

#ifndef TF_LIB_CONVERSION_ATOMS_INSTRUCTIONS_H
#define TF_LIB_CONVERSION_ATOMS_INSTRUCTIONS_H

#include "Elements.h"

namespace tf {

struct Instruction {
  int widthBytes;
  mlir::Value pointer;
  /// Whether this thread runs it.
  Integer runs;
  bool keepApart;
  /// If not 0, a global load has L2 fetch the aligned block of so many bytes.
  int prefetchBytes = 0;
  /// It may not be narrowed, or served from another load.
  bool isWhole = false;
};

/// The number that an instruction takes for `pointer`.
Integer emitAddress(Emitter &emitter, mlir::Value pointer);

/// A thread that does not run it gets `otherwise`, which is read only then, or
/// without that no defined value.
Words emitLoad(Emitter &emitter, const Instruction &load,
               llvm::function_ref<Words()> otherwise = nullptr);
void emitStore(Emitter &emitter, const Instruction &store,
               llvm::ArrayRef<Integer> words);

inline int wordsIn(int bytes) { return llvm::divideCeil(bytes * 8, kWordBits); }
llvm::SmallVector<mlir::Value> emitWords(Emitter &emitter,
                                         llvm::ArrayRef<Integer> words);
Words wordsOf(Emitter &emitter, llvm::ArrayRef<mlir::Value> values);
/// The type in which an instruction returns `count` words, and its parts.
mlir::Type structOfWords(Emitter &emitter, int count);
llvm::SmallVector<mlir::Value> fieldsOf(Emitter &emitter, mlir::Value aggregate,
                                        int count);

/// An scf.if, unless the condition is a constant. A null `otherwise` is empty.
llvm::SmallVector<mlir::Value> emitIf(
    Emitter &emitter, Integer condition, mlir::TypeRange types,
    llvm::function_ref<llvm::SmallVector<mlir::Value>()> then,
    llvm::function_ref<llvm::SmallVector<mlir::Value>()> otherwise = nullptr);

} // namespace tf

#endif // TF_LIB_CONVERSION_ATOMS_INSTRUCTIONS_H
