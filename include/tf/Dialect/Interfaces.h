//===- Interfaces.h - What the analysis needs of copies and layouts -------===//

#ifndef TF_DIALECT_INTERFACES_H
#define TF_DIALECT_INTERFACES_H

#include "tf/Layout/ShardLayout.h"
#include "tf/Layout/Views.h"

#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"

#include "tf/Dialect/AttrInterfaces.h.inc"
#include "tf/Dialect/Enums.h.inc"

namespace tf {

struct CopySide {
  /// Reports name the buffer that it is a view of. It may be null.
  mlir::Value value;
  TileSpace space = TileSpace::Global;
  mlir::Type elementType;
  LayoutAttrInterface layout;
  /// In memory: a power of two that divides the base address.
  int64_t alignBytes = 0;
};

/// The fields mean what the clauses of tf.copy mean, and are empty, null or 0
/// where not given. They refer to storage that outlives the op.
struct CopyDescription {
  llvm::ArrayRef<int64_t> shape;
  CopySide source, destination;
  bool asynchronous = false;
  LayoutAttrInterface split;
  llvm::StringRef via;
  int64_t widthBytes = 0;
  /// An entry of -n is a run-time multiple of n.
  llvm::ArrayRef<int64_t> valid;
  llvm::StringRef name;
  bool fillsWithZero = true;
  /// Rows of the first global side are picked by run-time indices.
  bool picksRows = false;

  bool hasOpenSplit() const {
    return !split && via != "tma" && via != "spans" && via != "sectors" &&
           source.space != TileSpace::Register &&
           destination.space != TileSpace::Register;
  }
};

} // namespace tf

#include "tf/Dialect/OpInterfaces.h.inc"

#endif // TF_DIALECT_INTERFACES_H
