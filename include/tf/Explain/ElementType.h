//===- ElementType.h - Element types by their usual names -----------------===//

#ifndef TF_EXPLAIN_ELEMENTTYPE_H
#define TF_EXPLAIN_ELEMENTTYPE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace tf {

struct ElementType {
  /// "bf16", or "16-bit" where only the size is known.
  llvm::StringRef name;
  int bits = 0;
  /// As MLIR spells it.
  llvm::StringRef irName;

  bool operator==(const ElementType &) const = default;
};

/// One byte, which a conversion sets to 1 for any value but zero.
inline constexpr ElementType kBoolType{"bool", 8, "ui8"};

/// Takes the spellings of MLIR, PTX, CUDA, CUTLASS, PyTorch, NumPy and Triton.
llvm::Expected<ElementType> parseElementType(llvm::StringRef spelling);
/// The type of a pointer that CuTe C++ prints with only its size.
llvm::Expected<ElementType> elementTypeOfSize(int64_t bits);

} // namespace tf

#endif // TF_EXPLAIN_ELEMENTTYPE_H
