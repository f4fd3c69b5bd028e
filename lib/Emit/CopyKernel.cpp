//===- CopyKernel.cpp - Builds the kernel around one copy -----------------===//

#include "tf/Dialect/ConversionRule.h"
#include "tf/Emit/CopyEmitter.h"
#include "tf/Kernel/KernelBuilder.h"
#include "tf/Layout/Notation.h"
#include "tf/Planner/PlanCopy.h"
#include "tf/Support/Error.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace tf;

namespace {

Type toMLIRType(ElementType type, Builder &builder) {
  return llvm::StringSwitch<Type>(type.irName)
      .Case("f64", builder.getF64Type())
      .Case("f32", builder.getF32Type())
      .Case("f16", builder.getF16Type())
      .Case("bf16", builder.getBF16Type())
      .Case("f8E4M3FN", builder.getType<Float8E4M3FNType>())
      .Case("f8E5M2", builder.getType<Float8E5M2Type>())
      .Case("f4E2M1FN", builder.getType<Float4E2M1FNType>())
      .StartsWith("ui", builder.getIntegerType(type.bits, /*isSigned=*/false))
      .Default(builder.getIntegerType(type.bits));
}

class CopyKernelBuilder : KernelBuilder {
public:
  CopyKernelBuilder(Operation *terminator, const Copy &copy,
                    const Target &target)
      : KernelBuilder(terminator), copy(copy), target(target),
        transfer(copy.ragged ? *copy.ragged : copy.transfer) {}

  llvm::Error build(const Tuning &tuning) {
    if (llvm::Error error = declare(Role::Source, "src", copy.sourceType))
      return error;
    if (llvm::Error error =
            declare(Role::Destination, "dst", copy.destinationType))
      return error;
    if (bool toBool = copy.destinationType == kBoolType;
        transfer.converts && (toBool || !copy.saturates))
      kernel->setAttr(kConversionAttrName,
                      getStringAttr(toBool ? "nonzero" : "nonsaturating"));
    if (copy.ragged)
      return copyByWindows();
    if (!copy.isPlanned)
      return copyOneTile();
    llvm::Expected<PlannedCopy> plan = planCopy(transfer, target, tuning);
    if (!plan)
      return plan.takeError();
    replaceWithPlan(
        cast<CopyOp>(createTransfer(transfer, tiles.source, tiles.destination)),
        *plan);
    return llvm::Error::success();
  }

private:
  Value addArgument(const Twine &name, Type type,
                    ArrayRef<NamedAttribute> attributes = {}) {
    unsigned index = kernel.getNumArguments();
    (void)kernel.insertArgument(index, type, getDictionaryAttr(attributes),
                                getLoc());
    return named(name, kernel.getArgument(index));
  }

  Value addBuffer(StringRef name, int64_t elements, Type elementType,
                  int64_t alignBytes) {
    return addArgument(
        name + "_buffer", MemRefType::get(elements, elementType),
        {{TileFerryDialect::kAlignAttrName, getI64IntegerAttr(alignBytes)},
         {TileFerryDialect::kNameAttrName, getStringAttr(name)}});
  }

  Value declareGlobal(StringRef name, tf::Operand operand, Type elementType) {
    ComposedLayout &layout = operand.layout;
    // A shifted load reads whole aligned blocks.
    int64_t spare = transfer.via == Via::Shifted
                        ? target.widestSharedBytes * 8 / operand.elementBits
                        : 0;
    Value buffer =
        addBuffer(name,
                  layout.isStatic() ? layout.offsetRange().second + 1 + spare
                                    : ShapedType::kDynamic,
                  elementType, operand.alignBytes);
    // The op takes a run-time offset as an index that moves the tile's base.
    Value index;
    int64_t step = layout.offsetDivisor;
    if (int64_t left =
            alignmentAfter(operand.alignBytes, step, operand.elementBits);
        step && left && layout.swizzle.isIdentity()) {
      index = addArgument(name + "_index", getIndexType());
      layout.offsetDivisor = 0;
      operand.alignBytes = left;
    }
    SmallVector<Value> entries;
    for (size_t entry : llvm::seq(runTimeEntries(layout.layout).size()))
      entries.push_back(
          addArgument(name + "_entry" + Twine(entry), getIndexType()));
    return GlobalOp::create(*this,
                            tileType(transfer.shape, operand, elementType),
                            buffer, index, entries, step);
  }

