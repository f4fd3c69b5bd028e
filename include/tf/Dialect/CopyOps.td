//===- CopyOps.td - Moving tiles ------------------------------------------===//

#ifndef TF_DIALECT_COPYOPS_TD
#define TF_DIALECT_COPYOPS_TD

include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tf/Dialect/Types.td"

class TF_TransferOp<string mnemonic, list<string> methods = []>
    : TF_Op<mnemonic,
            [AttrSizedOperandSegments,
             DeclareOpInterfaceMethods<TF_TransferOpInterface, methods>]> {
  // In `valid`, -n stands for n times the next of `extents`.
  dag clauses = (ins OptionalAttr<StrAttr>:$via, OptionalAttr<I64Attr>:$width,
                     OptionalAttr<DenseI64ArrayAttr>:$valid,
                     Variadic<Index>:$extents,
                     OptionalAttr<TypedAttrInterface>:$fill,
                     Optional<TF_RegisterTile>:$rows,
                     OptionalAttr<StrAttr>:$name);
  string clauseFormat = [{
    `via` `(` $via `)` | `width` `(` $width `)` | `valid` custom<Valid>($valid, $extents)
    | `fill` `(` $fill `)` | `rows` `(` $rows `:` qualified(type($rows)) `)`
    | `name` `(` $name `)`
  }];
  let hasVerifier = 1;
}

class TF_MemoryCopyOp<string mnemonic, Type source, Type destination>
    : TF_TransferOp<mnemonic, ["assignSplit"]> {
  let arguments = !con((ins Arg<source, "", [MemRead]>:$source,
                            Arg<destination, "", [MemWrite]>:$destination,
                            OptionalAttr<TF_ShardAttr>:$split), clauses);
  let assemblyFormat = [{
    $source `to` $destination oilist(`split` `(` qualified($split) `)` |
  }] # clauseFormat # [{) attr-dict `:` qualified(type($source)) `,`
    qualified(type($destination))
  }];
}

def TF_CopyOp : TF_MemoryCopyOp<"copy", TF_MemoryTile, TF_MemoryTile> {
  let summary = "Copies a tile from memory to memory";
  let description = [{
    All threads of the block run it together. The shapes are equal, and elements
    are converted if their types differ. Other threads see the result after a
    `gpu.barrier`.

    `split` says which thread moves what; without it the split is open, until
    `--tf-assign-threads` writes one. Every kind of copy takes the other clauses:

    - `via` pins the instruction: `"ld-st"`, `"cp.async.ca"`, `"cp.async.cg"`,
      `"matrix"` or `"tma"`. `"auto"` pins nothing. `"spans"` moves rows of any
      alignment between global and shared memory at full width; it takes no
      split, and promises that both sides of an element have the same address
      modulo the width, unless it stores shared rows that are whole aligned
      spans. `"sectors"` is the same to global memory, but may leave out the ends
      of a row that do not fill a sector. `"shifted"` loads registers at full
      width from any global address, and promises that the buffer holds all of
      each aligned 16 B that the tile touches.
    - `width` pins the bytes that a lane moves in one instruction.
    - `valid` gives the extents that exist, each a number, `%index` or
      `%index * step`. Beyond them, no memory is read. Nothing is written there
      either, if the destination is global or the source is registers; otherwise
      zeros arrive.
    - `fill` gives another value than zero, in the source's element type.
    - `rows` picks the rows of the first global operand: row r lies `index`
      strides from its start. The indices are a register tile of `i32` or `i64`
      with the copy's shape and split, equal along each row.
    - `name` identifies the copy in reports and baselines.

    ```mlir
    tf.copy %from to %to : !from, !to
    tf.copy %from to %to split(#tf.shard<(256,8):(8,1)>) width(8) valid [2000]
        : !from, !to
    ```
  }];
}

def TF_AsyncCopyOp
    : TF_MemoryCopyOp<"async_copy", TF_GlobalTile, TF_SharedTile> {
  let summary = "Starts a copy from global to shared memory";
  let description = [{
    As `tf.copy`, but the destination holds the data only once a `tf.async_wait`
    has waited for the copy's group.

    ```mlir
    tf.async_copy %tile to %stage via("cp.async.cg") : !tile, !stage
    ```
  }];
}

