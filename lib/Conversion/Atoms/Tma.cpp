//===- Tma.cpp - Emitting the copies that are pinned to TMA ---------------===//

#include "Tma.h"

#include "Addresses.h"

#include "tf/Analysis/Surroundings.h"
#include "tf/Analysis/TransferOf.h"
#include "tf/Dialect/Diagnostics.h"
#include "tf/Dialect/Dialect.h"
#include "tf/Support/Error.h"
#include "tf/Target/TmaRules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace tf;

namespace {

/// `factor`, times the kernel's argument unless that is -1.
struct LaunchValue {
  Entry factor;
  int64_t argument = -1;
};

GlobalOp rootOf(Value tile) {
  while (auto view = tile.getDefiningOp<TileViewOpInterface>())
    tile = view.getViewedTile();
  return tile.getDefiningOp<GlobalOp>();
}

llvm::Expected<LaunchValue> traceScalar(Value value, Entry factor,
                                        gpu::GPUFuncOp kernel) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return LaunchValue{factor * *constant};
  if (auto argument = dyn_cast<BlockArgument>(value);
      argument && argument.getOwner() == &kernel.front())
    return LaunchValue{factor, argument.getArgNumber()};
  if (auto cast = value.getDefiningOp<arith::IndexCastOp>();
      cast && cast.getType().isIndex())
    return traceScalar(cast.getIn(), factor, kernel);
  if (auto product = value.getDefiningOp<arith::MulIOp>())
    for (int side : {0, 1})
      if (auto constant = getConstantIntValue(product.getOperand(side)))
        return traceScalar(product.getOperand(1 - side), factor * *constant,
                           kernel);
  return makeError("a tensor map is built before the launch, so a run-time "
                   "stride must be a kernel argument, or one times a constant");
}

/// The run-time entry number `index` of `tile`, times `factor`.
llvm::Expected<LaunchValue> traceEntry(Value tile, int index, Entry factor,
                                       gpu::GPUFuncOp kernel) {
  auto op = tile.getDefiningOp<TileViewOpInterface>();
  if (!op)
    return traceScalar(rootOf(tile).getEntries()[index], factor, kernel);
  llvm::Expected<View> view = op.getView();
  if (!view)
    return view.takeError();
  auto [scale, entry] = view->entries[index];
  if (!entry)
    return LaunchValue{factor * scale};
  return traceEntry(op.getViewedTile(), *entry, factor * scale, kernel);
}

/// A tensor map counts 4-bit elements by the byte.
int64_t inMapElements(int64_t elements, int elementBits) {
  return elementBits < 8 ? elements / 2 : elements;
}

bool isCutAtRunTime(const Transfer &transfer, const TmaDimension &dimension) {
  return dimension.maskedMode &&
         !transfer.valid[*dimension.maskedMode].isStatic();
}

/// An entry of tf.tensor_maps, as in docs/reference/instructions.md.
llvm::Expected<DictionaryAttr> describeMap(const Transfer &transfer,
                                           const TmaPlan &plan, Value tile,
                                           gpu::GPUFuncOp kernel) {
  const Operand &global = transfer.operand(plan.global);
  int bits = global.elementBits, mapBits = std::max(bits, 8);
  Leaves leaves = global.layout.layout.leaves();
  Builder builder(kernel.getContext());
  SmallVector<Attribute> dimensions;
  for (const TmaDimension &dimension : plan.dimensions) {
    LaunchValue strideBits{dimension.stride * bits};
    int64_t extent = dimension.extent, box = dimension.box;
    if (dimensions.empty()) {
      strideBits = {mapBits};
      extent = inMapElements(extent, bits);
      box = inMapElements(box, bits);
    } else if (!dimension.stride.isStatic()) {
      int index =
          llvm::count_if(ArrayRef(leaves).take_front(dimension.leaf),
                         [](Leaf leaf) { return !leaf.stride.isStatic(); });
      if (llvm::Error error =
              traceEntry(tile, index, dimension.scale * bits, kernel)
                  .moveInto(strideBits))
        return error;
    }
    dimensions.push_back(builder.getDenseI64ArrayAttr(
        {extent, box, strideBits.factor.factor(), strideBits.argument,
         isCutAtRunTime(transfer, dimension)}));
  }
  auto number = [&](StringRef name, int64_t value) {
    return builder.getNamedAttr(name, builder.getI64IntegerAttr(value));
  };
  return builder.getDictionaryAttr(
      {number("buffer",
              cast<BlockArgument>(rootOf(tile).getBuffer()).getArgNumber()),
       number("swizzle_bytes", plan.swizzleBytes),
       builder.getNamedAttr("dimensions", builder.getArrayAttr(dimensions))});
}

