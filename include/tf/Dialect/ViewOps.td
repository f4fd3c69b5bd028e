//===- ViewOps.td - Other ways to see a tile in memory --------------------===//

#ifndef TF_DIALECT_VIEWOPS_TD
#define TF_DIALECT_VIEWOPS_TD

include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"
include "tf/Dialect/Types.td"

class TF_ViewOp<string mnemonic> : TF_Op<mnemonic, [
    Pure, ViewLikeOpInterface,
    DeclareOpInterfaceMethods<TF_TileViewOpInterface>]> {
  let results = (outs TF_MemoryTile:$result);
  let hasVerifier = 1;
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    ::mlir::Value getViewSource() { return getSource(); }
  }];
}

def TF_WindowOp : TF_ViewOp<"window"> {
  let summary = "A part of a tile";
  let description = [{
    The first list has the start in each dimension, and the second the extents.
    A start is a number of elements, or `%index * step`, or
    `%index * step + offset`. A bare `%index` counts whole windows: its step is
    the extent. An extent of `?` keeps all of its dimension. `drop` lists
    dimensions of extent 1 to leave out.

    Indices are never negative, and the elements that copies touch must lie in
    the source. As with every view, the result type is inferred; one that is
    written after `->` may only promise less.

    ```mlir
    %tile = tf.window %matrix[%row, %k] [128, 64] : !matrix
    %halo = tf.window %line[%block * 256 + 1] [258] : !line
    %stage = tf.window %stages[%s, 0, 0] [1, 128, 64] drop [0] : !stages
    ```
  }];
  let arguments = (ins TF_MemoryTile:$source, Variadic<Index>:$indices,
                       DenseI64ArrayAttr:$steps, DenseI64ArrayAttr:$offsets,
                       DenseI64ArrayAttr:$extents,
                       OptionalAttr<DenseI64ArrayAttr>:$drop);
}

def TF_PermuteOp : TF_ViewOp<"permute"> {
  let summary = "A tile with its dimensions in another order";
  let description = [{
    Dimension i of the result is dimension `order[i]` of the source.

    ```mlir
    %transposed = tf.permute %tile [1, 0] : !tile
    ```
  }];
  let arguments = (ins TF_MemoryTile:$source, DenseI64ArrayAttr:$order);
}

def TF_ReshapeOp : TF_ViewOp<"reshape"> {
  let summary = "A tile's elements in another shape";
  let description = [{
    Each element keeps its column-major index, as in CuTe, or with `row_major`
    its row-major one, as in NumPy. It is an error if no layout describes that.

    ```mlir
    %heads = tf.reshape %tile [128, 4, 16] row_major : !tile
    ```
  }];
  let arguments = (ins TF_MemoryTile:$source, DenseI64ArrayAttr:$shape,
                       UnitAttr:$row_major);
}

def TF_BroadcastOp : TF_ViewOp<"broadcast"> {
  let summary = "A tile repeated";
  let description = [{
    Repeats dimensions of extent 1 and adds dimensions in front, as NumPy does.
    The result can be read but not written.

    ```mlir
    %rows = tf.broadcast %bias [128, 64] : !bias
    ```
  }];
  let arguments = (ins TF_MemoryTile:$source, DenseI64ArrayAttr:$shape);
}

def TF_StridedOp : TF_Op<"strided", [
    Pure, ViewLikeOpInterface,
    DeclareOpInterfaceMethods<TF_TileViewOpInterface>]> {
  let summary = "Another layout over a tile's memory";
  let description = [{
    As PyTorch's `as_strided`. The result's layout counts from the source's
    base, which an index first moves by `%index * step` elements. Both layouts
    are static and have no swizzle, and the result stays between the source's
    first and last element.

    ```mlir
    %tile = tf.strided %tensor[%start * 64] : !tensor -> !tile
    ```
  }];
  let arguments = (ins TF_MemoryTile:$source, Optional<Index>:$index,
                       DefaultValuedAttr<I64Attr, "1">:$step);
  let results = (outs TF_MemoryTile:$result);
  let assemblyFormat = [{
    $source (`[` $index^ (`*` $step^)? `]`)? attr-dict `:`
    qualified(type($source)) `->` qualified(type($result))
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    ::mlir::Value getViewSource() { return getSource(); }
  }];
}

#endif // TF_DIALECT_VIEWOPS_TD
