//===- Attributes.td - Layouts and figures as attributes ------------------===//

#ifndef TF_DIALECT_ATTRIBUTES_TD
#define TF_DIALECT_ATTRIBUTES_TD

include "mlir/IR/AttrTypeBase.td"
include "tf/Dialect/Dialect.td"
include "tf/Dialect/Enums.td"
include "tf/Dialect/Interfaces.td"

// These have no mnemonic: the Layout library reads and prints their text.
class TF_NotationAttr<string name, string keyword, string type, string method>
    : AttrDef<TileFerry_Dialect, name,
              [DeclareAttrInterfaceMethods<TF_LayoutAttrInterface, [method]>]> {
  let attrName = "tf." # keyword;
  let parameters = (ins AttrParameter<type, "", "const " # type # " &">:$value);
}

def TF_LayoutAttr : TF_NotationAttr<"Layout", "layout", "::tf::ComposedLayout",
                                    "toMemoryLayout"> {
  let summary = "Where each element of a tile lies in memory";
  let description = [{
    A CuTe layout with one mode for each dimension, and strides in elements. A
    swizzle acts on element offsets from the tile's base.

    ```mlir
    #tf.layout<(128,64):(72,1)>
    #tf.layout<Sw<3,3,3> o (128,64):(64,1)>
    #tf.layout<(?,?):(?{div=8},1)>
    ```
  }];
}

def TF_ShardAttr : TF_NotationAttr<"Shard", "shard", "::tf::ShardLayout",
                                   "toShardLayout"> {
  let summary = "Which thread holds each element of a tile";
  let description = [{
    A thread-value layout, from (thread, value) to the column-major index in the
    tile, or in a tiler that repeats over it. The mesh form prints as one.

    ```mlir
    #tf.shard<(256,8):(8,1)>
    #tf.shard<(32,4):(4,1) tiler (16,8)>
    #tf.shard<mesh(lane=32,warp=8) (4,32,8) [split(1),split(2)]>
    ```
  }];
}

class TF_Figure<string text>
    : OptionalParameter<"std::optional<::tf::Decimal>", text> {
  let parser = "::tf::parseDecimal($_parser)";
  let printer = "::tf::printDecimal($_printer, *$_self)";
}

def TF_Verdict : OptionalParameter<"std::optional<bool>",
    "between global and shared memory, if the model can tell"> {
  let parser = "::tf::parseVerdict($_parser)";
  let printer = [{$_printer << (*$_self ? "true" : "false")}];
}

def TF_EfficiencyAttr : AttrDef<TileFerry_Dialect, "Efficiency"> {
  let mnemonic = "efficiency";
  let summary = "How efficiently a copy moves its bytes";
  let description = [{
    `--analyze-transfer-efficiency` attaches it to each copy as `tf.efficiency`.
    No pass reads it. Counts are for one request, to four decimals. With
    `kind = bound` they are the best achievable, not what the copy achieves.

    ```mlir
    #tf.efficiency<kind = exact, width = 4, utilization = 0.5, store_sectors = 8>
    ```
  }];
  let parameters = (ins
    EnumParameter<TF_EfficiencyKind>:$kind,
    OptionalParameter<"::mlir::StringAttr", "why it is not exact">:$cause,
    TF_Figure<"bytes that a lane moves in one instruction">:$width,
    TF_Figure<"useful bytes over fetched bytes of global memory">:$utilization,
    TF_Figure<"sectors of the global load">:$load_sectors,
    TF_Figure<"sectors of the global store">:$store_sectors,
    TF_Figure<"wavefronts of the shared load">:$load_wavefronts,
    TF_Figure<"wavefronts of the shared store">:$store_wavefronts,
    TF_Figure<"wavefronts of the destination of cp.async">:$async_wavefronts,
    TF_Verdict:$contiguous_and_conflict_free,
    OptionalParameter<"::tf::EfficiencyAttr",
                      "what no run-time value can make worse">:$worst);
  let assemblyFormat = "`<` struct(params) `>`";
}

#endif // TF_DIALECT_ATTRIBUTES_TD
