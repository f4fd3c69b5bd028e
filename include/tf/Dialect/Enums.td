//===- Enums.td - Enumerations of the dialect -----------------------------===//

#ifndef TF_DIALECT_ENUMS_TD
#define TF_DIALECT_ENUMS_TD

include "mlir/IR/EnumAttr.td"

let cppNamespace = "::tf" in {

def TF_TileSpace : I32Enum<"TileSpace", "where a tile is", [
  I32EnumCase<"Global", 0, "global">,
  I32EnumCase<"Shared", 1, "shared">,
  I32EnumCase<"Register", 2, "register">]>;

def TF_EfficiencyKind : I32Enum<"EfficiencyKind", "how far figures hold", [
  I32EnumCase<"Exact", 0, "exact">,
  I32EnumCase<"Bound", 1, "bound">,
  I32EnumCase<"Estimate", 2, "estimate">,
  I32EnumCase<"Uncosted", 3, "uncosted">,
  I32EnumCase<"Guarantee", 4, "guarantee">]>;

}

#endif // TF_DIALECT_ENUMS_TD