def TF_AsyncCommitOp
    : TF_Op<"async_commit", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Makes a group of the asynchronous copies since the last one";
  let assemblyFormat = "attr-dict";
}

def TF_AsyncWaitOp : TF_Op<"async_wait", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Waits for groups of asynchronous copies";
  let description = [{
    Returns when at most the `pending` newest groups are incomplete. A thread
    waits for its own part only, so a `gpu.barrier` comes before others read it.

    ```mlir
    tf.async_wait pending 2
    ```
  }];
  let arguments = (ins ConfinedAttr<I32Attr, [IntNonNegative]>:$pending);
  let assemblyFormat = "`pending` $pending attr-dict";
}

def TF_LoadOp : TF_TransferOp<"load"> {
  let summary = "Copies a tile from memory to registers";
  let description = [{
    The result's shard layout is the split. The clauses are those of `tf.copy`.

    ```mlir
    %values = tf.load %tile : !tile -> !registers
    ```
  }];
  let arguments = !con((ins Arg<TF_MemoryTile, "", [MemRead]>:$source), clauses);
  let results = (outs TF_RegisterTile:$result);
  let assemblyFormat = "$source oilist(" # clauseFormat # [{) attr-dict `:`
    qualified(type($source)) `->` qualified(type($result))
  }];
}

def TF_StoreOp : TF_TransferOp<"store"> {
  let summary = "Copies a tile from registers to memory";
  let description = [{
    Where several threads hold one element, the lowest stores it. The clauses
    are those of `tf.copy`.

    ```mlir
    tf.store %values to %tile : !registers, !tile
    ```
  }];
  let arguments = !con((ins TF_RegisterTile:$source,
                            Arg<TF_MemoryTile, "", [MemWrite]>:$destination),
                       clauses);
  let assemblyFormat = "$source `to` $destination oilist(" # clauseFormat # [{)
    attr-dict `:` qualified(type($source)) `,` qualified(type($destination))
  }];
}

// It reads memory only in that it may hold barriers, and so must not be moved.
def TF_ConvertLayoutOp
    : TF_Op<"convert_layout",
            [MemoryEffects<[MemRead]>,
             DeclareOpInterfaceMethods<TF_TransferOpInterface>]> {
  let summary = "Spreads a register tile over the threads in another way";
  let description = [{
    All threads of the block run it together. The shapes are equal, and elements
    are converted if their types differ. It takes the cheapest of three routes:
    within each thread, by shuffles within each warp, or through shared memory.
    For the last it brings its own scratch memory and its own barriers.

    ```mlir
    %rows = tf.convert_layout %fragment : !fragment -> !rows
    ```
  }];
  let arguments = (ins TF_RegisterTile:$source, OptionalAttr<StrAttr>:$name);
  let results = (outs TF_RegisterTile:$result);
  let assemblyFormat = [{
    $source (`name` `(` $name^ `)`)? attr-dict `:` qualified(type($source)) `->`
    qualified(type($result))
  }];
  let hasVerifier = 1;
}

def TF_ToVectorOp : TF_Op<"to_vector", [Pure]> {
  let summary = "Each thread's values of a register tile";
  let description = [{
    Element i of the vector is the thread's value i: the shard's own values
    first, then the repeats of its tiler.

    ```mlir
    %vector = tf.to_vector %values : !registers -> vector<8xf32>
    ```
  }];
  let arguments = (ins TF_RegisterTile:$source);
  let results = (outs AnyVectorOfNonZeroRank:$result);
  let assemblyFormat =
      "$source attr-dict `:` qualified(type($source)) `->` type($result)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def TF_FromVectorOp : TF_Op<"from_vector", [Pure]> {
  let summary = "A register tile made of each thread's values";
  let description = [{
    The inverse of `tf.to_vector`.

    ```mlir
    %values = tf.from_vector %vector : vector<8xf32> -> !registers
    ```
  }];
  let arguments = (ins AnyVectorOfNonZeroRank:$source);
  let results = (outs TF_RegisterTile:$result);
  let assemblyFormat =
      "$source attr-dict `:` type($source) `->` qualified(type($result))";
  let hasVerifier = 1;
  let hasFolder = 1;
}

#endif // TF_DIALECT_COPYOPS_TD
