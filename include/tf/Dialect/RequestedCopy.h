//===- RequestedCopy.h - The copy that a planned kernel stands for --------===//
//
// Planning replaces one copy between two tensors with many copies of tiles.
// Two marks keep the request in the kernel, so that its result can be held to
// it. They stand on the ops that define the two whole tiles:
//
//   %src = tf.global %a {tf.requested_source} : ...
//   %dst = tf.global %b {tf.requested_destination} : ...
//
//===----------------------------------------------------------------------===//

#ifndef TF_DIALECT_REQUESTEDCOPY_H
#define TF_DIALECT_REQUESTEDCOPY_H

#include "llvm/ADT/StringRef.h"

namespace tf {

/// A unit attribute.
inline constexpr llvm::StringLiteral kRequestedSourceAttrName =
    "tf.requested_source";
/// A unit attribute or, if only a part of the tiles is to be copied, an array
/// of the copy's `valid` extents.
inline constexpr llvm::StringLiteral kRequestedDestinationAttrName =
    "tf.requested_destination";

} // namespace tf

#endif // TF_DIALECT_REQUESTEDCOPY_H