  /// Sets the type of one side, and its tile if that is in memory.
  llvm::Error declare(Role role, StringRef name, ElementType element) {
    tf::Operand &operand = transfer.operand(role);
    ComposedLayout &layout = operand.layout;
    Type elementType = toMLIRType(element, *this);
    if (operand.inMemory())
      if (llvm::Error error = verifyAlignment(operand.alignBytes, elementType))
        return error;
    int64_t least = layout.offset + layout.layout.offsetRange().first;
    auto setType = [&] {
      return types[role] = tileType(transfer.shape, operand, elementType);
    };
    switch (operand.space) {
    case Space::Global:
      if (least < 0)
        return makeError(
            "the {0} reaches {1} elements before its pointer, but a kernel's "
            "buffer starts at its lowest address; pass that, and write the "
            "layout as '{2} o {3}'",
            roleName(role), -least, layout.offset - least,
            toString(layout.layout));
      tiles[role] = named(name, declareGlobal(name, operand, elementType));
      types[role] = cast<TileType>(tiles[role].getType());
      break;
    case Space::Shared:
      if (!layout.isStatic())
        return makeError("a kernel allocates its shared tiles, so {0} must "
                         "have no run-time entry",
                         toString(layout));
      // The base moves back, by whole alignments, to before the first element.
      if (least < 0)
        layout.offset +=
            llvm::alignTo(-least, operand.alignBytes * 8 / operand.elementBits);
      tiles[role] = named(
          name, AllocSharedOp::create(*this, setType(), getStringAttr(name)));
      break;
    case Space::Register:
      context->loadDialect<memref::MemRefDialect, vector::VectorDialect>();
      setType();
    }
    return llvm::Error::success();
  }

  /// One thread's values of a register tile, as integers of their size.
  VectorType bitsTypeOf(TileType type) {
    return type.getThreadVectorType().clone(
        getIntegerType(type.getElementBits()));
  }

  /// In an exchange the values differ by thread, so that no move folds away.
  Value fillRegisters(TileType type, bool differByThread) {
    VectorType bitsType = bitsTypeOf(type);
    Value bits;
    if (differByThread) {
      VectorType indices = bitsType.clone(getIndexType());
      Value threads = vector::BroadcastOp::create(
          *this, indices, gpu::ThreadIdOp::create(*this, gpu::Dimension::x));
      Value sums = arith::AddIOp::create(
          *this, threads, vector::StepOp::create(*this, indices));
      bits = arith::IndexCastOp::create(*this, bitsType, sums);
    } else {
      bits = arith::ConstantOp::create(
          *this,
          DenseElementsAttr::get(bitsType, APInt(type.getElementBits(), 1)));
    }
    return FromVectorOp::create(*this, type,
                                bitcast(bits, type.getThreadVectorType()));
  }

  Value bitcast(Value value, VectorType type) {
    return value.getType() == type
               ? value
               : vector::BitCastOp::create(*this, type, value);
  }

  /// Every value goes into one stored word, so that no load is dead.
  void sinkRegisters(Value tile, TileType type) {
    Value values = ToVectorOp::create(*this, type.getThreadVectorType(), tile);
    Value word = vector::ReductionOp::create(*this, vector::CombiningKind::XOR,
                                             bitcast(values, bitsTypeOf(type)));
    if (word.getType() != getI64Type())
      word = arith::ExtUIOp::create(*this, getI64Type(), word);
    Value sink =
        addBuffer("sink", transfer.blockThreads, getI64Type(), sizeof(int64_t));
    Value thread = gpu::ThreadIdOp::create(*this, gpu::Dimension::x);
    memref::StoreOp::create(*this, named("folded", word), sink, thread);
  }

  llvm::Error launchBlocks(int64_t blocks) {
    if (blocks > INT32_MAX)
      return makeError("the copy needs {0} blocks, but a grid has at most {1}",
                       blocks, INT32_MAX);
    setLaunchShape(transfer.blockThreads, blocks);
    return llvm::Error::success();
  }

