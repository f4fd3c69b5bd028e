//===- BufferOps.td - Where tiles in memory come from ---------------------===//

#ifndef TF_DIALECT_BUFFEROPS_TD
#define TF_DIALECT_BUFFEROPS_TD

include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"
include "tf/Dialect/Types.td"

def TF_GlobalOp : TF_Op<"global",
    [Pure, AttrSizedOperandSegments, ViewLikeOpInterface]> {
  let summary = "Lays a tile over a kernel's buffer";
  let description = [{
    The buffer is a dense `memref` argument, seen as a flat array. The tile's
    base is its start, or lies further by the elements in brackets: a number,
    `%index`, or `%index * step + offset`. The operands in parentheses are the
    layout's `?` entries from left to right, and each must be a multiple of its
    `div`.

    The tile may promise no more alignment than the argument's `tf.align` leaves
    at that offset, and must fit in the buffer as far as both are static.

    ```mlir
    %a = tf.global %buffer : memref<4096xf32> -> !tile
    %b = tf.global %other[%batch * 4096] (%rows, %pitch)
        : memref<?xf32> -> !tf.tile<?x64xf32, global, #tf.layout<(?,64):(?,1)>>
    ```
  }];
  let arguments = (ins AnyMemRef:$buffer, Optional<Index>:$index,
                       Variadic<Index>:$entries,
                       DefaultValuedAttr<I64Attr, "0">:$step,
                       DefaultValuedAttr<I64Attr, "0">:$offset);
  let results = (outs TF_GlobalTile:$result);
  let assemblyFormat = [{
    $buffer `` custom<BufferOffset>($index, $step, $offset)
    (` ` `(` $entries^ `)`)? attr-dict `:` type($buffer) `->`
    qualified(type($result))
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    ::mlir::Value getViewSource() { return getBuffer(); }
  }];
}

def TF_AllocSharedOp : TF_Op<"alloc_shared"> {
  let summary = "Reserves a tile of shared memory";
  let description = [{
    The tile lives as long as the block and starts with unknown contents. It is
    placed at a multiple of its alignment and of its swizzle's period. The op
    stands directly in a kernel's entry block, and all of a kernel's tiles must
    fit in the target's shared memory. `name` is the buffer's name in reports.

    ```mlir
    %stages = tf.alloc_shared name("stages")
        : !tf.tile<3x8x64xf16, shared, #tf.layout<(3,8,64):(512,64,1)>, align = 128>
    ```
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$name);
  let results = (outs Res<TF_SharedTile, "", [MemAlloc]>:$result);
  let assemblyFormat =
      "(`name` `(` $name^ `)`)? attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

#endif // TF_DIALECT_BUFFEROPS_TD
