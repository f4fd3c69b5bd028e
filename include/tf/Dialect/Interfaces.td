//===- Interfaces.td - What the analysis needs of copies and layouts ------===//

#ifndef TF_DIALECT_INTERFACES_TD
#define TF_DIALECT_INTERFACES_TD

include "mlir/IR/OpBase.td"

def TF_LayoutAttrInterface : AttrInterface<"LayoutAttrInterface"> {
  let cppNamespace = "::tf";
  let description = [{
    An attribute that lays a tile out in memory, or spreads it over threads.
    Implement the method that applies; both may be called from any thread.
  }];
  let methods = [
    InterfaceMethod<"Element offsets from the base, one mode for each extent.",
      "::llvm::Expected<::tf::ComposedLayout>", "toMemoryLayout",
      (ins "::llvm::ArrayRef<int64_t>":$shape, "int":$elementBits), "", [{
        return ::llvm::createStringError("the layout is not one of memory");
      }]>,
    InterfaceMethod<"Which thread holds which element.",
      "::llvm::Expected<::tf::ShardLayout>", "toShardLayout",
      (ins "::llvm::ArrayRef<int64_t>":$shape), "", [{
        return ::llvm::createStringError("the layout is not one of threads");
      }]>
  ];
}

def TF_TransferOpInterface : OpInterface<"TransferOpInterface"> {
  let cppNamespace = "::tf";
  let description = [{
    An op that moves a tile between global memory, shared memory and registers.
    The passes see copies through this interface alone, so another dialect gets
    them by attaching it.
  }];
  let methods = [
    InterfaceMethod<"What the op moves, and how.",
      "::tf::CopyDescription", "describeTransfer">,
    InterfaceMethod<
      "Records a split, a `#tf.shard`. Returns false if the op cannot hold one.",
      "bool", "assignSplit", (ins "::tf::LayoutAttrInterface":$split), "",
      [{ return false; }]>
  ];
}

def TF_TileViewOpInterface : OpInterface<"TileViewOpInterface"> {
  let cppNamespace = "::tf";
  let description = [{
    A view of the memory tile that is operand 0. The other operands are its
    run-time indices.
  }];
  let methods = [
    InterfaceMethod<"All that is known of this view of `source`.",
      "::llvm::Expected<::tf::View>", "applyTo",
      (ins "const ::tf::MemoryTile &":$source)>
  ];
  let extraClassDeclaration = [{
    /// The view as the result's type describes it. It exists if the op verifies.
    ::llvm::Expected<::tf::View> getView();
    ::mlir::Value getViewedTile() { return (*this)->getOperand(0); }
    ::mlir::OperandRange getViewIndices() {
      return (*this)->getOperands().drop_front();
    }
  }];
}

#endif // TF_DIALECT_INTERFACES_TD
