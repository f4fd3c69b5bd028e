//===- LoweredTile.h - A tile in memory, as IR values ---------------------===//

#ifndef TF_LIB_CONVERSION_LOWEREDTILE_H
#define TF_LIB_CONVERSION_LOWEREDTILE_H

#include "Integer.h"

namespace tf {

/// The three things of Layout/Views.h.
struct LoweredTile {
  mlir::Value base;
  Integer offsetTerm;
  llvm::SmallVector<Integer, 2> entries;

  /// Where a copy picks rows: what each of a thread's values adds to its
  /// offset.
  llvm::SmallVector<Integer, 0> rowOffsets = {};

  /// From and to the values that the type converter maps a tile to.
  static LoweredTile of(Emitter &emitter, mlir::ValueRange values);
  llvm::SmallVector<mlir::Value> values(Emitter &emitter) const;
};

/// `pointer` moved by whole bytes, rounding down.
mlir::Value advance(Emitter &emitter, mlir::Value pointer, Integer elements,
                    int elementBits);

/// The same, from a tile's base to a thread's own elements, of whole bytes.
mlir::Value advanceThread(Emitter &emitter, mlir::Value base, Integer elements,
                          int elementBits);

/// An `index` value as an i64.
Integer fromIndex(Emitter &emitter, mlir::Value index);

} // namespace tf

#endif // TF_LIB_CONVERSION_LOWEREDTILE_H