  llvm::Error copyOneTile() {
    bool isExchange = !tiles.source && !tiles.destination;
    if (!tiles.source)
      tiles.source = named("src", fillRegisters(types.source, isExchange));
    Operation *op = isExchange
                        ? ConvertLayoutOp::create(*this, types.destination,
                                                  tiles.source, StringAttr())
                        : createTransfer(transfer, tiles.source,
                                         tiles.destination, types.destination);
    if (!tiles.destination)
      sinkRegisters(named("dst", op->getResult(0)), types.destination);
    if (transfer.asynchronous) {
      AsyncCommitOp::create(*this);
      AsyncWaitOp::create(*this, /*pending=*/0U);
    }
    return launchBlocks(transfer.shard() ? transfer.shard()->blocks() : 1);
  }

  /// Gives each block one tiler's window of the tensors, masked at their edge.
  llvm::Error copyByWindows() {
    Shape tiler = std::exchange(transfer.split->tiler, {});
    markAsRequested(tiles.source, tiles.destination,
                    llvm::map_to_vector(transfer.valid, [](Entry extent) {
                      return extent.factor();
                    }));
    Value block = gpu::BlockIdOp::create(*this, gpu::Dimension::x);
    int64_t blocks = 1;
    SmallVector<Value> starts, extents;
    SmallVector<WindowRange> ranges;
    for (auto [mode, step] : llvm::enumerate(tiler)) {
      int64_t extent = transfer.valid[mode].factor();
      int64_t count = llvm::divideCeil(extent, step);
      blocks *= count;
      ranges.push_back({.step = step, .extent = step});
      starts.push_back(
          named("at" + Twine(mode), apply<arith::RemUIOp>(block, count)));
      if (mode + 1 < tiler.size())
        block = apply<arith::DivUIOp>(block, count);
      transfer.valid[mode] = std::min(extent, step);
      if (count == 1 || extent % step == 0)
        continue;
      // Counting in their common divisor keeps the edge's accesses wide.
      int64_t unit = std::gcd(extent, step);
      Value start = apply<arith::MulIOp>(starts.back(), step / unit);
      Value left = arith::SubIOp::create(*this, constant(extent / unit), start);
      extents.push_back(named("valid" + Twine(mode),
                              apply<arith::MinUIOp>(left, step / unit)));
      transfer.valid[mode] = Entry::runTime(unit);
    }
    for (Role role : kRoles) {
      llvm::Expected<View> view =
          windowView(types[role].getMemoryTile(), ranges);
      if (!view)
        return view.takeError();
      tiles[role] = named(
          role == Role::Source ? "src_part" : "dst_part",
          WindowOp::create(*this, types[role].withMemoryTile(view->tile),
                           tiles[role], starts, /*steps=*/tiler,
                           /*offsets=*/Shape(tiler.size()), /*extents=*/tiler,
                           /*drop=*/DenseI64ArrayAttr()));
    }
    createTransfer(transfer, tiles.source, tiles.destination, {}, extents);
    return launchBlocks(blocks);
  }

  const Copy &copy;
  const Target &target;
  Transfer transfer;
  ByRole<TileType> types;
  /// A side in registers has no tile until an op makes its value.
  ByRole<Value> tiles;
};

} // namespace

llvm::Expected<gpu::GPUFuncOp> tf::addCopyKernel(ModuleOp module,
                                                 const Copy &copy,
                                                 const Target &target,
                                                 const Tuning &tuning) {
  if (llvm::Error error = copy.isPlanned
                              ? verifyOperands(copy.transfer)
                              : verifyTransfer(copy.transfer, target))
    return error;
  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  Attribute chip = NVVM::NVVMTargetAttr::get(
      module.getContext(), /*optLevel=*/2, kPTXTriple, target.name);
  builder.setInsertionPointToStart(
      gpu::GPUModuleOp::create(builder, "kernels", ArrayRef(chip)).getBody());
  auto kernel =
      gpu::GPUFuncOp::create(builder, "copy", builder.getFunctionType({}, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                  builder.getUnitAttr());
  builder.setInsertionPointToStart(&kernel.front());
  if (llvm::Error error =
          CopyKernelBuilder(gpu::ReturnOp::create(builder), copy, target)
              .build(tuning))
    return error;
  return kernel;
}