/// Maps are the kernel's last arguments, and equal ones share one.
Value addMapArgument(gpu::GPUFuncOp kernel, DictionaryAttr map) {
  StringRef name = TileFerryDialect::kTensorMapsAttrName;
  SmallVector<Attribute> maps;
  if (auto known = kernel->getAttrOfType<ArrayAttr>(name))
    llvm::append_range(maps, known);
  size_t first = kernel.getNumArguments() - maps.size();
  size_t index = llvm::find(maps, map) - maps.begin();
  if (index == maps.size()) {
    Builder builder(kernel.getContext());
    maps.push_back(map);
    kernel->setAttr(name, builder.getArrayAttr(maps));
    (void)kernel.insertArgument(first + index,
                                LLVM::LLVMPointerType::get(kernel.getContext()),
                                /*argAttrs=*/nullptr, kernel.getLoc());
  }
  return kernel.getArgument(first + index);
}

/// The counts of groups live in the kernel, where no other function sees them.
bool hasGroupsInHelpers(gpu::GPUFuncOp kernel) {
  auto isInHelper = [](Operation *op) {
    if (!isa<AsyncCommitOp, AsyncWaitOp>(op))
      return WalkResult::advance();
    auto function = op->getParentOfType<gpu::GPUFuncOp>();
    return WalkResult(success(function && function.isKernel()));
  };
  return kernel->getParentOp()->walk(isInHelper).wasInterrupted();
}

} // namespace

class TmaLowering::CopyEmitter {
public:
  CopyEmitter(Emitter &emitter, const PreparedCopy &copy,
              const CopyOperands &operands)
      : emitter(emitter), copy(copy), plan(copy.plan), operands(operands),
        bits(copy.transfer.source.elementBits),
        strides(stridesByLeaf(copy.transfer.operand(plan.global).layout.layout,
                              operands.tile[plan.global])) {}

  /// A store has no mbarrier.
  void emit(Value mbarrier) {
    Integer global = startOf(plan.global, 64),
            shared = startOf(mbarrier ? Role::Destination : Role::Source, 32);
    for (const TmaBox &box : plan.boxes) {
      arguments.clear();
      std::string near =
          "[" + pass(shared + bytesIn(box.sharedElements), 32) + "]";
      std::string far =
          "[" + (copy.map ? locate(box, global) : pass(global, 64)) + "]";
      std::string text =
          mbarrier
              ? llvm::formatv("{0}.shared::{1}.global.mbarrier::"
                              "complete_tx::bytes {2}, {3}",
                              plan.instruction(), copy.loadScope, near, far)
                    .str()
              : llvm::formatv("{0}.global.shared::cta.bulk_group {1}, {2}",
                              plan.instruction(), far, near)
                    .str();
      if (!copy.map)
        text += ", " + pass(plan.tileBytes, 32);
      if (mbarrier)
        text += ", [" + pass({emitter, mbarrier}, 32) + "]";
      emitPtx(emitter, text + ";", arguments);
    }
  }

private:
  std::string pass(Integer argument, unsigned width) {
    arguments.push_back(argument.emit(emitter, width));
    return "$" + std::to_string(arguments.size() - 1);
  }

  Integer bytesIn(Integer elements) const {
    return bits < 8 ? floorHalf(elements) : elements * (bits / 8);
  }

  Integer addressIn(Value pointer, unsigned width) {
    return {emitter, LLVM::PtrToIntOp::create(
                         emitter, emitter.getIntegerType(width), pointer)};
  }

  /// Before the swizzle, which the hardware applies to each whole address.
  Integer startOf(Role role, unsigned width) {
    const LoweredTile &tile = operands.tile[role];
    return addressIn(tile.base, width) +
           bytesIn(tile.offsetTerm + copy.transfer.operand(role).layout.offset)
               .resized(width);
  }

  /// The map and the box's coordinates in it.
  std::string locate(const TmaBox &box, Integer start) {
    std::string text = pass(addressIn(copy.map, 64), 64) + ", {";
    Integer elements = 0;
    for (auto [stride, times] : llvm::zip(strides, box.stepsByLeaf))
      elements = elements + stride * times;
    for (const TmaDimension &dimension : plan.dimensions) {
      Integer coordinate =
          dimension.maskedMode ? box.maskedOrigin[*dimension.maskedMode] : 0;
      if (isCutAtRunTime(copy.transfer, dimension)) {
        Integer valid = operands.valid[*dimension.maskedMode];
        valid = select(isLess(valid, dimension.extent), valid, dimension.extent,
                       64);
        valid = select(isLess(valid, 0), 0, valid, 64);
        coordinate = coordinate + dimension.extent - valid;
        // The map's base lies a whole extent before the buffer.
        elements = elements + valid * strides[dimension.leaf] * dimension.scale;
      }
      bool countsBytes = bits < 8 && &dimension == plan.dimensions.begin();
      text += pass(countsBytes ? bytesIn(coordinate) : coordinate, 32) + ", ";
    }
    Integer buffer = fromIndex(
        emitter,
        memref::ExtractAlignedPointerAsIndexOp::create(emitter, copy.buffer));
    return text +
           pass((start - buffer + bytesIn(elements)) / tma::kChunkBytes, 32) +
           "}";
  }

