//===- Masking.cpp - The part of a tile that copies touch -----------------===//

#include "Masking.h"

#include "tf/Dialect/Ops.h"

using namespace mlir;
using namespace tf;

Shape tf::touchedExtents(TypedValue<TileType> tile) {
  ArrayRef<int64_t> shape = tile.getType().getShape();
  if (tile.getType().getSpace() != TileSpace::Global || tile.use_empty())
    return Shape(shape);
  Shape touched(shape.size(), 1);
  // Users are not verified yet, so nothing but the attribute is read.
  for (Operation *user : tile.getUsers()) {
    auto valid = user->getAttrOfType<DenseI64ArrayAttr>("valid");
    if (!isa<CopyOp, AsyncCopyOp, LoadOp, StoreOp>(user) || !valid ||
        size_t(valid.size()) != shape.size())
      return Shape(shape);
    for (auto [most, extent, whole] :
         llvm::zip_equal(touched, valid.asArrayRef(), shape))
      most =
          std::min(std::max(most, extent), whole); // A run-time one adds none.
  }
  return touched;
}
