//===- Tile.h - The tile that a copy's sides have in common ---------------===//
//
// People paste whole tensors: a global one with a mode for the k-steps, a
// shared one with a mode for the stages, or one of run-time extents. One copy
// moves one tile of them.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_EXPLAIN_TILE_H
#define TF_LIB_EXPLAIN_TILE_H

#include "Side.h"

namespace tf {

/// Cuts the layouts of `memories`, one or two, down to one tile and returns its
/// shape. Says what it cut in their notes. `split` may be null. With
/// `mustBeWhole` nothing is cut, and a tensor that would need it is an error.
llvm::Expected<Shape> cutToTile(llvm::ArrayRef<Side *> memories,
                                const Split *split, bool mustBeWhole);

} // namespace tf

#endif // TF_LIB_EXPLAIN_TILE_H