  Emitter &emitter;
  const PreparedCopy &copy;
  const TmaPlan &plan;
  const CopyOperands &operands;
  int bits;
  SmallVector<Integer> strides;
  SmallVector<Value> arguments;
};

llvm::Error TmaLowering::prepareCopy(TransferOpInterface op) {
  llvm::Expected<const Target &> target = targetOf(op);
  if (!target)
    return target.takeError();
  PreparedCopy &copy = copies[op];
  if (llvm::Error error = transferOf(op).moveInto(copy.transfer))
    return error;
  if (llvm::Error error = verifyTransfer(copy.transfer, *target))
    return error;
  if (llvm::Error error =
          planPinnedTma(copy.transfer, *target).moveInto(copy.plan))
    return error;

  CopyDescription described = op.describeTransfer();
  bool loads = copy.plan.global == Role::Source;
  Value tile = loads ? described.source.value : described.destination.value;
  auto kernel = dyn_cast_if_present<gpu::GPUFuncOp>(kernelOf(op));
  if (!kernel || !kernel.isKernel())
    return makeError("uses TMA, so it must stand in a gpu.func kernel");
  if (!fences.contains(op))
    fences.insert_range(findFences(kernel));
  if (!copy.plan.dimensions.empty()) {
    if (!rootOf(tile))
      return makeError("a tensor map is of one buffer, so the global tile must "
                       "be a tf.global or a view of one, not the result of a "
                       "loop or a branch");
    llvm::Expected<DictionaryAttr> map =
        describeMap(copy.transfer, copy.plan, tile, kernel);
    if (!map)
      return map.takeError();
    copy.map = addMapArgument(kernel, *map);
    copy.buffer = rootOf(tile).getBuffer();
  }
  if (!loads)
    return llvm::Error::success();

  copy.loadScope = target->architecture >= tma::kFirstArchitectureWithBlockLoads
                       ? "cta"
                       : "cluster";
  auto [entry, isNew] = mbarriers.try_emplace(kernel);
  if (isNew)
    if (llvm::Error error =
            Mbarriers::create(kernel, *target).moveInto(entry->second))
      return error;
  if (!copy.transfer.asynchronous || entry->second.tracksGroups())
    return llvm::Error::success();
  if (hasGroupsInHelpers(kernel))
    return makeError("uses TMA, so each tf.async_commit and tf.async_wait must "
                     "stand in a kernel; inline their function");
  entry->second.trackGroups(kernel);
  return llvm::Error::success();
}

LogicalResult TmaLowering::prepare(Operation *root) {
  SmallVector<TransferOpInterface> pinned;
  root->walk([&](TransferOpInterface op) {
    if (op.describeTransfer().via == viaName(Via::Tma))
      pinned.push_back(op);
  });
  for (TransferOpInterface op : pinned)
    if (failed(diagnose(op, prepareCopy(op))))
      return failure();
  return success();
}

void TmaLowering::emit(Emitter &emitter, Operation *op,
                       const CopyOperands &operands) const {
  const PreparedCopy &copy = copies.at(op);
  auto issue = [&](Value mbarrier) {
    CopyEmitter(emitter, copy, operands).emit(mbarrier);
  };
  if (copy.plan.global == Role::Source)
    return inFirstThread(emitter, op, [&] {
      emitFence(emitter, fences.at(op));
      mbarriers.at(kernelOf(op))
          .load(emitter, copy.transfer.asynchronous, copy.plan.tileBytes,
                issue);
    });
  // Each thread orders its own accesses before those of TMA.
  if (fences.at(op) != Fence::None) {
    emitFence(emitter, fences.at(op));
    gpu::BarrierOp::create(emitter);
  }
  inFirstThread(emitter, op, [&] {
    issue(nullptr);
    emitPtx(emitter, "cp.async.bulk.commit_group;");
    emitPtx(emitter, "cp.async.bulk.wait_group 0;");
  });
}

namespace {

struct TmaEmitter : AtomEmitter {
  llvm::Expected<Value> emit(Emitter &emitter,
                             const CopyToEmit &copy) const override {
    if (!copy.tma)
      return makeError("uses TMA, which only the pass --convert-tf-to-nvvm can "
                       "lower, since it changes the kernel's arguments");
    copy.tma->emit(emitter, copy.op, copy.operands);
    return Value();
  }
};

} // namespace

const AtomEmitter &tf::emitterForTma() {
  static const TmaEmitter emitter;
  return emitter;
}
