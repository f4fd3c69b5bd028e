//===- Tiles.h - Tiles that give both sides long runs ---------------------===//

#ifndef TF_LIB_PLANNER_TILES_H
#define TF_LIB_PLANNER_TILES_H

#include "Box.h"

namespace tf::planner {

/// For each axis, the multiple that keeps the tiles of these sides as aligned
/// as their tensors allow, up to a sector.
Shape grainsOf(const Box &box, llvm::ArrayRef<Role> roles,
               const Target &target);

/// The tile that takes about `wanted` elements along each side's fastest axes.
/// It spans as many axes as that needs, keeps what alignment it can, and
/// overlaps its neighbours little.
Tile growTile(const Box &box, ByRole<int64_t> wanted, const Target &target);

/// Every distinct tile of growTile's kind that a block can hold. One whose rows
/// would end within sectors of the destination is listed again with a seam.
std::vector<Tile> listTiles(const Box &box, const Target &target);

} // namespace tf::planner

#endif // TF_LIB_PLANNER_TILES_H
