//===- Masking.h - The part of a tile that copies touch -------------------===//

#ifndef TF_LIB_DIALECT_MASKING_H
#define TF_LIB_DIALECT_MASKING_H

#include "tf/Dialect/Types.h"

namespace tf {

/// The shape of `tile`; or less, if it is global and all of its users are
/// copies with `valid` extents. Such a tile may overhang what it is part of.
Shape touchedExtents(mlir::TypedValue<TileType> tile);

} // namespace tf

#endif // TF_LIB_DIALECT_MASKING_H
