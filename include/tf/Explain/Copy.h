//===- Copy.h - From a copy as users write it to a Transfer ---------------===//
//
// docs/reference/tf-explain.md has the syntax of each field.
//
//===----------------------------------------------------------------------===//

#ifndef TF_EXPLAIN_COPY_H
#define TF_EXPLAIN_COPY_H

#include "tf/Explain/ElementType.h"
#include "tf/Layout/Slice.h"
#include "tf/Model/Result.h"
#include "tf/Transfer/Transfer.h"

namespace tf {

/// The threads that share a copy whose split is open, unless it says.
inline constexpr int kDefaultBlockThreads = 256;

/// One field for each flag of tf-explain. An empty one is not given.
struct CopyText {
  std::string dtype, to, src, dst, threads, tiler, via, width, valid;
  std::string swizzleUnit, operand;
  /// The layout of a side that the caller holds as an array. That side's text
  /// then has all but its layout, as in "global align=256".
  ByRole<std::optional<ComposedLayout>> layouts;

  /// The field for a flag's name without its dashes, or null.
  std::string *find(llvm::StringRef name);
};

/// How one side of a copy sees a manifest's buffer.
struct BufferUse {
  Operand whole;
  std::optional<Selection> slice;
  bool isReadByWgmma = false, isReadByTma = false;
};

struct Copy {
  Transfer transfer;
  /// Set where blocks share two global tensors that their tiler does not
  /// divide: the whole copy, with the valid extents and one block's split.
  /// `transfer` is then the part that whole tilers cover.
  std::optional<Transfer> ragged;
  /// The copy joins two whole tensors, and is left to planCopy.
  bool isPlanned = false;
  /// Set for the sides that name a buffer.
  ByRole<std::optional<BufferUse>> buffers;
  ElementType sourceType, destinationType;
  /// A value that is too large for an 8-bit float becomes the largest finite
  /// one. Otherwise it becomes infinity, or NaN in f8e4m3.
  bool saturates = true;
  /// What the analysis cannot know: the place, names, notes and trip counts.
  TransferResult facts;

  /// Also sets whether the transfer converts.
  void setElementTypes(ElementType source, ElementType destination);
};

struct CopyOptions {
  /// What errors put before the name of a field.
  llvm::StringRef fieldPrefix = "--";
  /// The copy is to become a kernel. It must then move all of its tensors, from
  /// their own pointers. Between two global tensors, each repeat of the tiler
  /// gets its own block even if one block could do them all.
  bool wholeKernel = false;
};

/// Checks each field, and that the sides and the split fit one tile. The rest
/// is for verifyTransfer.
llvm::Expected<Copy> readCopy(const CopyText &text, CopyOptions options = {});

} // namespace tf

#endif // TF_EXPLAIN_COPY_H
