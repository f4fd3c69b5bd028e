//===- Dialect.td - The tf dialect ----------------------------------------===//

#ifndef TF_DIALECT_DIALECT_TD
#define TF_DIALECT_DIALECT_TD

include "mlir/IR/OpBase.td"

def TileFerry_Dialect : Dialect {
  let name = "tf";
  let cppNamespace = "::tf";
  let summary = "Tiles, their layouts, views and copies";
  let description = [{
    A tile's type says where each element lies and what is known about its
    alignment, so the cost of a copy follows from the types alone. All else in a
    kernel is upstream MLIR: `gpu`, `scf`, `arith`, `vector` and so on.

    A `memref` argument of a kernel may carry two attributes: `tf.align`, the
    alignment in bytes that its caller promises, and `tf.name`, its name in
    reports.

    A copy from global memory may carry `tf.prefetch`, of 64, 128 or 256 bytes:
    each plain load then asks L2 for the whole aligned block around it.
  }];
  let useDefaultTypePrinterParser = 1;
  let hasRegionArgAttrVerify = 1;
  let hasOperationAttrVerify = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kAlignAttrName = "tf.align";
    static constexpr ::llvm::StringLiteral kNameAttrName = "tf.name";
    static constexpr ::llvm::StringLiteral kEfficiencyAttrName = "tf.efficiency";
    static constexpr ::llvm::StringLiteral kPrefetchAttrName = "tf.prefetch";
    /// What a lowered kernel's launch needs.
    static constexpr ::llvm::StringLiteral kGridAttrName = "tf.grid";
    static constexpr ::llvm::StringLiteral kBlockAttrName = "tf.block";
    static constexpr ::llvm::StringLiteral kSharedBytesAttrName = "tf.shared_bytes";
    static constexpr ::llvm::StringLiteral kTensorMapsAttrName = "tf.tensor_maps";

    ::mlir::Attribute parseAttribute(::mlir::DialectAsmParser &parser,
                                     ::mlir::Type type) const override;
    void printAttribute(::mlir::Attribute attribute,
                        ::mlir::DialectAsmPrinter &printer) const override;

  private:
    void registerAttributes();
    void registerTypes();
    void registerBufferOps();
    void registerViewOps();
    void registerCopyOps();
  }];
}

class TF_Op<string mnemonic, list<Trait> traits = []>
    : Op<TileFerry_Dialect, mnemonic, traits>;

#endif // TF_DIALECT_DIALECT_TD
