//===- Types.td - The tile type -------------------------------------------===//

#ifndef TF_DIALECT_TYPES_TD
#define TF_DIALECT_TYPES_TD

include "tf/Dialect/Attributes.td"

def TF_TileType : TypeDef<TileFerry_Dialect, "Tile"> {
  let mnemonic = "tile";
  let summary = "A tile in global memory, shared memory or registers";
  let description = [{
    A tile in memory refers to elements that copies read and write; one in
    registers is a value. `align` is a power of two, in bytes, that divides the
    base address; the default is one element. Only a global tile may have
    run-time extents.

    The elements are `f64`, `f32`, `f16`, `bf16`, `f8E4M3FN`, `f8E5M2`,
    `f4E2M1FN`, the signed `i4` to `i64` or the unsigned `ui4` to `ui64`.

    ```mlir
    !tf.tile<?x64xf32, global, #tf.layout<(?,64):(?{div=4},1)>, align = 16>
    !tf.tile<8x64xbf16, shared, #tf.layout<Sw<3,3,3> o (8,64):(64,1)>, align = 1024>
    !tf.tile<2048xf32, register, #tf.shard<(256,8):(8,1)>>
    ```
  }];
  let parameters = (ins
    ArrayRefParameter<"int64_t">:$shape,
    "::mlir::Type":$elementType,
    EnumParameter<TF_TileSpace>:$space,
    AttrOrTypeParameter<"::tf::LayoutAttrInterface",
                        "a #tf.shard in registers, else a #tf.layout">:$layout,
    AttrOrTypeParameter<"int64_t", "0 in registers">:$alignBytes);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    bool inMemory() const { return getSpace() != TileSpace::Register; }
    bool hasStaticShape() const;
    int getElementBits() const {
      return getElementType().getIntOrFloatBitWidth();
    }

    /// These three require a tile in memory.
    const ComposedLayout &getMemoryLayout() const;
    MemoryTile getMemoryTile() const;
    /// The type of a view of this tile.
    TileType withMemoryTile(const MemoryTile &tile) const;

    /// These two require a tile in registers.
    const ShardLayout &getShard() const;
    /// One thread's values. Its integers are signless, as `arith` needs.
    ::mlir::VectorType getThreadVectorType() const;
  }];
}

class TF_TileWhere<string condition, string summary>
    : Type<And<[TF_TileType.predicate,
                CPred<"::llvm::cast<::tf::TileType>($_self)." # condition>]>,
           summary, "::tf::TileType">;

def TF_MemoryTile : TF_TileWhere<"inMemory()", "a tile in memory">;
def TF_GlobalTile : TF_TileWhere<"getSpace() == ::tf::TileSpace::Global",
                                 "a tile in global memory">;
def TF_SharedTile : TF_TileWhere<"getSpace() == ::tf::TileSpace::Shared",
                                 "a tile in shared memory">;
def TF_RegisterTile : TF_TileWhere<"getSpace() == ::tf::TileSpace::Register",
                                   "a tile in registers">;

#endif // TF_DIALECT_TYPES_TD
