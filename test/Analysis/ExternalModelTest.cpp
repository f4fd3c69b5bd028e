//===- ExternalModelTest.cpp - Another dialect's copy, attached from outside
//===//

#include "ParsedModule.h"
#include "tf/Analysis/EfficiencyAnalysis.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace tf;

namespace {

struct StridedLayoutModel
    : LayoutAttrInterface::ExternalModel<StridedLayoutModel,
                                         StridedLayoutAttr> {
  llvm::Expected<ComposedLayout>
  toMemoryLayout(Attribute attribute, ArrayRef<int64_t> shape, int) const {
    std::vector<Layout> modes;
    for (auto [extent, stride] :
         llvm::zip(shape, cast<StridedLayoutAttr>(attribute).getStrides()))
      modes.emplace_back(extent, stride);
    return ComposedLayout{Layout::tuple(modes)};
  }
};

struct MemRefCopyModel
    : TransferOpInterface::ExternalModel<MemRefCopyModel, memref::CopyOp> {
  CopyDescription describeTransfer(Operation *op) const {
    auto side = [](Value buffer) {
      auto type = cast<MemRefType>(buffer.getType());
      return CopySide{buffer, TileSpace::Global, type.getElementType(),
                      cast<LayoutAttrInterface>(Attribute(type.getLayout())),
                      256};
    };
    return {cast<MemRefType>(op->getOperand(0).getType()).getShape(),
            side(op->getOperand(0)), side(op->getOperand(1))};
  }
};

using ExternalModelTest = ParsedModule;

TEST_F(ExternalModelTest, GetsAResult) {
  context.loadDialect<memref::MemRefDialect>();
  StridedLayoutAttr::attachInterface<StridedLayoutModel>(context);
  memref::CopyOp::attachInterface<MemRefCopyModel>(context);
  ASSERT_TRUE(parse(R"(
    !dense = memref<256xf32, strided<[1]>>
    !sparse = memref<256xf32, strided<[8]>>
    gpu.module @kernels {
      gpu.func @gather(%from: !sparse, %to: !dense) kernel
          attributes {known_block_size = array<i32: 32, 1, 1>} {
        memref.copy %from, %to : !sparse to !dense
        gpu.return
      }
    })"));
  FailureOr<EfficiencyAnalysis> analysis =
      EfficiencyAnalysis::run(*module, "", {});
  ASSERT_TRUE(succeeded(analysis));
  Result result = llvm::cantFail(analysis->toResult());
  ASSERT_EQ(result.transfers.size(), 1U);
  const TransferResult &transfer = result.transfers.front();
  EXPECT_EQ(transfer.description, "256 f32, global to global");
  EXPECT_EQ(transfer.sourceBuffer, "arg0");
  ASSERT_EQ(kindOf(transfer.efficiency), Kind::Bound);
  const Figures &best = std::get<Bound>(transfer.efficiency).best;
  EXPECT_EQ(best.widthBytes(), 4);
  EXPECT_EQ(best[Traffic::GlobalLoad]->total.sectors, 256);
}

} // namespace
