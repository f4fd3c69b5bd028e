//===- Notes.h - Texts in a result that the gate recognizes ---------------===//
//
// Each of the notes states an assumption that release 0.1.0 did not make. A
// baseline of that release has other figures wherever one applies, so the gate
// does not compare them.
//
//===----------------------------------------------------------------------===//

#ifndef TF_MODEL_NOTES_H
#define TF_MODEL_NOTES_H

#include "llvm/ADT/StringRef.h"

namespace tf {

// These are notes of a whole launch.
inline constexpr llvm::StringLiteral kClusterGridNote =
    "the given grid counts clusters, as the kernel's launch does";
inline constexpr llvm::StringLiteral kMbarrierTestNote =
    "a test of an mbarrier fails while its phase is open";
inline constexpr llvm::StringLiteral kStructFieldNote =
    "in a struct, null takes 8 B, and true or false 1 B";

// A note of one transfer starts with one of these.
inline constexpr llvm::StringLiteral kTensorMemoryNote =
    "the pasted atom moves tensor memory, so it gives only the layout of its "
    "registers";
inline constexpr llvm::StringLiteral kTritonWidthNote = "Triton sets the width";
inline constexpr llvm::StringLiteral kTransposedBoxesNote =
    "a transposed nvmma_shared with no swizzle is laid out as in Triton 3.9";

/// The cause of waste in requests that could not be better one by one.
inline constexpr llvm::StringLiteral kArrayWalkCause =
    "a warp goes through an array a few bytes a request, where its lanes could "
    "take whole sectors together";

/// The reason of an estimate that follows from the rule for cp.async.
inline constexpr llvm::StringLiteral kAsyncFillDoubt =
    "whether ptxas sees that each source size is all or nothing is not certain";

/// Starts the reason of an estimate that has no figures since the model has no
/// rule for it. Unlike an Uncosted access, it makes requests that the hardware
/// counts, so the totals are not exact either.
inline constexpr llvm::StringLiteral kLeftOutOfTotals =
    "left out of the totals: ";

} // namespace tf

#endif // TF_MODEL_NOTES_H
