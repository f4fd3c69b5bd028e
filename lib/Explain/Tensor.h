//===- Tensor.h - Layouts in memory, as CuTe prints them ------------------===//

#ifndef TF_LIB_EXPLAIN_TENSOR_H
#define TF_LIB_EXPLAIN_TENSOR_H

#include "Side.h"

namespace tf {

/// All that the text of a tensor or a layout says.
struct Tensor {
  /// Its swizzle is as written, and acts on `unit`.
  ComposedLayout layout;
  /// Unset where the text leaves it open.
  std::optional<SwizzleUnit> unit = SwizzleUnit::Elements;

  bool hasPointer = false;
  std::optional<Space> space;
  std::optional<ElementType> type;
  std::optional<uint64_t> address;
  std::optional<int64_t> alignBytes;
};

/// The space that a word such as "global", "smem" or "registers" names.
std::optional<Space> lookupSpace(llvm::StringRef word);
/// A layout, with or without a swizzle and a pointer.
Tensor parseTensor(Parser &parser);

/// Gives a global tensor the alignment of its printed address, unless it states
/// one, so that placeTensor leaves its base there.
void alignAsPrinted(Tensor &tensor);

/// The tensor as the analysis takes it: with its swizzle on elements and its
/// address as an offset. Requires `unit`, and `type` with an address or a
/// swizzle on bytes. Adds what it assumes to `notes`.
llvm::Expected<Operand> placeTensor(const Tensor &tensor, Space space,
                                    std::vector<std::string> &notes);

} // namespace tf

#endif // TF_LIB_EXPLAIN_TENSOR_H
