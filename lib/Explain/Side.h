//===- Side.h - One side of a copy, from text -----------------------------===//

#ifndef TF_LIB_EXPLAIN_SIDE_H
#define TF_LIB_EXPLAIN_SIDE_H

#include "Split.h"
#include "tf/Explain/ElementType.h"
#include "tf/Transfer/Transfer.h"

namespace tf {

enum class SwizzleUnit : uint8_t { Elements, Bytes };

/// What the rest of the copy says about a side.
struct SideContext {
  std::optional<ElementType> type;
  std::optional<SwizzleUnit> swizzleUnit;
  std::optional<MmaOperand> operand;
  /// What is read from an MMA's registers is its accumulator, unless it says.
  bool isSource = false;
  /// The text is a split between two memories, and names no space.
  bool isSplit = false;
  /// A global tensor's base must stay at its printed address.
  bool keepsPointer = false;
  /// For one of Triton's encodings that comes with no shape.
  Shape tile;
  /// If set, the text leaves out the side's layout.
  std::optional<ComposedLayout> layout;
};

struct Side {
  /// Without its shard, and without its element size if `type` is unset.
  Operand operand;
  std::optional<ElementType> type;
  /// For registers; unset if the text is the bare word.
  std::optional<Split> split;
  /// CuTe printed it with its pointer.
  bool isTensor = false;
  /// Only its space is known, until it is read again with a tile.
  bool needsTile = false;
  std::vector<std::string> notes;
};

llvm::Expected<Side> parseSide(llvm::StringRef text,
                               const SideContext &context);
SwizzleUnit parseSwizzleUnit(Parser &parser);

} // namespace tf

#endif // TF_LIB_EXPLAIN_SIDE_H
