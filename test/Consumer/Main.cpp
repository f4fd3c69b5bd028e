//===- Main.cpp - Another project's copy op, analyzed by TileFerry --------===//
//
// The `acme` dialect knows nothing of TileFerry. Two external models tell the
// analysis what its copy moves, and what upstream's strided layouts mean.
//
//===----------------------------------------------------------------------===//

#include "tf/Dialect/Interfaces.h"
#include "tf/Transforms/Passes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace acme {

/// Stages a memref with a strided layout in shared memory.
struct StageOp
    : Op<StageOp, OpTrait::ZeroResults, OpTrait::NOperands<2>::Impl> {
  using Op::Op;
  static StringRef getOperationName() { return "acme.stage"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
};

struct AcmeDialect : Dialect {
  explicit AcmeDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<AcmeDialect>()) {
    addOperations<StageOp>();
  }
  static StringRef getDialectNamespace() { return "acme"; }
};

struct StridedModel
    : tf::LayoutAttrInterface::ExternalModel<StridedModel, StridedLayoutAttr> {
  llvm::Expected<tf::ComposedLayout>
  toMemoryLayout(Attribute attribute, ArrayRef<int64_t> shape, int) const {
    auto strided = cast<StridedLayoutAttr>(attribute);
    if (!strided.hasStaticLayout())
      return llvm::createStringError("acme's layouts are static");
    std::vector<tf::Layout> modes;
    for (auto [extent, stride] : llvm::zip(shape, strided.getStrides()))
      modes.emplace_back(extent, stride);
    return tf::ComposedLayout{.layout = tf::Layout::tuple(modes),
                              .offset = strided.getOffset()};
  }
};

struct StageModel
    : tf::TransferOpInterface::ExternalModel<StageModel, StageOp> {
  tf::CopyDescription describeTransfer(Operation *op) const {
    auto side = [](Value buffer, tf::TileSpace space) {
      auto type = cast<MemRefType>(buffer.getType());
      return tf::CopySide{.value = buffer,
                          .space = space,
                          .elementType = type.getElementType(),
                          .layout = dyn_cast<tf::LayoutAttrInterface>(
                              Attribute(type.getLayout())),
                          .alignBytes = 128};
    };
    return {.shape = cast<MemRefType>(op->getOperand(0).getType()).getShape(),
            .source = side(op->getOperand(0), tf::TileSpace::Global),
            .destination = side(op->getOperand(1), tf::TileSpace::Shared)};
  }
};

} // namespace acme

constexpr StringLiteral kKernel = R"(
  !columns = memref<32x32xf32, strided<[1, 1024]>>
  !rows = memref<32x32xf32, strided<[32, 1]>, 3>
  gpu.module @kernels {
    gpu.func @transpose(%from: !columns) workgroup(%to: !rows) kernel
        attributes {known_block_size = array<i32: 128, 1, 1>} {
      "acme.stage"(%from, %to) : (!columns, !rows) -> ()
      gpu.return
    }
  })";

int main() {
  DialectRegistry registry;
  registry.insert<acme::AcmeDialect, gpu::GPUDialect>();
  registry.addExtension(+[](MLIRContext *context, acme::AcmeDialect *) {
    StridedLayoutAttr::attachInterface<acme::StridedModel>(*context);
    acme::StageOp::attachInterface<acme::StageModel>(*context);
  });
  MLIRContext context(registry);
  auto module = parseSourceString<ModuleOp>(kKernel, &context, "acme.mlir");
  PassManager passes(&context);
  passes.addPass(tf::createAnalyzeTransferEfficiencyPass({.report = "text"}));
  return module && succeeded(passes.run(*module)) ? 0 : 1;
}
